"""Joins syncd's own small packs, where nothing else packs the repository.

Only a pack is safe from `git prune`, so each write makes one. Each start of git opens them all.
"""

import contextlib
import os

from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.objects import is_object_id
from syncd.storage.git.packs import flush_folder, list_object_ids

_LIST_FILE = "small-packs"  # Among syncd's own files. It has a pack's checksum on each line.
_PACKS_AT_ONCE = 40
_LARGEST_SMALL_PACK = 2**20  # A writer waits for the joining, so a larger pack stays as it is.
_PACK_OBJECTS = (
    *program.config_options("core.fsync=all", "pack.indexVersion=2"),
    *("pack-objects", "-q", "--delta-base-offset"),
)
_SUFFIXES = (".idx", ".pack", ".rev")  # The index goes first, since git finds a pack by that.


def note_pack(location: Location, checksum: str) -> None:
    with open(location.clone_path(_LIST_FILE), "a") as stream:
        stream.write(checksum + "\n")


def roll_up_if_due(location: Location) -> None:
    """Join the noted packs, once there are enough. The caller holds the records lock."""
    list_file = location.clone_path(_LIST_FILE)
    noted = _read_checksums(list_file)
    if len(noted) < _PACKS_AT_ONCE:
        return
    folder = os.path.join(location.common_dir, "objects", "pack")
    last_indexed = _find_time_of_multi_pack_index(folder)
    small = [checksum for checksum in noted if _may_join(folder, checksum, last_indexed)]
    joined = _join(location, folder, small) if small else []
    for checksum in set(small).difference(joined):
        for suffix in _SUFFIXES:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(_name_file(folder, checksum, suffix))
    with open(list_file, "w") as stream:
        stream.writelines(checksum + "\n" for checksum in joined)


def _read_checksums(list_file: str) -> set[str]:
    try:
        with open(list_file, errors="replace") as stream:
            # The list is not flushed, so a crash may leave anything in it.
            return set(filter(is_object_id, stream.read().split()))
    except FileNotFoundError:
        return set()


def _find_time_of_multi_pack_index(folder: str) -> float:
    names = [name for name in os.listdir(folder) if name.startswith("multi-pack-index")]
    return max((os.path.getmtime(os.path.join(folder, name)) for name in names), default=0)


def _may_join(folder: str, checksum: str, last_indexed: float) -> bool:
    """Return whether a pack is still there and small, and nothing of git's counts on its name."""
    if os.path.exists(_name_file(folder, checksum, ".keep")):
        return False
    try:
        size = os.path.getsize(_name_file(folder, checksum, ".pack"))
        written = os.path.getmtime(_name_file(folder, checksum, ".idx"))
    except FileNotFoundError:
        return False
    return size <= _LARGEST_SMALL_PACK and written > last_indexed


def _join(location: Location, folder: str, checksums: list[str]) -> list[str]:
    """Copy all objects of these packs to disk again. Return the checksums of the new packs."""
    object_ids = []
    for checksum in checksums:
        with open(_name_file(folder, checksum, ".idx"), "rb") as stream:
            object_ids += list_object_ids(stream.read(), id_size=len(checksum) // 2)
    prefix = os.path.join(folder, "pack")
    given = program.encode_lines(object_ids)
    joined = program.output(location, *_PACK_OBJECTS, prefix, given=given).decode().split()
    flush_folder(folder)
    return joined


def _name_file(folder: str, checksum: str, suffix: str) -> str:
    return os.path.join(folder, f"pack-{checksum}{suffix}")
