"""A path as edges between arrivals, read from the same barriers and moves that a real walk follows."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from syncd.core.definitions.conditions.model import Condition, keys_of
from syncd.core.definitions.paths.model import END, Path, Step
from syncd.core.engine.transitions import Barrier, Move, barriers, entry_conditions, moves
from syncd.core.proof.budget import Budget
from syncd.core.proof.decision_diagrams import EVERYTHING, Chooser, Sets
from syncd.core.proof.value_classes import Key, keys_in
from syncd.core.proof.worklist import Sweeps

Event = Literal["success", "failure", "skip", "unmet", "wait"]


@dataclass(frozen=True, eq=False)
class Edge:
    source: str
    target: str
    event: Event  # an outcome; or `unmet`, the skip of a step whose requirement fails; or the end of a wait
    guard: int  # the states that can take it
    unblocked_guard: int  # the same, where it is known that no walk is blocked
    keys: tuple[Key, ...] = ()
    written: int = 0  # the classes that those keys can be given
    then: int = EVERYTHING  # what must hold after that
    exit: int = 0  # which of the move's exits it is

    def landing(self, box: int) -> int:
        return box & ~sum(key.field for key in self.keys) | self.written


class Machine:
    def __init__(self, path: Path, budget: Budget) -> None:
        self.path = path
        self.sets = sets = Sets(keys_in(_conditions(path), budget), budget)
        self.start = EVERYTHING
        for condition in entry_conditions(path).values():
            self.start = sets.both(self.start, sets.where(condition))
        self.blocks: list[tuple[Step, Barrier, int]] = []
        self._sets_of: dict[Condition, int] = {}
        self.edges = {step.id: list(self._edges(step)) for step in path.steps.values()}
        self.order = self._flow_order()
        self.boxes = self._boxes()
        self._narrow_edges("guard")
        self.distance = self._distances()

    def assume_no_walk_is_blocked(self) -> None:
        """Once that is proved, dropping the guards that could block changes nothing and keeps the sets small."""
        self._narrow_edges("unblocked_guard")

    def leading_to(self, edge: Edge, states: int) -> int:
        sets = self.sets
        sets.budget.spend()
        earlier = sets.before(sets.both(edge.then, states), edge.written)
        return sets.within(sets.both(edge.guard, earlier), self.boxes[edge.source])

    def take(self, edge: Edge, point: int, into: int, choose: Chooser) -> int | None:
        """A point of `into` that this edge can lead to from `point`, if there is one."""
        sets = self.sets
        sets.budget.spend()
        if not sets.has(edge.guard, point):
            return None
        return sets.pick(sets.both(edge.then, into), edge.landing(point), edge.keys, choose)

    def where(self, condition: Condition) -> int:
        if condition not in self._sets_of:
            self._sets_of[condition] = self.sets.where(condition)
        return self._sets_of[condition]

    def _edges(self, step: Step) -> Iterator[Edge]:
        sets = self.sets
        passed = unblocked = EVERYTHING
        for barrier in barriers(self.path, step):
            holds = self.where(barrier.condition)
            fails = sets.both(passed, sets.opposite(holds))
            if barrier.otherwise == "blocked":
                self.blocks.append((step, barrier, fails))
            else:
                guards = fails, sets.both(unblocked, sets.opposite(holds))
                if barrier.otherwise == "skip":
                    yield Edge(step.id, moves(step)["skip"].exits[0].next, "unmet", *guards)
                else:
                    keys = tuple(sets.keys[name] for name in keys_of(barrier.condition))
                    yield Edge(
                        step.id,
                        step.id,
                        "wait",
                        *guards,
                        keys,
                        sum(key.field for key in keys),
                        holds,
                    )
                unblocked = sets.both(unblocked, holds)
            passed = sets.both(passed, holds)
        for outcome, move in moves(step).items():
            keys, written = self._writes(move)
            remaining = EVERYTHING
            for number, branch in enumerate(move.exits):
                then = sets.both(remaining, self.where(branch.when))
                yield Edge(
                    step.id, branch.next, outcome, passed, unblocked, keys, written, then, number
                )
                remaining = sets.both(remaining, sets.opposite(then))

    def _writes(self, move: Move) -> tuple[tuple[Key, ...], int]:
        """Keys that no condition reads cannot matter, and are left out."""
        known, fixed = self.sets.keys, move.apply({}, {})
        touched = [
            known[name]
            for name in dict.fromkeys([*move.removes, *move.sets, *move.reports])
            if name in known
        ]
        classes = [
            sum(key.reportable(move.reports[key.name]))
            if key.name in move.reports
            else key.bit(fixed.get(key.name))
            for key in touched
        ]
        return tuple(touched), sum(classes)

    def _flow_order(self) -> dict[str, int]:
        """Each step comes after those that lead to it, loops aside."""
        finished: list[str] = []
        seen = {self.path.first, END}
        trail = [(self.path.first, iter(self.edges[self.path.first]))]
        while trail:
            if edge := next((edge for edge in trail[-1][1] if edge.target not in seen), None):
                seen.add(edge.target)
                trail.append((edge.target, iter(self.edges[edge.target])))
            else:
                finished.append(trail.pop()[0])
        return {step: number for number, step in enumerate([*reversed(finished), END])}

    def _boxes(self) -> dict[str, int]:
        """For each step, the classes that each key can have on arrival. It may allow too much, never too little."""
        first = self.sets.hull(self.start, self.sets.any_state)
        boxes = {} if first is None else {self.path.first: first}
        sweeps = Sweeps(self.order)
        if boxes:
            sweeps.add(self.path.first)
        for step in sweeps:
            for edge in self.edges.get(step, ()):
                box = self._through(edge, boxes[step])
                if box is not None and (edge.target not in boxes or box & ~boxes[edge.target]):
                    boxes[edge.target] = boxes.get(edge.target, 0) | box
                    sweeps.add(edge.target)
        return boxes

    def _through(self, edge: Edge, box: int) -> int | None:
        self.sets.budget.spend()
        entering = self.sets.hull(edge.guard, box)
        return None if entering is None else self.sets.hull(edge.then, edge.landing(entering))

    def _narrow_edges(self, guard: Literal["guard", "unblocked_guard"]) -> None:
        """Keeps the edges that the boxes allow, with their guards as simple as the boxes make them."""
        self.arriving: dict[str, list[Edge]] = {step: [] for step in self.boxes}
        for step, edges in self.edges.items():
            box = self.boxes.get(step)
            self.edges[step] = [
                replace(edge, guard=self.sets.within(getattr(edge, guard), box))
                for edge in edges
                if box is not None and self._through(edge, box) is not None
            ]
            for edge in self.edges[step]:
                self.arriving[edge.target].append(edge)

    def _distances(self) -> dict[str, int]:
        """The fewest edges from the start to each step, whatever the state."""
        distance = {self.path.first: 0}
        queue = deque(distance)
        while queue:
            step = queue.popleft()
            for edge in self.edges.get(step, ()):
                if edge.target not in distance:
                    distance[edge.target] = distance[step] + 1
                    queue.append(edge.target)
        return distance


def _conditions(path: Path) -> Iterator[Condition]:
    yield from entry_conditions(path).values()
    for step in path.steps.values():
        yield from (
            barrier.condition
            for barrier in barriers(path, step)
            if barrier.condition is not path.invariant
        )
        yield from (branch.when for move in moves(step).values() for branch in move.exits)
