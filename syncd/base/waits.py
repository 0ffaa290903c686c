"""Lets a front end hear that an operation is about to take a while, before it does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("wait_listener", default=None)


@contextmanager
def listening_for_waits(listener: Callable[[str], None]) -> Iterator[None]:
    """Pass the reason for each wait to `listener`, which may raise to prevent it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce_wait(reason: str) -> None:
    listener = _listener.get()
    if listener is not None:
        listener(reason)
