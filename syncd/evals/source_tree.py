"""Where commands find the repository's files: the very files that the result is hashed with."""

import os
import threading
from collections.abc import Collection
from contextlib import ExitStack
from typing import NamedTuple

from syncd.base.hints import Hint, Run
from syncd.base.location import Location
from syncd.core.definitions.source import Unavailable
from syncd.effects.leftovers import scratch_folder
from syncd.effects.runtime import EffectError
from syncd.storage.git.exports import export_commit, list_pointers
from syncd.storage.git.filters import explain_pointer
from syncd.storage.git.status import list_uncommitted


class _Stamp(NamedTuple):
    size: int
    mtime_ns: int


class SourceTree(ExitStack):
    """A folder that has `files` as a commit has them, or as the work tree did if `commit` is None.

    It is the work tree for as long as that has those files, since what is installed there may be
    needed. Otherwise it is a temporary copy of the commit.
    """

    def __init__(
        self, location: Location, commit: str | None, is_head: bool, files: Collection[str]
    ) -> None:
        super().__init__()
        self._location = location
        self._commit = commit
        self._files = files
        self._lock = threading.Lock()
        self._copy: str | None = None
        self._stamps = self._read_stamps()
        self._pointers = list_pointers(location.top, files)
        self._began_in_work_tree = not commit or (is_head and self._work_tree_matches_head())

    def path(self) -> str:
        """Return the top of the files. Raises EffectError if they are nowhere to be had."""
        try:
            return self._find_top()
        except Unavailable as error:
            raise EffectError(error.message, error.hint, is_fatal=True) from None

    def require_unchanged(self, used_path: str) -> None:
        """Raise EffectError if `path()` gave the work tree, and its files have changed since."""
        if used_path == self._location.top and self._find_changed_file():
            raise self._build_change_error()

    def _find_top(self) -> str:
        top = self._location.top
        if self._pointers and self._commit is None:
            raise explain_pointer(self._pointers[0])
        if self._began_in_work_tree and not self._find_changed_file() and os.path.isdir(top):
            return top
        if self._commit is None:
            raise self._build_change_error()
        with self._lock:
            if self._copy is None:
                folder = os.path.realpath(self.enter_context(scratch_folder()))
                self._copy = export_commit(self._location, self._commit, folder, self._files)
            return self._copy

    def _build_change_error(self) -> EffectError:
        file = self._find_changed_file() or "the work tree"
        hint = Hint(Run("eval"), " again")
        # The next job can use a copy of the commit, if there is one.
        return EffectError(f"{file} changed during the run", hint, is_fatal=self._commit is None)

    def _find_changed_file(self) -> str | None:
        for file, stamp in self._read_stamps().items():
            if stamp != self._stamps[file]:
                return file
        return None

    def _work_tree_matches_head(self) -> bool:
        if not self._files:
            return True
        if self._pointers or None in self._stamps.values():
            return False
        return set(self._files).isdisjoint(list_uncommitted(self._location))

    def _read_stamps(self) -> dict[str, _Stamp | None]:
        return {file: _read_stamp(os.path.join(self._location.top, file)) for file in self._files}


def _read_stamp(file: str) -> _Stamp | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return _Stamp(status.st_size, status.st_mtime_ns)
