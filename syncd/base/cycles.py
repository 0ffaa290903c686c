"""Finds cycles in, and orders, things that depend on each other."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

_MOST_SHOWN = 20


def find_parent_cycles(parent_of: Mapping[str, str]) -> Iterator[list[str]]:
    """Yield each cycle among things that have one parent, once."""
    cleared: set[str] = set()
    for name in parent_of:
        trail: dict[str, int] = {}
        while name in parent_of and name not in cleared and name not in trail:
            trail[name] = len(trail)
            name = parent_of[name]
        if name in trail:
            yield list(trail)[trail[name] :]
        cleared.update(trail)


def find_dependency_cycles(needs: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Yield cycles among things that need several others. Mending these may show more."""
    left = {name: [other for other in needed if other in needs] for name, needed in needs.items()}
    while True:
        try:
            TopologicalSorter(left).prepare()
            return
        except CycleError as error:
            loop = error.args[1][:0:-1]
        yield loop
        for name in loop:
            left[name] = []


def sort_by_dependencies(needs: Mapping[str, Sequence[str]]) -> list[str]:
    """Put each after those that it needs, and otherwise keep the order."""
    places = {name: place for place, name in enumerate(needs)}
    order = []
    sorter = TopologicalSorter(needs)
    sorter.prepare()
    while sorter.is_active():
        ready = sorted(sorter.get_ready(), key=places.__getitem__)
        order += ready
        sorter.done(*ready)
    return order


def describe_cycle(cycle: Sequence[str], start: int) -> str:
    """Write the way round a cycle from one of its members: "b -> c -> a -> b"."""
    length = min(len(cycle), _MOST_SHOWN)
    shown = [cycle[(start + offset) % len(cycle)] for offset in range(length)]
    if length < len(cycle):
        shown.append("...")
    return " -> ".join([*shown, cycle[start]])
