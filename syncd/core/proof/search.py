"""Searches backward from states of interest, to see whether any walk gets there, and how."""

import heapq
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from syncd.core.proof.decision_diagrams import EVERYTHING, NOTHING, Chooser, States
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.value_classes import Point

Goals = Mapping[str, States]  # by step

_POINTS_KEPT = 32
_SAMPLE_WALKS = 16
_SAMPLE_MOVES_PER_STEP = 10


class Hop(NamedTuple):
    """An edge that a walk takes, and the point after it."""

    edge: Edge
    point: Point


class Run(NamedTuple):
    """A walk, by the classes of its states."""

    start: Point
    hops: list[Hop]
    end: str


class _Layer(NamedTuple):
    """The states at a step that lead to a goal through layers of lower rank. A goal has rank 0."""

    rank: int
    states: States


_Layers = dict[str, list[_Layer]]  # by step; each layer includes those before it


class Search:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._sets = machine.sets
        self._edge_count = sum(map(len, machine.edges.values()))
        self._reached: dict[str, list[Point]] = {step: [] for step in machine.boxes}
        # Varied examples settle more questions at once. They change the work, never a verdict.
        self._random = random.Random(0)

    def sample_edges(self) -> set[Edge]:
        """Return the edges that some sample walks take.

        One walk settles many questions more cheaply than any search.
        """
        uses = Counter[Edge]()
        for _ in range(_SAMPLE_WALKS):
            known = len(uses)
            self._sample_walk(uses)
            if len(uses) in (known, self._edge_count):
                break
        return set(uses)

    def is_reachable(self, goals: Goals) -> bool:
        """Whether a walk reaches a goal. Stops at any point that a walk is known to reach."""
        layers: _Layers = {}
        for step, states in self._expand(goals, layers):
            point = self._find_reached(step, states)
            if point is None:
                point = self._pick_start(step, states, self._choose_at_random)
            if point is not None:
                self._remember(step, point)
                for hop in self._descend(step, point, layers, self._choose_at_random).hops:
                    self._remember(hop.edge.target, hop.point)
                return True
        return False

    def find_all_leading_to(self, goals: Goals) -> dict[str, States]:
        return dict(self._expand(goals, {}))

    def find_any_run(self, goals: Goals) -> Run | None:
        layers: _Layers = {}
        for step, states in self._expand(goals, layers):
            point = self._pick_start(step, states, min)
            if point is not None:
                return self._descend(step, point, layers, min)
        return None

    def find_shortest_run(self, goals: Goals) -> Run | None:
        """Run A* on sets.

        A set's rank is its distance from a goal. The estimate is its step's from the start.
        """
        machine = self._machine
        layers: _Layers = {}
        pending: dict[tuple[str, int], States] = {}  # by step and rank
        queue: list[tuple[int, int, str]] = []  # the shortest first, then the farthest from a goal

        def enqueue(step: str, rank: int, states: States) -> None:
            if states == NOTHING or step not in machine.distance:
                return
            if (step, rank) not in pending:
                heapq.heappush(queue, (rank + machine.distance[step], -rank, step))
            pending[step, rank] = self._sets.union(pending.get((step, rank), NOTHING), states)

        for step, states in self._restrict_to_boxes(goals):
            enqueue(step, 0, states)
        while queue:
            _, negated_rank, step = heapq.heappop(queue)
            rank = -negated_rank
            states = pending.pop((step, rank))
            if not self._add_layer(layers, step, rank, states):
                continue
            point = self._pick_start(step, states, min)
            if point is not None:
                return self._descend(step, point, layers, min)
            for edge in machine.incoming[step]:
                enqueue(edge.source, rank + 1, machine.trace_back(edge, states))
        return None

    def _sample_walk(self, uses: Counter[Edge]) -> None:
        step = self._machine.path.start
        point = self._pick_start(step, EVERYTHING, self._choose_at_random)
        for _ in range(_SAMPLE_MOVES_PER_STEP * len(self._machine.edges)):
            edges = self._machine.edges.get(step)
            if point is None or not edges:
                return
            self._remember(step, point)
            hop = self._take_least_used(edges, point, uses)
            if hop is None or len(uses) == self._edge_count:
                return
            uses[hop.edge] += 1
            step = hop.edge.target
            point = hop.point

    def _take_least_used(self, edges: list[Edge], point: Point, uses: Counter[Edge]) -> Hop | None:
        for edge in sorted(edges, key=lambda edge: uses[edge] + self._random.random()):
            after = self._machine.take(edge, point, EVERYTHING, self._choose_at_random)
            if after is not None:
                return Hop(edge, after)
        return None

    def _expand(self, goals: Goals, layers: _Layers) -> Iterator[tuple[str, States]]:
        """Yield a step whenever more of its states are found to lead to a goal, with all so far.

        The simplest set travels on first. By the time that a complex one has its turn, it has
        often become simple.
        """
        machine = self._machine
        queue: list[tuple[int, int, int, str]] = []

        def enqueue(step: str) -> None:
            rank, states = layers[step][-1]
            heapq.heappush(queue, (self._sets.complexity(states), -machine.order[step], rank, step))

        for step, states in self._restrict_to_boxes(goals):
            if self._add_layer(layers, step, 0, states):
                enqueue(step)
                yield step, states
        ranks = count(1)
        while queue:
            _, _, rank, step = heapq.heappop(queue)
            latest = layers[step][-1]
            if rank != latest.rank:
                continue  # A larger set has replaced this one.
            for edge in machine.incoming[step]:
                earlier = machine.trace_back(edge, latest.states)
                if self._add_layer(layers, edge.source, next(ranks), earlier):
                    enqueue(edge.source)
                    yield edge.source, layers[edge.source][-1].states

    def _restrict_to_boxes(self, goals: Goals) -> Iterator[tuple[str, States]]:
        boxes = self._machine.boxes
        for step, states in goals.items():
            if step in boxes:
                yield step, self._sets.restrict(states, boxes[step])

    def _add_layer(self, layers: _Layers, step: str, rank: int, states: States) -> bool:
        """Add to the states that lead to a goal from `step`. Return whether any of them is new."""
        known = layers[step][-1].states if step in layers else NOTHING
        union = self._sets.restrict(self._sets.union(known, states), self._machine.boxes[step])
        if union == known:
            return False
        layers.setdefault(step, []).append(_Layer(rank, union))
        return True

    def _pick_start(self, step: str, states: States, choose: Chooser) -> Point | None:
        """Pick a point of `states` in which a walk can start at `step`, if there is one."""
        machine = self._machine
        if step != machine.path.start:
            return None
        starts = self._sets.intersect(machine.start, states)
        return self._sets.pick_point(starts, machine.boxes[step], self._sets.keys.values(), choose)

    def _descend(self, step: str, start: Point, layers: _Layers, choose: Chooser) -> Run:
        """Walk forward from a point, through ever lower ranks, to a goal."""
        hops: list[Hop] = []
        point = start
        while True:
            rank = next(rank for rank, states in layers[step] if self._sets.contains(states, point))
            if rank == 0:
                return Run(start, hops, step)
            hop = next(self._find_hops_below(rank, step, point, layers, choose))
            hops.append(hop)
            step = hop.edge.target
            point = hop.point

    def _find_hops_below(
        self, rank: int, step: str, point: Point, layers: _Layers, choose: Chooser
    ) -> Iterator[Hop]:
        for edge in self._machine.edges[step]:
            lower = [layer for layer in layers.get(edge.target, ()) if layer.rank < rank]
            if not lower:
                continue
            after = self._machine.take(edge, point, lower[-1].states, choose)
            if after is not None:
                yield Hop(edge, after)

    def _find_reached(self, step: str, states: States) -> Point | None:
        for point in self._reached[step]:
            if self._sets.contains(states, point):
                return point
        return None

    def _remember(self, step: str, point: Point) -> None:
        if point not in self._reached[step]:
            self._reached[step] = [point, *self._reached[step][: _POINTS_KEPT - 1]]

    def _choose_at_random(self, bits: Sequence[int]) -> int:
        # Only random() is promised to give the same numbers in every version of Python.
        return bits[int(self._random.random() * len(bits))]
