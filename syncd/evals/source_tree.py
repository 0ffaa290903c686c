"""Where commands find the repository's files. They must be the very files that the result is hashed with."""

import os
import tempfile
import threading
from collections.abc import Collection
from contextlib import ExitStack

from syncd.base.location import Location
from syncd.effects.runtime import EffectError
from syncd.storage.git import sources
from syncd.storage.git.exports import export

_Stamps = dict[str, tuple[int, int] | None]


class SourceTree(ExitStack):
    """The work tree while it has those files, since what is installed there may be needed. Else a copy of the commit.

    `commit` is None where the work tree itself is evaluated.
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
        self._stamps: _Stamps | None = self._stamp()
        if commit and not (is_head and all(self._stamps.values()) and self._is_clean()):
            self._stamps = None

    def path(self) -> str:
        if (
            self._stamps is not None
            and self._stamps == self._stamp()
            and os.path.isdir(self._location.top)
        ):
            return self._location.top
        if self._commit is None:
            raise self._changed()
        with self._lock:
            if self._copy is None:
                folder = self.enter_context(
                    tempfile.TemporaryDirectory(prefix="syncd-", ignore_cleanup_errors=True)
                )
                self._copy = export(self._location, self._commit, os.path.realpath(folder))
            return self._copy

    def require_unchanged(self, used: str | None) -> None:
        if used == self._location.top and self._stamps != self._stamp():
            raise self._changed()

    def _changed(self) -> EffectError:
        now = self._stamp()
        file = next(
            (file for file, stamp in (self._stamps or {}).items() if now[file] != stamp),
            "the work tree",
        )
        return EffectError(
            f"{file} changed during the run",
            "run `syncd eval` again",
            is_fatal=self._commit is None,
        )

    def _is_clean(self) -> bool:
        return not self._files or set(self._files).isdisjoint(sources.uncommitted(self._location))

    def _stamp(self) -> _Stamps:
        stamps: _Stamps = {}
        for file in self._files:
            try:
                found = os.stat(os.path.join(self._location.top, file))
                stamps[file] = (found.st_size, found.st_mtime_ns)
            except OSError:
                stamps[file] = None
        return stamps
