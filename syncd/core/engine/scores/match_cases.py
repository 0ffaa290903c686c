"""Works out which case of one revision is which case of another."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from syncd.base.replies.evals import Run


class Fingerprint(NamedTuple):
    """The hashes of a whole case and of what it asks. An imported run may lack them."""

    definition: str | None
    question: str | None


def fingerprint_runs(runs: Iterable[Run]) -> dict[str, Fingerprint]:
    return {run["case"]: Fingerprint(run["definition"], run["question"]) for run in runs}


def match_cases(
    old: Mapping[str, Fingerprint], new: Mapping[str, Fingerprint], *, by_id: bool = True
) -> dict[str, str]:
    """Return the new id of each old case that has one.

    The fingerprint counts before the id, since cases that are numbered by their row all move when
    one is inserted. Without `by_id`, such a number alone matches no two cases that are known to
    ask different things.
    """
    matches: dict[str, str] = {}
    _match_by_hash(
        {name: case.definition for name, case in old.items()},
        {name: case.definition for name, case in new.items()},
        matches,
    )
    _match_by_hash(
        {name: case.question for name, case in old.items()},
        {name: case.question for name, case in new.items()},
        matches,
    )
    taken = set(matches.values())
    for name in old:
        if name in matches or name not in new or name in taken:
            continue
        shares_only_a_row = name.isdecimal() and old[name].question and new[name].question
        if by_id or not shares_only_a_row:
            matches[name] = name
    return matches


def _match_by_hash(
    old: Mapping[str, str | None], new: Mapping[str, str | None], matches: dict[str, str]
) -> None:
    """Add to `matches` the cases with equal hashes: first those that kept their id, then others."""
    taken = set(matches.values())
    unmatched = {name: digest for name, digest in old.items() if digest and name not in matches}
    free = {name: digest for name, digest in new.items() if name not in taken}
    for name, digest in unmatched.items():
        if free.get(name) == digest:
            matches[name] = name
            del free[name]

    free_by_hash: dict[str | None, list[str]] = {}
    for name in free:
        free_by_hash.setdefault(free[name], []).append(name)
    for name, digest in unmatched.items():
        if name not in matches and free_by_hash.get(digest):
            matches[name] = free_by_hash[digest].pop(0)
