"""Finds a worktree's directories without loading a git library, which a query through the daemon cannot afford."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, UsageError


class Location(NamedTuple):
    top: str
    git_dir: str
    common_dir: str

    def of_worktree(self, *parts: str) -> str:
        """A path among syncd's files for this worktree. git removes these along with the worktree."""
        return os.path.join(self.git_dir, "syncd", *parts)

    def of_clone(self, *parts: str) -> str:
        """A path among syncd's files that all worktrees share."""
        return os.path.join(self.common_dir, "syncd", *parts)


def locate(folder: str, environment: Mapping[str, str] | None = None) -> Location:
    """The worktree that holds `folder`. Given an environment, GIT_DIR and GIT_WORK_TREE count as they do for git."""
    folder = os.path.realpath(folder)
    if not os.path.isdir(folder):
        raise UsageError(
            Code.NO_FOLDER, f"{folder} is not a folder", "name a folder inside a git repository"
        )
    found = _search_upward(folder)
    if environment and (named := environment.get("GIT_DIR")):
        git_dir = os.path.realpath(os.path.join(folder, named))
        if found is None or found.git_dir != git_dir:
            top = os.path.realpath(os.path.join(folder, environment.get("GIT_WORK_TREE", ".")))
            return at(top, git_dir)
    if found is None:
        hint = "run `git init`, or name one with -C DIR; for a bare repository, name one of its worktrees"
        raise Fault(Code.NO_REPOSITORY, f"{folder} is not in a git work tree", hint)
    return found


def at(top: str, git_dir: str) -> Location:
    common = read_pointer(os.path.join(git_dir, "commondir")) or git_dir
    return Location(top, git_dir, common)


def read_pointer(file: str) -> str | None:
    """The path that one of git's one-line files points at."""
    try:
        with open(file, "rb") as stream:
            line = os.fsdecode(stream.readline()).rstrip("\r\n").removeprefix("gitdir: ")
    except OSError:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(file), line))


def is_bare(git_dir: str) -> bool:
    """A bare repository is often kept as the `.git` of a folder that holds its worktrees. That folder is not one."""
    return own_setting(git_dir, "bare") == "true"


def own_setting(git_dir: str, key: str) -> str | None:
    """A key of [core], as `git init`, `git clone` and `git submodule` write it."""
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


def _search_upward(folder: str) -> Location | None:
    while True:
        dot_git = os.path.join(folder, ".git")
        git_dir = os.path.realpath(dot_git) if os.path.isdir(dot_git) else read_pointer(dot_git)
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return None if is_bare(git_dir) else at(folder, git_dir)
        folder, name = os.path.split(folder)
        if not name:
            return None
