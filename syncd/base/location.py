"""Finds a worktree's directories, without the git library that would slow every query."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, UsageError


class Location(NamedTuple):
    top: str
    git_dir: str
    common_dir: str

    def worktree_path(self, *parts: str) -> str:
        """Return a path in syncd's folder for this worktree, which git removes with it."""
        return os.path.join(self.git_dir, "syncd", *parts)

    def clone_path(self, *parts: str) -> str:
        """Return a path in the folder of syncd's that all worktrees share."""
        return os.path.join(self.common_dir, "syncd", *parts)


def locate(folder: str, environment: Mapping[str, str] | None = None) -> Location:
    """Find the worktree that holds `folder`, honouring GIT_DIR and GIT_WORK_TREE if given."""
    folder = os.path.realpath(folder)
    if not os.path.isdir(folder):
        raise UsageError(
            Code.NO_FOLDER, f"{folder} is not a folder", "name a folder inside a git repository"
        )
    found = _search_upward(folder)
    if environment and environment.get("GIT_DIR"):
        git_dir = os.path.realpath(os.path.join(folder, environment["GIT_DIR"]))
        if found is None or found.git_dir != git_dir:
            top = os.path.realpath(os.path.join(folder, environment.get("GIT_WORK_TREE", ".")))
            return make_location(top, git_dir)
    if found is None:
        hint = (
            "run `git init`, or name one with -C DIR; "
            "for a bare repository, name one of its worktrees"
        )
        raise Fault(Code.NO_REPOSITORY, f"{folder} is not in a git work tree", hint)
    return found


def make_location(top: str, git_dir: str) -> Location:
    common = read_pointer(os.path.join(git_dir, "commondir")) or git_dir
    return Location(top, git_dir, common)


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


def _search_upward(folder: str) -> Location | None:
    while True:
        dot_git = os.path.join(folder, ".git")
        git_dir = os.path.realpath(dot_git) if os.path.isdir(dot_git) else read_pointer(dot_git)
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return None if is_bare(git_dir) else make_location(folder, git_dir)
        folder, name = os.path.split(folder)
        if not name:
            return None
