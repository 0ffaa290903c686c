"""Which case of one revision is which of another."""

from collections.abc import Mapping


def paired(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> dict[str, str]:
    """From ids with their definitions, the new id of each old case that has one.

    The definition counts before the id, since cases that are numbered by their row all move when one is inserted.
    """
    pairs = {name: name for name, definition in old.items() if name in new and new[name] == definition}
    arrivals: dict[str | None, list[str]] = {}
    for name, definition in new.items():
        if definition and name not in pairs:
            arrivals.setdefault(definition, []).append(name)
    pairs |= {name: twins.pop(0) for name, one in old.items() if name not in pairs and (twins := arrivals.get(one))}
    taken = set(pairs.values())
    return pairs | {name: name for name in old if name not in pairs and name in new and name not in taken}
