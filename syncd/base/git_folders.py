"""Reads where git keeps things from git's own files. The thin client loads it, so it is light."""

import os


def find_common_dir(git_dir: str) -> str:
    return read_pointer(os.path.join(git_dir, "commondir")) or git_dir


def read_pointer(file: str) -> str | None:
    """Read the path that one of git's one-line files points at."""
    try:
        with open(file, "rb") as stream:
            line = os.fsdecode(stream.readline()).rstrip("\r\n").removeprefix("gitdir: ")
    except OSError:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(file), line))


def is_bare(git_dir: str) -> bool:
    """Tell whether a repository is bare. One is often the `.git` of a folder of worktrees."""
    return read_core_setting(git_dir, "bare") == "true"


def read_core_setting(git_dir: str, key: str) -> str | None:
    """Read a key of [core], as `git init`, `git clone` and `git submodule` write it."""
    found = None
    for name in ("config", "config.worktree"):
        try:
            with open(os.path.join(git_dir, name), "rb") as stream:
                lines = os.fsdecode(stream.read()).split("\n")
        except OSError:
            continue
        section = ""
        for line in lines:
            if line.startswith("["):
                section = line.strip()
            elif section == "[core]" and line.startswith(f"\t{key} = "):
                found = line.partition(" = ")[2].strip('"\r')
    return found


def search_upward(folder: str) -> tuple[str, str] | None:
    """Return the top and the git directory of the worktree that holds a folder."""
    while True:
        dot_git = os.path.join(folder, ".git")
        git_dir = os.path.realpath(dot_git) if os.path.isdir(dot_git) else read_pointer(dot_git)
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return None if is_bare(git_dir) else (folder, git_dir)
        folder, name = os.path.split(folder)
        if not name:
            return None
