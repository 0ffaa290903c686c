"""What changed in a suite. Whatever asks less, or asks something else, weakens it."""

from collections.abc import Iterator

from syncd.core.definitions.paths.model import Document, without
from syncd.core.definitions.suites.assertions import (
    Assertion,
    assertions_of,
    definition_of,
    in_words,
    kind_of,
    question_of,
)
from syncd.core.diff.differences import (
    Difference,
    alike,
    field_changes,
    is_same_condition,
    quoted,
    set_changes,
)
from syncd.core.engine.scores.match_cases import Fingerprint, paired

_LISTS = {"directives": "tests", "inputs": "depends on", "run_on": "runs on"}
_DEFAULTS = {"max_calls": 200, "repeats": 1, "baseline": False}
_ASKED = ("prompt", "expected_output", "files", "state", "reports", "approvals")


def suite_changes(old: Document, new: Document) -> Iterator[Difference]:
    if "cases" in old and "cases" in new:
        yield from _cases_changes(
            *({case["id"]: case for case in side["cases"]} for side in (old, new))
        )
    for key, verb in _LISTS.items():
        yield from set_changes(
            old.get(key, ()), new.get(key, ()), f"it now {verb}", f"it no longer {verb}", True
        )
    before, after = _settings(old), _settings(new)
    weakening = [key for key in ("subject", "judge") if before[key]]
    weakening += (
        key for key in ("repeats", "baseline", "deterministic") if after[key] < before[key]
    )
    yield from field_changes(before, after, weakening=weakening)


def _settings(suite: Document) -> Document:
    subject = suite.get("subject", {})
    implied = {"deterministic": "path" in subject, "judge": None}
    named = {"subject": without(subject, "timeout"), "timeout": subject.get("timeout")}
    return _DEFAULTS | implied | without(suite, "cases", "cases_file", *_LISTS) | named


def _cases_changes(old: dict[str, Document], new: dict[str, Document]) -> Iterator[Difference]:
    names = paired(
        *(
            {
                name: Fingerprint(definition_of(case), question_of(case))
                for name, case in side.items()
            }
            for side in (old, new)
        )
    )
    for name, case in old.items():
        if (now := names.get(name)) is None:
            yield Difference(f"case {name} is removed", weakens=True)
            continue
        if now != name:
            yield Difference(f"case {name} is now called {now}")
        yield from _case_changes(case, new[now], f"case {now}: ")
    kept = set(names.values())
    added = [name for name in new if name not in kept]
    yield from set_changes((), added, "new cases:" if len(added) > 1 else "new case:", "")


def _case_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    if old == new:
        return
    yield from field_changes(old, new, owner, weakening=_ASKED, apart_from=("id", "assertions"))
    # One that only stands in for expected_output has been told of as that.
    before, after = (assertions_of(side) if side.get("assertions") else [] for side in (old, new))
    implied = assertions_of(old) if after and not before else []
    if implied and not any(_is_same(one, other) for one in implied for other in after):
        yield Difference(
            f"{owner}with assertions, its expected_output is no longer graded by itself",
            weakens=True,
        )
    dropped = [one for one in before if not any(_is_same(one, other) for other in after)]
    added = [one for one in after if not any(_is_same(one, other) for other in before)]
    for one in dropped:
        if successor := next((other for other in added if kind_of(other) == kind_of(one)), None):
            added.remove(successor)
            yield Difference(
                f"{owner}the assertion {_told(one)} is now {_told(successor)}", weakens=True
            )
        else:
            yield Difference(f"{owner}the assertion {_told(one)} is removed", weakens=True)
    yield from (Difference(f"{owner}the assertion {_told(one)} is new") for one in added)


def _is_same(one: Assertion, other: Assertion) -> bool:
    kind = kind_of(one)
    if kind != kind_of(other):
        return False
    if kind == "not":
        return _is_same(one[kind], other[kind])
    if kind == "state":
        return is_same_condition(one[kind], other[kind])
    # White space is formatting in a sentence, and meaning in a pattern.
    is_same = alike(one[kind], other[kind]) and (kind == "judge" or one[kind] == other[kind])
    return is_same and one.get("exit_code", 0) == other.get("exit_code", 0)


def _told(assertion: Assertion) -> str:
    """By what it tests, since its description may have stayed the same."""
    tested = without(assertion, "description")
    if "not" in tested:
        return f"not {_told(tested['not'])}"
    return quoted(tested["judge"]) if "judge" in tested else f"({in_words(tested)})"
