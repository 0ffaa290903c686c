"""Follows a walk that can never end to the place that holds it, which may be many steps on."""

import contextlib
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from syncd.core.proof.budget import OverBudget
from syncd.core.proof.decision_diagrams import EVERYTHING
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.search import Hop, Run
from syncd.core.proof.value_classes import Point

_MAX_ARRIVALS = 1_000


class Trap(NamedTuple):
    """Steps that a walk can enter and never leave."""

    run: Run  # to the first arrival at one of them
    steps: list[str]  # with the ways into and out of calls
    is_loop: bool  # else a wait that nothing ends


class _Arrival(NamedTuple):
    step: str
    point: Point


_Graph = dict[_Arrival, dict[_Arrival, Edge]]


def find_trap(machine: Machine, run: Run) -> Trap:
    """Extend a run, after which the walk can never end, into the trap that holds it."""
    first = _Arrival(run.end, run.hops[-1].point if run.hops else run.start)
    graph: _Graph = {}
    trapped = _find_closed_component(machine, first, graph)
    steps = list(dict.fromkeys(arrival.step for arrival in trapped))
    # No walk rests at the way into or out of a call.
    resting = [step for step in steps if step in machine.path.steps]
    route = _find_route(graph, first, resting or steps)
    is_dead_end = graph.get(trapped[0]) == {}
    return Trap(Run(run.start, run.hops + route.hops, route.end), steps, is_loop=not is_dead_end)


def _find_closed_component(machine: Machine, first: _Arrival, graph: _Graph) -> list[_Arrival]:
    """Return arrivals that lead only to each other, and fill `graph` with all that were explored.

    The first component that Tarjan's search completes has no way out. Past a limit, the last loop
    that it met will do.
    """
    numbers = {first: 0}  # in order of discovery
    lowlinks = [0]  # by number
    last_loop = 0
    with contextlib.suppress(OverBudget):
        graph[first] = dict(_list_successors(machine, first))
        stack = [(0, iter(graph[first]))]
        while len(numbers) < _MAX_ARRIVALS:
            number, successors = stack[-1]
            successor = next(successors, None)
            if successor is None:
                if lowlinks[number] == number:
                    return list(numbers)[number:]
                stack.pop()
                parent, _ = stack[-1]
                lowlinks[parent] = min(lowlinks[parent], lowlinks[number])
            elif successor in numbers:
                last_loop = numbers[successor]
                lowlinks[number] = min(lowlinks[number], last_loop)
            else:
                graph[successor] = dict(_list_successors(machine, successor))
                numbers[successor] = len(lowlinks)
                lowlinks.append(numbers[successor])
                stack.append((numbers[successor], iter(graph[successor])))
    return list(numbers)[last_loop:]


def _find_route(graph: _Graph, first: _Arrival, steps: Collection[str]) -> Run:
    """Return the shortest way through `graph` from `first` to any of `steps`."""
    routes: dict[_Arrival, list[Hop]] = {first: []}
    queue = deque([first])
    while True:
        arrival = queue.popleft()
        if arrival.step in steps:
            return Run(first.point, routes[arrival], arrival.step)
        for successor, edge in graph.get(arrival, {}).items():
            if successor not in routes:
                routes[successor] = [*routes[arrival], Hop(edge, successor.point)]
                queue.append(successor)


def _list_successors(machine: Machine, arrival: _Arrival) -> Iterator[tuple[_Arrival, Edge]]:
    """Try each class of each reported key, as one may lead out of a loop at a later step."""
    for edge in machine.edges[arrival.step]:
        preferences = [0]  # none, which gives every key its first class
        for key in edge.keys:
            classes = [bit for bit in key.bits if bit & edge.written]
            preferences += classes[1:]
        for preferred in preferences:
            point = machine.take(edge, arrival.point, EVERYTHING, partial(_prefer, preferred))
            if point is None:
                break
            yield _Arrival(edge.target, point), edge


def _prefer(preferred: int, bits: Sequence[int]) -> int:
    return preferred if preferred in bits else min(bits)
