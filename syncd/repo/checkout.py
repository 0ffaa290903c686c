"""What an operation works on: one worktree, with indexes that are brought up to date whenever they are asked for."""

import os
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint
from syncd.base.location import Location
from syncd.base.wording import counted, some
from syncd.storage.git.store import Store
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.parse_cache import StoredMemo
from syncd.storage.index.records.queries import Records
from syncd.storage.records.sync_status import doubt_about_history, remote_for_records

if TYPE_CHECKING:
    from syncd.storage.records.journal import Journal

_LONGEST_PROJECT_NAME = 200


class Checkout:
    """Not for use by two threads at once."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.store = Store(location)
        self.memo = StoredMemo(location)
        self.warnings: list[str] = []
        self.boards: dict[str, Any] = {}  # a cache, which boards.py keeps
        self.followed: dict[str, Any] = {}  # and one that triggered.py keeps
        self._committed = Definitions(self.store, self.memo, from_work_tree=False)
        self._uncommitted = Definitions(self.store, self.memo, from_work_tree=True)
        self._records = Records(self.store)

    def warn(self, message: str | Hint) -> None:
        if str(message) not in self.warnings:
            self.warnings.append(str(message))

    def indexed(self, worktree: bool = False) -> Definitions:
        """As they were when last asked for."""
        return self._uncommitted if worktree else self._committed

    def definitions(self, worktree: bool = False) -> Definitions:
        definitions = self.indexed(worktree)
        definitions.refresh()
        where = "the work tree" if worktree else "HEAD"
        if definitions.config is None:
            is_written = os.path.exists(os.path.join(self.location.top, ".syncd.yaml"))
            remedy = (
                "commit it, or pass --worktree"
                if is_written and not worktree
                else "run `syncd init`"
            )
            self.warn(f"{where} has no .syncd.yaml, so there are no definitions; {remedy}")
        if broken := definitions.broken:
            command = "syncd check" if worktree else "syncd check --rev HEAD"
            self.warn(
                f"{where} has errors in {counted(len(broken), 'file')} ({some(broken, 3)}); run `{command}`"
            )
        return definitions

    def config(self) -> dict[str, Any]:
        self._committed.refresh()
        return self._committed.config or {}

    def remote(self) -> str:
        return remote_for_records(self.store, self.config().get("records", {}).get("remote"))

    def records(self) -> Records:
        remote = self.remote()
        self._records.refresh(remote)
        if not self._records.has_fetched and (doubt := doubt_about_history(self.store, remote)):
            self.warn(doubt)
        if skipped := self._records.skipped():
            file, reason = skipped[0]
            others = f" and {counted(len(skipped) - 1, 'other')}" if skipped[1:] else ""
            self.warn(
                f"kept but skipped {file} ({reason}){others}; a newer syncd may read what this one cannot"
            )
        return self._records

    def journal(self) -> "AbstractContextManager[Journal]":
        from syncd.storage.records.journal import open_journal

        # A long catch-up is done first, so that it does not hold up other writers.
        self.records()
        return open_journal(self.store, self.remote())

    def project(self, name: str | None) -> str:
        if name is None:
            from syncd.repo.default_project import default_project

            return default_project(self.location)
        if (
            not name.isprintable()
            or name != name.strip()
            or not 0 < len(name) <= _LONGEST_PROJECT_NAME
        ):
            hint = f"use one line of up to {_LONGEST_PROJECT_NAME} characters, with no space at either end"
            raise UsageError(Code.BAD_PROJECT, f"{name[:60]!r} cannot name a project", hint)
        return name

    def discard_indexes(self) -> None:
        for index in (self.memo, self._committed, self._uncommitted, self._records):
            index.database.discard()

    def close(self) -> None:
        for index in (self.memo, self._committed, self._uncommitted, self._records):
            index.database.close()
        self.store.close()
