"""The daemon's open checkouts: a pool for each worktree."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.location import Location
from syncd.daemon.clean_trees import CleanTrees
from syncd.operations.pool import Pool
from syncd.operations.retry import open_checkout
from syncd.repo.checkout import Checkout
from syncd.storage.git.worktrees import list_worktrees

_MOST_IDLE = 2
# A checkout that has used this much CPU in one call holds caches that are not worth their memory.
_HEAVY_SECONDS = 2.0


def find_any_worktree(location: Location) -> Location:
    """Find a worktree of the clone, as the one that the daemon began in may be gone."""
    return next(iter(list_worktrees(location)), location)


class Checkouts:
    def __init__(self) -> None:
        self.clean_trees = CleanTrees()
        self._lock = threading.Lock()
        self._pools: dict[Location, Pool[Checkout]] = {}
        self._is_bloated = False

    @contextmanager
    def borrow(self, location: Location) -> Iterator[Checkout]:
        with self._lock:
            if location not in self._pools:
                self._pools[location] = Pool(lambda: open_checkout(location), _MOST_IDLE)
            pool = self._pools[location]
        began = time.thread_time()

        def was_light() -> bool:
            return time.thread_time() - began <= _HEAVY_SECONDS

        try:
            with pool.borrow(is_worth_keeping=was_light) as checkout:
                yield checkout
        finally:
            if not was_light():
                self._is_bloated = True

    def keep_only(self, locations: list[Location]) -> None:
        self.clean_trees.keep_only(locations)
        with self._lock:
            for location in self._pools.keys() - locations:
                self._pools.pop(location).close()

    def release_memory(self) -> None:
        """Give the system back the memory that a rebuild took."""
        if not self._is_bloated:
            return
        self._is_bloated = False
        gc.collect()
        if sys.platform == "linux":
            import ctypes

            malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # musl has none.
            if malloc_trim is not None:
                malloc_trim(0)
