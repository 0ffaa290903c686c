"""Finds a worktree's directories, without the git library that would slow every query."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, UsageError
from syncd.base.git_folders import find_common_dir, search_upward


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
    folders = search_upward(folder)
    found = make_location(*folders) if folders else None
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
    return Location(top, git_dir, find_common_dir(git_dir))
