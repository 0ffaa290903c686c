"""Open checkouts, lent to one thread at a time. A slow query therefore never holds up a quick one."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.location import Location
from syncd.repo.checkout import Checkout
from syncd.storage.git.worktrees import worktrees

_MOST_IDLE = 2
_HEAVY_SECONDS = (
    2.0  # of CPU. A checkout that has done that much holds caches that are not worth their memory.
)


def any_worktree(location: Location) -> Location:
    """The one that the daemon was started in may have been removed."""
    return next(iter(worktrees(location)), location)


class Checkouts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Location, list[tuple[int, Checkout]]] = {}
        self._opened = 0
        self._is_bloated = False

    @contextmanager
    def borrow(self, location: Location) -> Iterator[Checkout]:
        with self._lock:
            idle = self._idle.setdefault(location, [])
            self._opened += 1
            age, checkout = idle.pop(0) if idle else (self._opened, None)
        checkout = checkout or Checkout(location)
        began = time.thread_time()
        try:
            yield checkout
        finally:
            if time.thread_time() - began > _HEAVY_SECONDS:
                checkout.close()
                self._is_bloated = True
            else:
                self._take_back(idle, age, checkout)

    def trim(self) -> None:
        """Gives the system back the memory that a rebuild took."""
        if self._is_bloated:
            self._is_bloated = False
            gc.collect()
            if sys.platform == "linux":
                import ctypes

                getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)(0)

    def _take_back(self, idle: list[tuple[int, Checkout]], age: int, checkout: Checkout) -> None:
        with self._lock:
            # The oldest is lent first and closed last, as it has the warmest caches.
            idle.append((age, checkout))
            idle.sort(key=lambda pair: pair[0])
            for _, spare in idle[_MOST_IDLE:]:
                spare.close()
            del idle[_MOST_IDLE:]

    def keep_only(self, locations: list[Location]) -> None:
        with self._lock:
            for location in self._idle.keys() - locations:
                for _, checkout in self._idle.pop(location):
                    checkout.close()
