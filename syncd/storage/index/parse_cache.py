"""Keeps what was learnt from each file's content, so that only new content is parsed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from syncd.base.location import Location
from syncd.core.definitions.parsed import Summary
from syncd.storage.index.database import AMONG, Database, Schema, Table

_SCHEMA = Schema({"memo": Table("key summary")})
_SPARE_ROWS = 2_000


class StoredMemo:
    def __init__(self, location: Location) -> None:
        self.database = Database(location.of_clone("index"), "memo", _SCHEMA)
        self._known: dict[str, Summary] = {}
        self._stored: dict[str, str] | None = None
        self._was_loaded = False
        self._used: dict[str, Summary] = {}
        self._new: list[dict[str, str]] = []

    def recall(self, key: str, work: Callable[[], Summary]) -> Summary:
        summary = self._known.get(key)
        if summary is None:
            summary = self._known[key] = self._load(key) or self._learn(key, work())
        self._used[key] = summary
        return summary

    @contextmanager
    def in_use(self, is_whole: bool = True) -> Iterator["StoredMemo"]:
        """One compilation. If that is of a whole library, only what it used stays in memory."""
        self.database.open()
        self._stored = (
            None
            if self._was_loaded or not is_whole
            else dict(self.database.rows("SELECT key, summary FROM memo"))
        )
        self._used, self._new = {}, []
        yield self
        if is_whole:
            self._known, self._stored, self._was_loaded = self._used, None, True
        if self._new:
            self._save(is_whole)

    def _load(self, key: str) -> Summary | None:
        if self._stored is None:
            text = self.database.value("SELECT summary FROM memo WHERE key = ?", key)
        else:
            text = self._stored.get(key)
        return Summary.from_json(json.loads(text)) if text else None

    def _learn(self, key: str, summary: Summary) -> Summary:
        self._new.append({"key": key, "summary": json.dumps(summary)})
        return summary

    def _save(self, is_whole: bool) -> None:
        with self.database.writing():
            if (
                is_whole
                and self.database.value("SELECT count(*) FROM memo")
                > 2 * len(self._used) + _SPARE_ROWS
            ):
                keep = json.dumps(list(self._used))
                self.database.run(f"DELETE FROM memo WHERE key NOT {AMONG}", keep)
            self.database.insert("memo", self._new)
