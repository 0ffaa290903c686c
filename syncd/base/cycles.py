from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter


def cycles(parent_of: Mapping[str, str]) -> Iterator[list[str]]:
    """Each loop among things that have one parent, once."""
    cleared: set[str] = set()
    for name in parent_of:
        trail: dict[str, int] = {}
        while name in parent_of and name not in cleared and name not in trail:
            trail[name] = len(trail)
            name = parent_of[name]
        if name in trail:
            yield list(trail)[trail[name] :]
        cleared.update(trail)


def loops(needs: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Loops among things that each need several others. Mending all that are given may show more."""
    left = {name: [one for one in needed if one in needs] for name, needed in needs.items()}
    while True:
        try:
            TopologicalSorter(left).prepare()
            return
        except CycleError as error:
            loop = error.args[1][:0:-1]
        yield loop
        for name in loop:
            left[name] = []


def in_order(needs: Mapping[str, Sequence[str]]) -> list[str]:
    """Each after those that it needs, and otherwise as given."""
    places = {name: place for place, name in enumerate(needs)}
    sorter, order = TopologicalSorter(needs), []
    sorter.prepare()
    while sorter.is_active():
        order += (ready := sorted(sorter.get_ready(), key=places.__getitem__))
        sorter.done(*ready)
    return order
