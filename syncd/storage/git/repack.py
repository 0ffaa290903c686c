"""Has git pack the records in the background. Loose, each takes some twenty times the room."""

import contextlib
import os
import subprocess
import sys
import time

from syncd.base.location import Location
from syncd.storage.git import program

# Loose objects lie evenly in 256 folders, so these stand for about 500, or 70 records.
_SAMPLED, _MOST_LOOSE = ("17", "57", "97", "d7"), 8
_MOST_PACKS = 16
_LONGEST_RUN_SECONDS = 600
_REPACK = ("-c", "core.fsync=all", "repack", "-d", "-l", "-n", "-q", "--no-write-bitmap-index")


def pack_if_due(location: Location) -> None:
    """Never fails, as the record is already safe."""
    with contextlib.suppress(Exception):
        loose, packs = _clutter(location)
        left_loose, left_packs = _left_over(location)
        # Fewer than were left means that the user's own `git gc` has been through since.
        left_loose, left_packs = (
            left_loose * (loose >= left_loose),
            left_packs * (packs >= left_packs),
        )
        if loose < left_loose + _MOST_LOOSE and packs < left_packs + _MOST_PACKS:
            return
        if not _is_turned_off(location) and _take_turn(location):
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, location.common_dir],
                cwd=location.common_dir,
                env=program.git_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )


def _pack(location: Location) -> None:
    from syncd.storage.git.packs import release_abandoned

    with contextlib.suppress(OSError):
        release_abandoned(os.path.join(location.common_dir, "objects", "pack"))
    # This form also rolls small packs up. git before 2.32 lacks it, and may refuse it in a partial clone.
    has_worked = not program.attempt(location, *_REPACK, "--geometric=2").returncode
    if not has_worked:
        program.attempt(location, *_REPACK)
        program.attempt(location, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
    loose, packs = _clutter(location)
    # What git would not pack must not set it off again after every record.
    with open(location.of_clone("packed"), "w") as stream:
        stream.write(f"{0 if has_worked else loose} {packs}")
    os.unlink(location.of_clone("packing"))


def _is_turned_off(location: Location) -> bool:
    listed = (
        program.answer(
            location, "config", "--type=bool", "--get-regexp", r"^(gc|maintenance)\.auto$"
        )
        or ""
    )
    return "false" in dict(line.split() for line in listed.splitlines()).values()


def _take_turn(location: Location) -> bool:
    mark = location.of_clone("packing")
    with contextlib.suppress(FileNotFoundError):
        if abs(time.time() - os.path.getmtime(mark)) < _LONGEST_RUN_SECONDS:
            return False
    with open(mark, "w"):
        return True


def _clutter(location: Location) -> tuple[int, int]:
    def names(folder: str) -> list[str]:
        with contextlib.suppress(FileNotFoundError):
            return os.listdir(os.path.join(location.common_dir, "objects", folder))
        return []

    loose = sum(not name.startswith("tmp") for folder in _SAMPLED for name in names(folder))
    return loose, sum(name.endswith(".pack") for name in names("pack"))


def _left_over(location: Location) -> tuple[int, int]:
    with contextlib.suppress(OSError, ValueError), open(location.of_clone("packed")) as stream:
        loose, packs = map(int, stream.read().split())
        return loose, packs
    return 0, 0


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    _pack(Location(sys.argv[1], sys.argv[1], sys.argv[1]))
