"""A list of steps to look at again, in an order that suits loops."""

import heapq
from collections.abc import Iterator, Mapping


class Sweeps:
    """Goes along the path and back by turns, so that a chain of loops passes on all its news at once."""

    def __init__(self, order: Mapping[str, int]) -> None:
        self._order = order
        self._sign = 1
        self._at: int | None = None
        self._ahead: list[tuple[int, str]] = []
        self._pending: set[str] = set()

    def add(self, step: str) -> None:
        place = self._sign * self._order[step]
        if step not in self._pending and self._at is not None and place >= self._at:
            heapq.heappush(self._ahead, (place, step))
        self._pending.add(step)

    def __iter__(self) -> Iterator[str]:
        while self._pending:
            self._ahead = sorted((self._sign * self._order[step], step) for step in self._pending)
            while self._ahead:
                self._at, step = heapq.heappop(self._ahead)
                self._pending.remove(step)
                yield step
            self._sign = -self._sign
