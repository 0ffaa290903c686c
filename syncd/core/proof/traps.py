"""Follows a walk that can never end to the place that holds it, which may be many steps on."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from syncd.core.proof.budget import OverBudget
from syncd.core.proof.decision_diagrams import EVERYTHING
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.search import Run

_MOST_ARRIVALS = 1_000

_Arrival = tuple[str, int]  # a step and a point
_Ways = dict[_Arrival, dict[_Arrival, Edge]]


class Trap(NamedTuple):
    run: Run  # to the first arrival at one of the steps
    steps: list[str]
    is_loop: bool  # else a wait that nothing ends


def trap_after(machine: Machine, run: Run) -> Trap:
    first = (run.end, run.moves[-1][1] if run.moves else run.start)
    ways: _Ways = {}
    held = _closed_loop(machine, first, ways)
    steps = list(dict.fromkeys(step for step, _ in held))
    routes: dict[_Arrival, list[tuple[Edge, int]]] = {first: []}
    queue = deque(routes)
    while (at := queue.popleft())[0] not in steps:
        for onward, edge in ways.get(at, {}).items():
            if onward not in routes:
                routes[onward] = [*routes[at], (edge, onward[1])]
                queue.append(onward)
    return Trap(Run(run.start, run.moves + routes[at], at[0]), steps, ways.get(held[0]) != {})


def _closed_loop(machine: Machine, first: _Arrival, ways: _Ways) -> list[_Arrival]:
    """The first component that Tarjan's search completes has no way out. Past a limit, the last loop met will do."""
    numbers, lowest, last_loop = {first: 0}, [0], 0
    with contextlib.suppress(OverBudget):
        ways[first] = dict(_onward(machine, first))
        trail = [(0, iter(ways[first]))]
        while len(numbers) < _MOST_ARRIVALS:
            number, rest = trail[-1]
            onward = next(rest, None)
            if onward is None:
                if lowest[number] == number:
                    return list(numbers)[number:]
                trail.pop()
                lowest[trail[-1][0]] = min(lowest[trail[-1][0]], lowest[number])
            elif onward in numbers:
                last_loop = numbers[onward]
                lowest[number] = min(lowest[number], last_loop)
            else:
                ways[onward] = dict(_onward(machine, onward))
                numbers[onward] = len(lowest)
                lowest.append(numbers[onward])
                trail.append((numbers[onward], iter(ways[onward])))
    return list(numbers)[last_loop:]


def _onward(machine: Machine, at: _Arrival) -> Iterator[tuple[_Arrival, Edge]]:
    """Tries each class of each reported key, since one of them may lead out of a loop at a later step."""
    for edge in machine.edges[at[0]]:
        others = [
            bit for key in edge.keys for bit in [bit for bit in key.bits if bit & edge.written][1:]
        ]
        for wanted in (0, *others):
            if (
                point := machine.take(edge, at[1], EVERYTHING, partial(_preferring, wanted))
            ) is None:
                break
            yield (edge.target, point), edge


def _preferring(wanted: int, bits: Sequence[int]) -> int:
    return wanted if wanted in bits else min(bits)
