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

    It has the `fixtures` too. Each is watched for changes only by the case that names it, as a
    suite may have thousands.
    """

    def __init__(
        self,
        location: Location,
        commit: str | None,
        is_head: bool,
        files: Collection[str],
        fixtures: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._location = location
        self._commit = commit
        self._always_watched = files
        self._files = [*files, *fixtures]
        self._lock = threading.Lock()
        self._copy: str | None = None
        self._stamps = {file: self._read_stamp(file) for file in self._files}
        self._pointers = list_pointers(location.top, self._files)
        self._began_in_work_tree = not commit or (is_head and self._work_tree_matches_head())

    def path(self, fixtures: Collection[str] = ()) -> str:
        """Return the top of the files. Raises EffectError if they are nowhere to be had."""
        try:
            return self._find_top(fixtures)
        except Unavailable as error:
            raise EffectError(error.message, error.hint, is_fatal=True) from None

    def require_unchanged(self, used_path: str, fixtures: Collection[str]) -> None:
        """Raise EffectError if `path()` gave the work tree, and its files have changed since."""
        if used_path != self._location.top:
            return
        changed = self._find_changed_file(fixtures)
        if changed:
            raise self._build_change_error(changed)

    def _find_top(self, fixtures: Collection[str]) -> str:
        top = self._location.top
        if self._pointers and self._commit is None:
            raise explain_pointer(self._pointers[0])
        changed = self._find_changed_file(fixtures)
        if self._began_in_work_tree and not changed and os.path.isdir(top):
            return top
        if self._commit is None:
            raise self._build_change_error(changed or "the work tree")
        with self._lock:
            if self._copy is None:
                folder = os.path.realpath(self.enter_context(scratch_folder()))
                self._copy = export_commit(self._location, self._commit, folder, self._files)
            return self._copy

    def _build_change_error(self, file: str) -> EffectError:
        hint = Hint(Run("eval"), " again")
        # The next job can use a copy of the commit, if there is one.
        return EffectError(f"{file} changed during the run", hint, is_fatal=self._commit is None)

    def _find_changed_file(self, fixtures: Collection[str]) -> str | None:
        for file in (*self._always_watched, *fixtures):
            if self._read_stamp(file) != self._stamps[file]:
                return file
        return None

    def _work_tree_matches_head(self) -> bool:
        if not self._files:
            return True
        if self._pointers or None in self._stamps.values():
            return False
        return set(self._files).isdisjoint(list_uncommitted(self._location))

    def _read_stamp(self, file: str) -> _Stamp | None:
        try:
            status = os.stat(os.path.join(self._location.top, file))
        except OSError:
            return None
        return _Stamp(status.st_size, status.st_mtime_ns)
