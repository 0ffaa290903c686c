"""Open repositories for a front end that serves many threads."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError


class Closable(Protocol):
    def close(self) -> None: ...


Member = TypeVar("Member", bound=Closable)


class Pool(Generic[Member]):
    """Lends each thread its own checkout or dispatcher, so that a slow call holds up no other.

    The oldest is lent first and closed last, as it has the warmest caches.
    """

    def __init__(self, open_member: Callable[[], Member], most_idle: int) -> None:
        self._open_member = open_member
        self._most_idle = most_idle
        self._lock = threading.Lock()
        self._idle: dict[int, Member] = {}  # By the order in which they were opened.
        self._opened = 0
        self._is_closed = False
        self._process = os.getpid()

    @contextmanager
    def borrow(self, is_worth_keeping: Callable[[], bool] = lambda: True) -> Iterator[Member]:
        number, member = self._take()
        is_sound = False
        try:
            yield member
            is_sound = True
        except (Refusal, UsageError):
            is_sound = True
            raise
        finally:
            # After an interrupt the daemon's reply may still come, and the next call would take it.
            if is_sound and is_worth_keeping():
                self._give_back(number, member)
            else:
                member.close()

    def close(self) -> None:
        """Close what is idle now, and what is lent when it comes back."""
        with self._lock:
            self._is_closed = True
            idle = list(self._idle.values())
            self._idle.clear()
        for member in idle:
            member.close()

    def _take(self) -> tuple[int, Member]:
        if self._process != os.getpid():
            # A forked child that used its parent's socket would read its parent's replies.
            self._lock = threading.Lock()
            self._idle = {}
            self._process = os.getpid()
        with self._lock:
            if self._is_closed:
                hint = "call syncd.open() again"
                raise UsageError(Code.CLOSED, "this repository has been closed", hint)
            if self._idle:
                oldest = min(self._idle)
                return oldest, self._idle.pop(oldest)
            self._opened += 1
            number = self._opened
        return number, self._open_member()

    def _give_back(self, number: int, member: Member) -> None:
        with self._lock:
            self._idle[number] = member
            if len(self._idle) <= self._most_idle and not self._is_closed:
                return
            spare = self._idle.pop(max(self._idle))
        spare.close()
