"""Has git pack the records in the background. Each on its own takes far more room."""

import contextlib
import os
import subprocess
import sys
import time
from typing import NamedTuple

from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git import program

# Loose objects lie evenly in 256 folders, so 8 in these four stand for 500.
_SAMPLED_FOLDERS = ("17", "57", "97", "d7")
_MOST_LOOSE = 8
_MOST_PACKS = 40  # One for each append. At 50, git would start a whole `gc` by itself.
_PILE_OF_PACKS = 100  # With so many, packing is off or does not work.
_LONGEST_RUN_SECONDS = 600
_REPACK = ("-c", "core.fsync=all", "repack", "-d", "-l", "-n", "-q", "--no-write-bitmap-index")
# Files among syncd's own: one is there while a run lasts, and one says what the last run left.
_RUNNING_FILE = "packing"
_LEFTOVERS_FILE = "packed"


class _Counts(NamedTuple):
    loose: int  # In the sampled folders.
    packs: int


def pack_if_due(location: Location, new_pack: str | None = None) -> None:
    """Start a repack if one is due. It never fails, as the record is already safe.

    `new_pack` is the checksum of the pack that the record is in.
    """
    with contextlib.suppress(Exception):
        counts = _count_objects(location)
        if new_pack and counts.packs >= _PILE_OF_PACKS:
            _keep_pile_low(location, new_pack)
        if _is_due(location, counts) and not _is_turned_off(location) and _take_turn(location):
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, location.common_dir],
                cwd=location.common_dir,
                env=program.git_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )


def _keep_pile_low(location: Location, new_pack: str) -> None:
    from syncd.storage.git.roll_up import note_pack, roll_up_if_due

    # A repack that is under way could fail if packs vanished.
    marks = (location.clone_path(_RUNNING_FILE), os.path.join(location.common_dir, "gc.pid"))
    if not any(map(_is_fresh, marks)):
        with contextlib.suppress(OSError, Fault):  # The next writer tries again.
            roll_up_if_due(location)
    note_pack(location, new_pack)


def _repack(location: Location) -> None:
    from syncd.storage.git.packs import release_abandoned_packs

    with contextlib.suppress(OSError):
        release_abandoned_packs(os.path.join(location.common_dir, "objects", "pack"))
    # This form rolls small packs up too. git before 2.32 lacks it, and a partial clone may refuse.
    has_failed = program.attempt(location, *_REPACK, "--geometric=2").returncode != 0
    if has_failed:
        program.attempt(location, *_REPACK)
        program.attempt(location, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    # What git would not pack must not set it off again after every record.
    counts = _count_objects(location)
    loose = counts.loose if has_failed else 0
    with open(location.clone_path(_LEFTOVERS_FILE), "w") as stream:
        stream.write(f"{loose} {counts.packs}")
    os.unlink(location.clone_path(_RUNNING_FILE))


def _is_due(location: Location, counts: _Counts) -> bool:
    leftovers = _read_leftovers(location)
    return (
        _count_new(counts.loose, leftovers.loose) >= _MOST_LOOSE
        or _count_new(counts.packs, leftovers.packs) >= _MOST_PACKS
    )


def _count_new(count: int, left_over: int) -> int:
    # Fewer than were left means that the user's own `git gc` has been through since.
    return count if count < left_over else count - left_over


def _is_turned_off(location: Location) -> bool:
    command = ("config", "--type=bool", "--get-regexp", r"^(gc|maintenance)\.auto$")
    listing = program.answer(location, *command) or ""
    last_values = dict(line.split() for line in listing.splitlines())
    return "false" in last_values.values()


def _take_turn(location: Location) -> bool:
    """Mark a run as started, unless one already is."""
    mark = location.clone_path(_RUNNING_FILE)
    if _is_fresh(mark):
        return False
    with open(mark, "w"):
        return True


def _is_fresh(mark: str) -> bool:
    """Return whether the run that made this file may still be going on."""
    try:
        return abs(time.time() - os.path.getmtime(mark)) < _LONGEST_RUN_SECONDS
    except FileNotFoundError:
        return False


def _count_objects(location: Location) -> _Counts:
    sampled = [name for folder in _SAMPLED_FOLDERS for name in _list_folder(location, folder)]
    return _Counts(
        loose=sum(not name.startswith("tmp") for name in sampled),
        packs=sum(name.endswith(".pack") for name in _list_folder(location, "pack")),
    )


def _list_folder(location: Location, folder: str) -> list[str]:
    try:
        return os.listdir(os.path.join(location.common_dir, "objects", folder))
    except FileNotFoundError:
        return []


def _read_leftovers(location: Location) -> _Counts:
    try:
        with open(location.clone_path(_LEFTOVERS_FILE)) as stream:
            loose, packs = map(int, stream.read().split())
    except (OSError, ValueError):
        return _Counts(loose=0, packs=0)
    return _Counts(loose, packs)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    git_dir = sys.argv[1]
    _repack(Location(top=git_dir, git_dir=git_dir, common_dir=git_dir))
