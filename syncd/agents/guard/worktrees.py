"""Finds the worktree that an agent is in, and those that hold the files which it would edit."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from syncd.agents.guard.events import FileEdit
from syncd.base.errors import SyncdError
from syncd.base.location import Location, locate

_CONFIG_FILE = ".syncd.yaml"  # `core` has it too, but is too slow to load here.
_LONGEST_PATH = 4096
_NOT_IN_A_PATH = re.compile(r"[\0\ud800-\udfff]")


class NotGuarded(Exception):
    """A folder or a file is in no repository that uses syncd."""


def split_by_worktree(edit: FileEdit, folder: str) -> dict[Location, FileEdit]:
    """Return each worktree's part of an edit, with its files named from the top."""
    written = _sort_by_worktree(map(os.path.realpath, _list_paths(folder, edit.written)))
    removed = _sort_by_worktree(map(_resolve_parent, _list_paths(folder, edit.removed)))
    if not written and not removed:
        raise NotGuarded("no file of this edit is in a repository that uses syncd")
    return {
        location: FileEdit(tuple(written.get(location, ())), tuple(removed.get(location, ())))
        for location in written | removed
    }


def locate_syncd(folder: str) -> Location:
    try:
        location = locate(folder)
    except (SyncdError, OSError, ValueError):
        raise NotGuarded(f"{folder[:200]} is not in a git work tree") from None
    if not os.path.isfile(os.path.join(location.top, _CONFIG_FILE)):
        raise NotGuarded(f"{location.top} has no {_CONFIG_FILE}")
    return location


def _list_paths(folder: str, files: Iterable[str]) -> list[str]:
    """Return the files' absolute paths, less those that no file could have."""
    paths = [os.path.join(folder, file) for file in files if file]
    return [
        path for path in paths if len(path) <= _LONGEST_PATH and not _NOT_IN_A_PATH.search(path)
    ]


def _resolve_parent(path: str) -> str:
    """Return the file that a removal would change. A write would change a link's target."""
    parent, name = os.path.split(path)
    return os.path.join(os.path.realpath(parent), name)


def _sort_by_worktree(paths: Iterable[str]) -> dict[Location, list[str]]:
    """Name each file from the top of its worktree. Leave out those that syncd has no say in."""
    files: dict[Location, list[str]] = {}
    for path in paths:
        folder = os.path.dirname(path)
        while not os.path.isdir(folder):  # An edit tool makes the folders that are missing.
            folder = os.path.dirname(folder)
        with suppress(NotGuarded):
            location = locate_syncd(folder)
            parts = os.path.relpath(path, location.top).split(os.sep)
            if ".git" not in parts:
                files.setdefault(location, []).append("/".join(parts))
    return files
