"""Searches backward from states of interest, to see whether any walk gets there, and how."""

import heapq
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from syncd.core.proof.decision_diagrams import EVERYTHING, NOTHING, Chooser
from syncd.core.proof.machine import Edge, Machine

Goals = Mapping[str, int]  # a set of states for each of some steps
_Ranked = dict[
    str, list[tuple[int, int]]
]  # for each step: sets that lead to a goal, through lower ranks only

_POINTS_KEPT = 32
_SAMPLE_WALKS = 16
_SAMPLE_LENGTH = 10  # moves for each step of the path


class Run(NamedTuple):
    """A walk, by the classes of its states."""

    start: int
    moves: list[tuple[Edge, int]]  # each edge, with the point after it
    end: str


class Search:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._sets = machine.sets
        self._reached: dict[str, list[int]] = {step: [] for step in machine.boxes}
        # Varied examples settle more questions at once. They change the work, never a verdict.
        self._varied = random.Random(0)

    def explore(self) -> set[Edge]:
        """The edges that some sample walks take. One walk settles many questions more cheaply than any search."""
        machine = self._machine
        uses = Counter[Edge]()
        for _ in range(_SAMPLE_WALKS):
            step, found = machine.path.first, len(uses)
            point = self._start_in(step, EVERYTHING, self._vary)
            for _ in range(_SAMPLE_LENGTH * len(machine.edges)):
                edges = sorted(
                    machine.edges.get(step, ()), key=lambda edge: uses[edge] + self._varied.random()
                )
                if point is None or not edges:
                    break
                self._remember(step, point)
                ways = ((edge, machine.take(edge, point, EVERYTHING, self._vary)) for edge in edges)
                edge, point = next(
                    ((edge, after) for edge, after in ways if after is not None), (edges[0], None)
                )
                if point is not None:
                    uses[edge] += 1
                step = edge.target
            if len(uses) == found:
                break
        return set(uses)

    def is_reachable(self, goals: Goals) -> bool:
        """Stops at any state that an earlier search has shown a walk to reach."""
        ranked: _Ranked = {}
        for step, states in self._grow(goals, ranked):
            point = next(
                (point for point in self._reached[step] if self._sets.has(states, point)), None
            )
            if point is None:
                point = self._start_in(step, states, self._vary)
            if point is not None:
                self._remember(step, point)
                for edge, after in self._follow(step, point, ranked, self._vary).moves:
                    self._remember(edge.target, after)
                return True
        return False

    def all_leading_to(self, goals: Goals) -> dict[str, int]:
        return dict(self._grow(goals, {}))

    def some_run(self, goals: Goals) -> Run | None:
        ranked: _Ranked = {}
        for step, states in self._grow(goals, ranked):
            if (point := self._start_in(step, states, min)) is not None:
                return self._follow(step, point, ranked, min)
        return None

    def shortest_run(self, goals: Goals) -> Run | None:
        """A* on sets: the rank of a set is its distance from a goal, and the estimate is its step's from the start."""
        machine, sets = self._machine, self._sets
        ranked: _Ranked = {}
        pending: dict[tuple[str, int], int] = {}
        queue: list[tuple[int, int, str]] = []

        def add(step: str, rank: int, states: int) -> None:
            if states != NOTHING and step in machine.distance:
                if (step, rank) not in pending:
                    heapq.heappush(queue, (rank + machine.distance[step], -rank, step))
                pending[step, rank] = sets.either(pending.get((step, rank), NOTHING), states)

        for step, states in self._inside_boxes(goals):
            add(step, 0, states)
        while queue:
            _, rank, step = heapq.heappop(queue)
            states = pending.pop((step, -rank))
            if self._record(ranked, step, -rank, states):
                if (point := self._start_in(step, states, min)) is not None:
                    return self._follow(step, point, ranked, min)
                for edge in machine.arriving[step]:
                    add(edge.source, 1 - rank, machine.leading_to(edge, states))
        return None

    def _inside_boxes(self, goals: Goals) -> Iterator[tuple[str, int]]:
        boxes = self._machine.boxes
        return (
            (step, self._sets.within(states, boxes[step]))
            for step, states in goals.items()
            if step in boxes
        )

    def _record(self, ranked: _Ranked, step: str, rank: int, states: int) -> bool:
        """Adds to what leads to a goal from this step. False if none of it is new."""
        known = ranked[step][-1][1] if step in ranked else NOTHING
        union = self._sets.within(self._sets.either(known, states), self._machine.boxes[step])
        if union != known:
            ranked.setdefault(step, []).append((rank, union))
        return union != known

    def _grow(self, goals: Goals, ranked: _Ranked) -> Iterator[tuple[str, int]]:
        """Yields each step whenever more of its states are found to lead to a goal, with all of them so far.

        The simplest set travels on first. By the time that a complex one has its turn, it has often become simple.
        """
        machine = self._machine
        queue: list[tuple[int, int, int, str]] = []

        def add(step: str, rank: int, states: int) -> bool:
            if not self._record(ranked, step, rank, states):
                return False
            heapq.heappush(
                queue, (self._sets.width(ranked[step][-1][1]), -machine.order[step], rank, step)
            )
            return True

        for step, states in self._inside_boxes(goals):
            if add(step, 0, states):
                yield step, states
        ranks = count(1)
        while queue:
            _, _, rank, step = heapq.heappop(queue)
            latest, states = ranked[step][-1]
            for edge in machine.arriving[step] if rank == latest else ():
                if add(edge.source, next(ranks), machine.leading_to(edge, states)):
                    yield edge.source, ranked[edge.source][-1][1]

    def _start_in(self, step: str, states: int, choose: Chooser) -> int | None:
        machine, sets = self._machine, self._sets
        if step != machine.path.first:
            return None
        return sets.pick(
            sets.both(machine.start, states), machine.boxes[step], sets.keys.values(), choose
        )

    def _follow(self, step: str, point: int, ranked: _Ranked, choose: Chooser) -> Run:
        start, taken = point, []
        while rank := next(rank for rank, states in ranked[step] if self._sets.has(states, point)):
            edge, point = next(self._ways_down(step, point, rank, ranked, choose))
            taken.append((edge, point))
            step = edge.target
        return Run(start, taken, step)

    def _ways_down(
        self, step: str, point: int, rank: int, ranked: _Ranked, choose: Chooser
    ) -> Iterator[tuple[Edge, int]]:
        for edge in self._machine.edges[step]:
            nearer = [states for lower, states in ranked.get(edge.target, ()) if lower < rank]
            if (
                nearer
                and (after := self._machine.take(edge, point, nearer[-1], choose)) is not None
            ):
                yield edge, after

    def _remember(self, step: str, point: int) -> None:
        if point not in self._reached[step]:
            self._reached[step] = [point, *self._reached[step][: _POINTS_KEPT - 1]]

    def _vary(self, bits: Sequence[int]) -> int:
        # Only random() is promised to give the same numbers in every version of Python.
        return bits[int(self._varied.random() * len(bits))]
