"""Remembers the validator's work in memory, so that the server writes no file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.source import Unavailable
from syncd.core.formats.problems import Place, Problem


class Interrupted(Exception):
    """A check gave way to something more urgent. What it had worked out is remembered."""


class MemoryMemo:
    def __init__(self) -> None:
        self._recent: dict[str, Summary] = {}
        self._older: dict[str, Summary] = {}
        self._must_stop: Callable[[], bool] = lambda: False

    def recall(self, key: str, work: Callable[[], Summary]) -> Summary:
        self.stop_if_asked()
        summary = self._recent.get(key) or self._older.get(key)
        if summary is None:
            try:
                summary = work()
            except Unavailable as error:
                # This is about the clone and not the content, so it is not kept.
                return Summary([Problem(error.code, error.message, error.hint, place=Place(1))], [])
        self._recent[key] = summary
        return summary

    def forget_unused(self) -> None:
        """Drop what was not recalled since the last call."""
        self._older = self._recent
        self._recent = {}

    def stop_if_asked(self) -> None:
        if self._must_stop():
            raise Interrupted

    @contextmanager
    def stopping_when(self, must_stop: Callable[[], bool]) -> Iterator[None]:
        """Inside the block, raise Interrupted as soon as `must_stop` returns True."""
        self._must_stop = must_stop
        try:
            yield
        finally:
            self._must_stop = lambda: False
