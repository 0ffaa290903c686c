"""Keeps a summary of each file's content, so that only new content is parsed."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from syncd.base.location import Location
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.source import Unavailable
from syncd.core.formats.problems import Place, Problem
from syncd.storage.index.checksums import compute_checksum, require_checksum
from syncd.storage.index.database import AMONG, Database, Schema, Table

_SCHEMA = Schema({"memo": Table("key summary checksum:INTEGER")})
_SPARE_ROWS = 2_000
_encode = json.JSONEncoder(check_circular=False).encode

_Row = tuple[str, str, int]  # A key, its summary as JSON, and their checksum.
_Result = TypeVar("_Result")


class ParseCache:
    """Summaries by the key of their content, in memory and in a database that worktrees share."""

    def __init__(self, location: Location, folder: str | None = None) -> None:
        self.database = Database(folder or location.clone_path("index"), "memo", _SCHEMA)
        self._in_memory: dict[str, Summary] = {}
        self._has_compiled_all = False
        # These three last for one compilation.
        self._preloaded: dict[str, str] | None = None
        self._used: dict[str, Summary] = {}
        self._unsaved: list[_Row] = []

    def recall(self, key: str, work: Callable[[], Summary]) -> Summary:
        """Return the summary under `key`, and call `work` only if there is none."""
        summary = self._in_memory.get(key) or self._load(key)
        if summary is None:
            try:
                summary = work()
            except Unavailable as error:
                # This is about the clone and not the content, so it is not kept.
                problem = Problem(error.code, error.message, error.hint, place=Place(1))
                return Summary([problem], [])
            self.add(key, summary)
        self._in_memory[key] = summary
        self._used[key] = summary
        return summary

    def add(self, key: str, summary: Summary) -> None:
        text = _encode(summary)
        self._unsaved.append((key, text, compute_checksum(key, text)))
        self._in_memory[key] = summary

    def has(self, key: str) -> bool:
        """Return whether a summary is at hand, with no query."""
        return key in self._in_memory or key in (self._preloaded or ())

    @contextmanager
    def in_use(self, *, is_whole: bool = True) -> Iterator["ParseCache"]:
        """Serve one compilation. After a whole one, only what it used stays in memory."""
        self.database.open()
        self._preloaded = None
        if is_whole and not self._has_compiled_all:
            self._preloaded = self._select("")
        self._used = {}
        self._unsaved = []
        yield self
        if is_whole:
            self._in_memory = self._used
            self._preloaded = None
            self._has_compiled_all = True
        if self._unsaved:
            with self.database.writing():
                if is_whole:
                    self._prune_if_large()
                self.database.insert_cells("memo", sorted(self._unsaved))

    @property
    def is_preloaded(self) -> bool:
        """Whether this compilation reads nothing more from the database."""
        return self._preloaded is not None

    def count_unknown(self, blobs: Iterable[str]) -> int:
        """Count the blobs that no preloaded summary is about."""
        known = {key.partition(" ")[2] for key in self._preloaded or ()}
        return sum(blob not in known for blob in blobs)

    def share_out(self, works: Sequence[Callable[[], _Result]]) -> list[_Result]:
        """Run works that add summaries, each in a process, and keep those of all.

        Return their results, which must be plain values. A process that fails has no result.
        """
        from syncd.base.forks import run_together

        assert self._preloaded is not None  # A connection must not be used after a fork.
        own_work, *others = works
        own_result, copies = run_together(
            own_work, [partial(self._run_in_copy, work) for work in others]
        )
        results = [own_result]
        for result, rows in copies:
            results.append(result)
            self._preloaded.update((key, text) for key, text, _ in rows)
            self._unsaved += rows
        return results

    def _run_in_copy(self, work: Callable[[], _Result]) -> tuple[_Result, list[_Row]]:
        return work(), self._unsaved

    def _load(self, key: str) -> Summary | None:
        if self._preloaded is None:
            text = self._select("WHERE key = ?", key).get(key)
        else:
            text = self._preloaded.get(key)
        return Summary.from_json(json.loads(text)) if text else None

    def _select(self, clause: str, *parameters: object) -> dict[str, str]:
        summaries = {}
        for key, text, checksum in self.database.rows(f"SELECT * FROM memo {clause}", *parameters):
            require_checksum(checksum, key, text)
            summaries[key] = text
        return summaries

    def _prune_if_large(self) -> None:
        if self.database.value("SELECT count(*) FROM memo") > 2 * len(self._used) + _SPARE_ROWS:
            used_keys = json.dumps(list(self._used))
            self.database.run(f"DELETE FROM memo WHERE key NOT {AMONG}", used_keys)
