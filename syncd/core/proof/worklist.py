"""A list of steps to look at again, in an order that suits loops."""

import heapq
from collections.abc import Iterator, Mapping


class Worklist:
    """Steps that may be added to while they are iterated over.

    It sweeps along the path and back by turns, so that a chain of loops passes on all its news at
    once.
    """

    def __init__(self, order: Mapping[str, int]) -> None:
        self._order = order
        self._direction = 1
        self._position: int | None = None
        self._this_sweep: list[tuple[int, str]] = []  # a heap, by position
        self._pending: set[str] = set()

    def add(self, step: str) -> None:
        position = self._locate(step)
        is_ahead = self._position is not None and position >= self._position
        if is_ahead and step not in self._pending:
            heapq.heappush(self._this_sweep, (position, step))
        self._pending.add(step)

    def __iter__(self) -> Iterator[str]:
        while self._pending:
            self._this_sweep = sorted((self._locate(step), step) for step in self._pending)
            while self._this_sweep:
                self._position, step = heapq.heappop(self._this_sweep)
                self._pending.remove(step)
                yield step
            self._direction = -self._direction

    def _locate(self, step: str) -> int:
        return self._direction * self._order[step]
