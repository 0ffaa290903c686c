"""Lets a front end follow a gate that runs deep inside an operation."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class GateWatcher:
    """Hears what the gates of one thread do. This one ignores it."""

    def begin_gate(self, visit: str | None) -> None:
        """A gate is about to evaluate the work of this visit."""

    def begin_criterion(self, words: str) -> None:
        """The gate has come to a criterion. `words` say which, and are masked."""


_watcher: ContextVar[GateWatcher | None] = ContextVar("gate_watcher", default=None)


@contextmanager
def watching_gates(watcher: GateWatcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def get_gate_watcher() -> GateWatcher:
    return _watcher.get() or GateWatcher()
