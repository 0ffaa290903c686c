"""Which case of one revision is which of another."""

from collections.abc import Iterable, Mapping

from syncd.base.replies.evals import Run

Marks = tuple[str | None, str | None]  # the hashes of a case's definition and of its question


def marks_of(runs: Iterable[Run]) -> dict[str, Marks]:
    return {run["case"]: (run["definition"], run["question"]) for run in runs}


def paired(
    old: Mapping[str, Marks], new: Mapping[str, Marks], *, by_id: bool = True
) -> dict[str, str]:
    """The new id of each old case that has one.

    The marks count before the id, since cases that are numbered by their row all move when one is inserted.
    Without `by_id`, such a number alone pairs no two cases that are known to ask different things.
    """
    pairs: dict[str, str] = {}
    for at in range(2):
        taken = set(pairs.values())
        left = {name: marks[at] for name, marks in old.items() if name not in pairs and marks[at]}
        free = {name: marks[at] for name, marks in new.items() if name not in taken}
        pairs |= {name: name for name, mark in left.items() if free.get(name) == mark}
        arrivals: dict[str | None, list[str]] = {}
        for name, mark in free.items():
            if pairs.get(name) != name:
                arrivals.setdefault(mark, []).append(name)
        pairs |= {
            name: twins.pop(0)
            for name, one in left.items()
            if name not in pairs and (twins := arrivals.get(one))
        }
    taken = set(pairs.values())
    rest = (name for name in old if name not in pairs and name in new and name not in taken)
    return pairs | {
        name: name
        for name in rest
        if by_id or not (name.isdecimal() and old[name][1] and new[name][1])
    }
