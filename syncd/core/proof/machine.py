"""A path as edges between arrivals, read from the barriers and moves that a real walk follows."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from syncd.core.definitions.conditions.model import ALWAYS, Condition, list_condition_keys
from syncd.core.definitions.constants import END
from syncd.core.definitions.paths.model import Branch, Call, Path, Step
from syncd.core.engine.transitions import (
    Barrier,
    Move,
    barriers,
    entry_conditions,
    give_up,
    moves,
    skip_target,
)
from syncd.core.proof.budget import Budget
from syncd.core.proof.decision_diagrams import EVERYTHING, Chooser, Diagrams, States
from syncd.core.proof.escalations import Escalations
from syncd.core.proof.value_classes import Box, Key, Point, classify_keys
from syncd.core.proof.worklist import Worklist

# An outcome; or `unmet`, the skip of a step whose requirement fails; or the end of a wait; or an
# escalation that a call catches; or `pass`, into or out of a call, which nobody has to report.
Event = Literal[
    "success", "failure", "skip", "unmet", "wait", "out_of_retries", "out_of_visits", "pass"
]


class Edge:
    """One way from an arrival at `source` to an arrival at `target`. Compared by identity."""

    def __init__(
        self,
        source: str,
        target: str,
        event: Event,
        guard: States,
        unblocked_guard: States,
        keys: tuple[Key, ...] = (),
        written: int = 0,
        postcondition: States = EVERYTHING,
        exit_index: int = 0,
    ) -> None:
        self.source = source
        self.target = target
        self.event = event
        self.guard = guard  # the states that can take it
        self.unblocked_guard = unblocked_guard  # the same, if no walk is blocked
        self.keys = keys  # those that it changes
        self.written = written  # the classes that those keys can be given
        self.postcondition = postcondition  # what must hold after that
        self.exit_index = exit_index  # which of the move's exits it is

    def with_guard(self, guard: States) -> "Edge":
        fields: dict[str, Any] = vars(self) | {"guard": guard}
        return Edge(**fields)

    def apply(self, box: Box) -> Box:
        for key in self.keys:
            box &= ~key.mask
        return box | self.written


class Block(NamedTuple):
    """The states in which an arrival at `step` is blocked by `barrier`."""

    step: Step | Call
    barrier: Barrier
    states: States


class Machine:
    def __init__(self, path: Path, budget: Budget) -> None:
        self.path = path
        self.budget = budget
        self.sets = Diagrams(classify_keys(_list_conditions(path), budget), budget)
        self.start = EVERYTHING
        for condition in entry_conditions(path).values():
            self.start = self.sets.intersect(self.start, self.sets.build(condition))

        self.blocks: list[Block] = []
        self._states_by_condition: dict[Condition, States] = {}
        self._escalations = Escalations(path)
        self.edges = {step.id: self._build_edges(step) for step in path.steps.values()}
        for call in path.calls.values():
            self.edges[call.id] = self._build_entry_edges(call)
            self.edges[call.end] = list(
                self._build_move_edges(
                    call.end, "pass", Move(exits=call.exits), EVERYTHING, EVERYTHING
                )
            )
        self.order = self._order_steps()
        self.boxes = self._bound_arrivals()
        self.incoming: dict[str, list[Edge]] = {}
        self._simplify_edges(lambda edge: edge.guard)
        self.distance = self._measure_distances()

    def assume_no_walk_is_blocked(self) -> None:
        """Drop the guards that could block. Once that is proved, it only keeps the sets small."""
        self._simplify_edges(lambda edge: edge.unblocked_guard)

    def trace_back(self, edge: Edge, states: States) -> States:
        """Return the states from which `edge` can lead into `states`."""
        sets = self.sets
        self.budget.spend()
        earlier = sets.preimage(sets.intersect(edge.postcondition, states), edge.written)
        return sets.restrict(sets.intersect(edge.guard, earlier), self.boxes[edge.source])

    def take(self, edge: Edge, point: Point, into: States, choose: Chooser) -> Point | None:
        """Return a point of `into` that `edge` can lead to from `point`, if there is one."""
        sets = self.sets
        self.budget.spend()
        if not sets.contains(edge.guard, point):
            return None
        wanted = sets.intersect(edge.postcondition, into)
        return sets.pick_point(wanted, edge.apply(point), edge.keys, choose)

    def states_where(self, condition: Condition) -> States:
        if condition not in self._states_by_condition:
            self._states_by_condition[condition] = self.sets.build(condition)
        return self._states_by_condition[condition]

    def _build_edges(self, step: Step) -> list[Edge]:
        """Return the edges that leave `step`, and add to `blocks` where it can be blocked."""
        sets = self.sets
        edges = []
        passed = EVERYTHING  # the states that get past all the barriers so far
        unblocked = EVERYTHING  # the same, but for the barriers that block
        for barrier in barriers(self.path, step):
            holds = self.states_where(barrier.condition)
            stopped = sets.intersect(passed, sets.complement(holds))
            if barrier.otherwise == "blocked":
                self.blocks.append(Block(step, barrier, stopped))
            else:
                stopped_unblocked = sets.intersect(unblocked, sets.complement(holds))
                edges.append(self._build_barrier_edge(step, barrier, stopped, stopped_unblocked))
                unblocked = sets.intersect(unblocked, holds)
            passed = sets.intersect(passed, holds)
        for outcome, move in moves(step).items():
            edges += self._build_move_edges(step.id, outcome, move, passed, unblocked)
        for target in self._escalations.list_after_retries(step):
            move = give_up(step)._replace(exits=(Branch(ALWAYS, target),))
            edges += self._build_move_edges(step.id, "out_of_retries", move, passed, unblocked)
        return edges + self._build_visit_edges(step)

    def _build_entry_edges(self, call: Call) -> list[Edge]:
        """Return the edges that leave a call's entry, and add where it blocks to `blocks`."""
        (barrier,) = barriers(self.path, call)
        holds = self.states_where(barrier.condition)
        self.blocks.append(Block(call, barrier, self.sets.complement(holds)))
        entry = Edge(call.id, call.first, "pass", holds, EVERYTHING)
        return [entry, *self._build_visit_edges(call)]

    def _build_visit_edges(self, step: Step | Call) -> list[Edge]:
        """Return the ways on from one visit too many, which is counted before any barrier."""
        return [
            Edge(step.id, target, "out_of_visits", EVERYTHING, EVERYTHING)
            for target in self._escalations.list_after_visits(step)
        ]

    def _build_barrier_edge(
        self, step: Step, barrier: Barrier, guard: States, unblocked_guard: States
    ) -> Edge:
        """Return the way on from a barrier that fails: a skip, or a wait until it holds."""
        if barrier.otherwise == "skip":
            return Edge(step.id, skip_target(step), "unmet", guard, unblocked_guard)
        keys = tuple(self.sets.keys[name] for name in list_condition_keys(barrier.condition))
        any_class = sum(key.mask for key in keys)
        holds = self.states_where(barrier.condition)
        return Edge(step.id, step.id, "wait", guard, unblocked_guard, keys, any_class, holds)

    def _build_move_edges(
        self, source: str, event: Event, move: Move, guard: States, unblocked_guard: States
    ) -> Iterator[Edge]:
        sets = self.sets
        # Keys that no condition reads cannot matter, and are left out.
        names = dict.fromkeys([*move.removes, *move.sets, *move.reports])
        keys = tuple(sets.keys[name] for name in names if name in sets.keys)
        written = sum(_written_classes(move, key) for key in keys)
        remaining = EVERYTHING  # the states that take no earlier exit
        for index, branch in enumerate(move.exits):
            taken = sets.intersect(remaining, self.states_where(branch.when))
            yield Edge(
                source, branch.next, event, guard, unblocked_guard, keys, written, taken, index
            )
            remaining = sets.intersect(remaining, sets.complement(taken))

    def _order_steps(self) -> dict[str, int]:
        """Number the steps so that each comes after those that lead to it, loops aside."""
        first = self.path.start
        finished: list[str] = []
        seen = {first, END}
        stack = [(first, iter(self.edges[first]))]
        while stack:
            step, edges = stack[-1]
            target = next((edge.target for edge in edges if edge.target not in seen), None)
            if target is None:
                stack.pop()
                finished.append(step)
            else:
                seen.add(target)
                stack.append((target, iter(self.edges[target])))
        return {step: number for number, step in enumerate([*reversed(finished), END])}

    def _bound_arrivals(self) -> dict[str, Box]:
        """For each step, find the classes that each key can have on arrival.

        A box may allow too much, but never too little.
        """
        start_box = self.sets.bounding_box(self.start, self.sets.full_box)
        if start_box is None:
            return {}
        boxes = {self.path.start: start_box}
        worklist = Worklist(self.order)
        worklist.add(self.path.start)
        for step in worklist:
            for edge in self.edges.get(step, ()):
                box = self._box_after(edge, boxes[step])
                if box is not None and (edge.target not in boxes or box & ~boxes[edge.target]):
                    boxes[edge.target] = boxes.get(edge.target, 0) | box
                    worklist.add(edge.target)
        return boxes

    def _box_after(self, edge: Edge, box: Box) -> Box | None:
        """Bound where `edge` leads from `box`. None if no state of the box can take it."""
        self.budget.spend()
        entering = self.sets.bounding_box(edge.guard, box)
        if entering is None:
            return None
        return self.sets.bounding_box(edge.postcondition, edge.apply(entering))

    def _simplify_edges(self, choose_guard: Callable[[Edge], States]) -> None:
        """Keep the edges that the boxes allow, with guards as simple as the boxes make them."""
        self.incoming = {step: [] for step in self.boxes}
        for step, edges in self.edges.items():
            box = self.boxes.get(step)
            self.edges[step] = [
                edge.with_guard(self.sets.restrict(choose_guard(edge), box))
                for edge in edges
                if box is not None and self._box_after(edge, box) is not None
            ]
            for edge in self.edges[step]:
                self.incoming[edge.target].append(edge)

    def _measure_distances(self) -> dict[str, int]:
        """Count the fewest edges from the start to each step, whatever the state."""
        distance = {self.path.start: 0}
        queue = deque(distance)
        while queue:
            step = queue.popleft()
            for edge in self.edges.get(step, ()):
                if edge.target not in distance:
                    distance[edge.target] = distance[step] + 1
                    queue.append(edge.target)
        return distance


def _written_classes(move: Move, key: Key) -> int:
    """The classes that `key` can have after a move that changes it."""
    if key.name in move.reports:
        return sum(key.reportable(move.reports[key.name]))
    return key.classify(move.sets.get(key.name))


def _list_conditions(path: Path) -> Iterator[Condition]:
    yield from entry_conditions(path).values()
    for step in path.steps.values():
        for barrier in barriers(path, step):
            if barrier.name != "invariant":
                yield barrier.condition
        for move in moves(step).values():
            for branch in move.exits:
                yield branch.when
    for call in path.calls.values():
        yield call.applies_when
        yield call.invariant
        for branch in call.branches:
            yield branch.when
