"""Where an index is kept: in the git directory, or failing that, wherever there is room."""

import contextlib
import os
import sqlite3
import sys
import time
from functools import cache

from syncd.base.canonical import digest
from syncd.base.client.daemon import make_private_folder
from syncd.storage.index.seal import SEAL_SUFFIX

# Each place is tried when the one before it cannot be written.
_HOME, _TEMPORARY, _MEMORY = range(3)
_RETURN_AFTER_SECONDS = 60
_LONGEST_FOLDER = 440  # SQLite opens no path of more than 512 bytes.
# The seal is deleted last, so that what it condemns cannot outlive it.
_FILE_SUFFIXES = ("", "-wal", "-shm", "-journal", SEAL_SUFFIX)


class Placement:
    """The current place of one index. With it, a read-only or full repository is still served."""

    def __init__(self, folder: str, file_name: str) -> None:
        self._folder = _shorten_folder(folder)
        self._file_name = file_name
        self._place = _HOME
        self._used_at = 0.0

    @property
    def is_in_memory(self) -> bool:
        return self._place == _MEMORY

    @property
    def file(self) -> str:
        if self.is_in_memory:
            raise sqlite3.OperationalError(
                "neither the git directory nor the temporary folder has room for it"
            )
        folder = self._folder if self._place == _HOME else _make_temporary_folder(self._folder)
        return os.path.join(folder, self._file_name)

    def note_use(self) -> None:
        self._used_at = time.monotonic()

    def return_home_if_idle(self) -> bool:
        """Go back to the git directory after a pause, and so never in the midst of an operation."""
        if self._place == _HOME or time.monotonic() - self._used_at <= _RETURN_AFTER_SECONDS:
            return False
        self._place = _HOME
        return True

    def make_room(self) -> bool:
        """Clear what is in the file's way, or else take the next place. False if there is none."""
        if self.is_in_memory:
            return False
        with contextlib.suppress(OSError):
            if _clear_obstacles(self.file):
                return True
        self._place += 1
        self.note_use()
        return True

    def create_folder(self) -> None:
        folder = os.path.dirname(self.file)
        os.makedirs(folder, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError(folder)

    def delete_files(self) -> None:
        if self.is_in_memory:
            return
        for suffix in _FILE_SUFFIXES:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self.file + suffix)


def _clear_obstacles(file: str) -> bool:
    """Remove a file in place of the folder, or folders in place of files. False if none is."""
    import shutil

    folder = os.path.dirname(file)
    if os.path.isfile(folder):
        os.unlink(folder)
        return True
    paths = [file + suffix for suffix in (*_FILE_SUFFIXES, ".lock")]
    obstacles = [path for path in paths if os.path.isdir(path)]
    for obstacle in obstacles:
        shutil.rmtree(obstacle)
    return bool(obstacles)


def _shorten_folder(folder: str) -> str:
    encoded = os.fsencode(folder)
    if len(encoded) <= _LONGEST_FOLDER or sys.platform == "win32":
        return folder
    return os.path.join(make_private_folder(), "index-" + digest(encoded)[:32])


@cache
def _make_temporary_folder(in_place_of: str) -> str:
    """Make a folder that lasts as long as this process, once for each folder that it replaces."""
    import atexit
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="syncd-index-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
