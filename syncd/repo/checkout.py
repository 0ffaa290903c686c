"""What every operation works on: one worktree with its git store and indexes."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option, Run
from syncd.base.location import Location
from syncd.base.wording import counted, one_line, printable, some
from syncd.storage.git.store import Store
from syncd.storage.index.definitions.queries import Definitions

if TYPE_CHECKING:
    from syncd.effects.trust import Grant
    from syncd.repo.revision import Revision
    from syncd.storage.index.parse_cache import ParseCache
    from syncd.storage.index.records.queries import Records
    from syncd.storage.records.journal import Journal

Cache = TypeVar("Cache")

_LONGEST_PROJECT_NAME = 200
_LONGEST_ACTOR = 200


def _refuse_agent_subject(*_: object) -> NoReturn:
    raise Refusal(Code.NO_SUBJECT, "this checkout was opened without agents")


class Checkout:
    """One worktree with its git store and indexes. Not thread-safe.

    An index is brought up to date whenever it is asked for. `list_grants` finds the commands and
    endpoints that a revision names, and `build_agent_subject` makes an agent a suite's subject.
    They are passed in, since they take features that lie above this.
    """

    def __init__(
        self,
        location: Location,
        list_grants: "Callable[[Revision], Iterable[Grant]]" = lambda revision: (),
        build_agent_subject: Callable[..., Any] = _refuse_agent_subject,
    ) -> None:
        self.location = location
        self.build_agent_subject = build_agent_subject
        self.list_grants = list_grants
        self.store = Store(location)
        self._committed = Definitions(self.store, lambda: self.memo, from_work_tree=False)
        self._uncommitted = Definitions(self.store, lambda: self.memo, from_work_tree=True)
        self._opened_memo: ParseCache | None = None
        self._opened_records: Records | None = None
        self._warnings: dict[str, Hint] = {}
        self._caches: dict[type, Any] = {}
        # Inside `refreshing_once`, the indexes that are known to be current.
        self._fresh: set[Definitions | Records] | None = None

    @property
    def memo(self) -> "ParseCache":
        if self._opened_memo is None:
            from syncd.storage.index.parse_cache import ParseCache  # Most queries parse nothing.

            self._opened_memo = ParseCache(self.location)
        return self._opened_memo

    def warn(self, warning: str | Hint) -> None:
        self._warnings.setdefault(str(warning), Hint(warning))

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    @property
    def warning_hints(self) -> list[Hint]:
        return list(self._warnings.values())

    def clear_warnings(self) -> None:
        self._warnings = {}

    @contextmanager
    def without_warnings(self) -> Iterator[None]:
        """Drop the warnings that are added inside the block."""
        before = dict(self._warnings)
        try:
            yield
        finally:
            self._warnings = before

    def cache(self, kind: type[Cache]) -> Cache:
        """Return this checkout's one instance of `kind`, which outlasts an operation."""
        if kind not in self._caches:
            self._caches[kind] = kind()
        cache: Cache = self._caches[kind]
        return cache

    @contextmanager
    def refreshing_once(self) -> Iterator[None]:
        """Refresh each index only the first time that it is asked for inside the block.

        The records are refreshed again once the journal's lock is taken, and after it is let go.
        A block that fetches records or moves HEAD must not use this.
        """
        outer = self._fresh
        if outer is None:
            self._fresh = set()
        try:
            yield
        finally:
            self._fresh = outer

    def cached_definitions(self, worktree: bool = False) -> Definitions:
        """Return the definitions as they were last asked for, with no refresh."""
        return self._uncommitted if worktree else self._committed

    def definitions(self, worktree: bool = False) -> Definitions:
        """Return the definitions at HEAD or in the work tree, and warn of any that are broken."""
        definitions = self.cached_definitions(worktree)
        self._refresh(definitions, definitions.refresh)
        where = "the work tree" if worktree else "HEAD"
        if definitions.config is None:
            remedy = self._suggest_config(worktree)
            self.warn(Hint(f"{where} has no .syncd.yaml, so there are no definitions; ", remedy))
        broken = definitions.broken
        if broken:
            files = f"{counted(len(broken), 'file')} ({some(broken, 3)})"
            check = Run("check") if worktree else Run("check", rev="HEAD")
            self.warn(Hint(f"{where} has errors in {files}; ", check))
        return definitions

    def config(self) -> dict[str, Any]:
        """Return `.syncd.yaml` as it is at HEAD."""
        self._refresh(self._committed, self._committed.refresh)
        return self._committed.config or {}

    def remote(self) -> str:
        """Return the name of the remote that records are shared with."""
        from syncd.storage.records.sync_status import choose_records_remote

        return choose_records_remote(self.store, self.config().get("records", {}).get("remote"))

    def actor(self) -> str | None:
        """Return who is acting, as a record may hold it. None leaves it to the git user."""
        from syncd.base.actor import name_actor
        from syncd.effects.secrets import Masker

        name = name_actor(self.location)
        if name is None:
            return None
        # It is masked first, since a secret that is cut short would not be found.
        return one_line(printable(Masker(self.config())(name)), _LONGEST_ACTOR)

    def records(self) -> "Records":
        self._refresh(self._records, self._refresh_records)
        return self._records

    @contextmanager
    def journal(self) -> "Iterator[Journal]":
        """Hold the lock under which records are read, decided on and appended."""
        from syncd.storage.records.journal import open_journal

        # A long catch-up is done first, so that it does not hold up other writers.
        self.records()
        try:
            with open_journal(self.store, self.remote(), actor=self.actor()) as journal:
                self._expire_records()
                yield journal
        finally:
            self._expire_records()

    def project(self, name: str | None) -> str:
        """Validate a project's name. None stands for this worktree's own project."""
        if name is None:
            from syncd.repo.default_project import default_project  # A check has no project.

            return default_project(self.location)
        is_one_line = name.isprintable() and name == name.strip()
        if not is_one_line or not 0 < len(name) <= _LONGEST_PROJECT_NAME:
            hint = (
                f"use one line of up to {_LONGEST_PROJECT_NAME} characters, "
                "with no space at either end"
            )
            raise UsageError(Code.BAD_PROJECT, f"{name[:60]!r} cannot name a project", hint)
        return name

    def discard_indexes(self) -> None:
        for index in (self.memo, self._committed, self._uncommitted, self._records):
            index.database.discard()

    def close(self) -> None:
        for index in (self._opened_memo, self._committed, self._uncommitted, self._opened_records):
            if index is not None:
                index.database.close()
        self.store.close()

    @property
    def _records(self) -> "Records":
        if self._opened_records is None:
            # It is slow to load, and a check reads no records.
            from syncd.storage.index.records.queries import Records

            self._opened_records = Records(self.store)
            self._opened_records.on_results = self._warn_of_skipped_files
        return self._opened_records

    def _refresh(self, index: "Definitions | Records", refresh: Callable[[], None]) -> None:
        if self._fresh is None:
            refresh()
        elif index not in self._fresh:
            refresh()
            self._fresh.add(index)

    def _expire_records(self) -> None:
        if self._fresh is not None:
            self._fresh.discard(self._records)

    def _refresh_records(self) -> None:
        from syncd.storage.records.sync_status import explain_missing_history

        remote = self.remote()
        self._records.refresh(remote)
        if not self._records.has_fetched:
            doubt = explain_missing_history(self.store, remote)
            if doubt:
                self.warn(doubt)
        self._warn_of_skipped_files()

    def _warn_of_skipped_files(self) -> None:
        skipped = self._records.skipped()
        if skipped:
            file, reason = skipped[0]
            others = f" and {counted(len(skipped) - 1, 'other')}" if skipped[1:] else ""
            self.warn(
                f"kept but skipped {file} ({reason}){others}; "
                "a newer syncd may read what this one cannot"
            )

    def _suggest_config(self, worktree: bool) -> Hint:
        is_written = os.path.exists(os.path.join(self.location.top, ".syncd.yaml"))
        if is_written and not worktree:
            return Hint("commit it, or pass ", Option("worktree"), for_agent="commit it")
        return Hint(Run("init"))
