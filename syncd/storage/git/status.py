"""Which files in the work tree are edited, untracked, ignored or not checked out."""

import os
from collections.abc import Iterable

from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.store import Store

_STATUS = (
    "status",
    "--porcelain",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules=all",
)


def list_uncommitted(location: Location, within: Iterable[str] = ()) -> list[str]:
    """Return the files that differ from HEAD or are new, staged or not."""
    listing = program.output(location, *_STATUS, "--", *program.literal_paths(within))
    lines = program.split_fields(listing)  # Each is two letters, a space and a path.
    return sorted({line[3:] for line in lines if not line.endswith("/")})


def list_untracked(store: Store) -> list[str]:
    return _list_files(store.location, "--others", "--exclude-standard")


def list_ignored(location: Location, folders: Iterable[str]) -> list[str]:
    options = ("--others", "--ignored", "--exclude-standard")
    return _list_files(location, *options, "--", *program.literal_paths(folders))


def list_not_checked_out(location: Location) -> set[str]:
    """Return the tracked files that a sparse checkout leaves out."""
    skipped = [line[2:] for line in _list_files(location, "-t") if line.startswith("S ")]
    return {path for path in skipped if not os.path.lexists(os.path.join(location.top, path))}


def is_ignored(location: Location, path: str) -> bool:
    return program.answer(location, "check-ignore", "--", f"./{path}") is not None


def _list_files(location: Location, *arguments: str) -> list[str]:
    return program.split_fields(program.output(location, "ls-files", "-z", *arguments))
