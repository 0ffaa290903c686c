"""What changed in a suite. Whatever asks less, or asks something else, weakens it."""

from collections.abc import Iterator

from syncd.base.wording import some
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.suites.assertions import (
    Assertion,
    describe_assertion,
    get_assertion_kind,
    hash_case,
    hash_question,
    is_critical,
    list_assertions,
)
from syncd.core.diff.agent_tests import is_as_strict
from syncd.core.diff.differences import (
    Difference,
    diff_fields,
    diff_list_fields,
    index_by_id,
    is_same_condition,
    is_same_value,
    quote,
)
from syncd.core.engine.scores.match_cases import Fingerprint, match_cases

_LIST_VERBS = {"directives": "tests", "inputs": "depends on", "run_on": "runs on"}
_DEFAULTS = {"max_calls": 200, "repeats": 1, "baseline": False}
_QUESTION_KEYS = ("prompt", "turns", "expected_output", "files", "state", "reports", "approvals")


def diff_suite(old: Document, new: Document) -> Iterator[Difference]:
    if "cases" in old and "cases" in new:
        yield from _diff_cases(index_by_id(old["cases"]), index_by_id(new["cases"]))
    yield from diff_list_fields(old, new, _LIST_VERBS)

    before = _read_settings(old)
    after = _read_settings(new)
    already_set = [key for key in ("subject", "judge") if before[key]]
    lowered = [key for key in ("repeats", "baseline", "deterministic") if after[key] < before[key]]
    if new.get("min_pass_rate", 0) < old.get("min_pass_rate", 0):
        lowered.append("min_pass_rate")
    yield from diff_fields(before, after, weakening=already_set + lowered)


def _read_settings(suite: Document) -> Document:
    """Return a suite's settings with their defaults, and its timeout apart from its subject."""
    subject = suite.get("subject", {})
    return {
        **_DEFAULTS,
        "deterministic": "path" in subject,
        "judge": None,
        **omit_keys(suite, "cases", "cases_file", *_LIST_VERBS),
        "subject": omit_keys(subject, "timeout"),
        "timeout": subject.get("timeout"),
    }


def _diff_cases(old: dict[str, Document], new: dict[str, Document]) -> Iterator[Difference]:
    new_names = match_cases(_fingerprint_cases(old), _fingerprint_cases(new))
    for name, case in old.items():
        if name not in new_names:
            yield Difference(f"case {name} is removed", weakens=True)
            continue
        new_name = new_names[name]
        if new_name != name:
            yield Difference(f"case {name} is now called {new_name}")
        yield from _diff_case(case, new[new_name], f"case {new_name}: ")

    kept = set(new_names.values())
    added = [name for name in new if name not in kept]
    if added:
        noun = "case" if len(added) == 1 else "cases"
        yield Difference(f"new {noun}: {some(added)}")


def _fingerprint_cases(cases: dict[str, Document]) -> dict[str, Fingerprint]:
    return {name: Fingerprint(hash_case(case), hash_question(case)) for name, case in cases.items()}


def _diff_case(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    if old == new:
        return
    apart_from = ("id", "assertions", "critical", "vars")  # A var shows where it is filled in.
    weakening = [*_QUESTION_KEYS]
    if "should_trigger" in old:
        weakening.append("should_trigger")
    yield from diff_fields(old, new, prefix, weakening=weakening, apart_from=apart_from)

    before = _list_written_assertions(old)
    after = _list_written_assertions(new)
    if after and not before:
        implied = list_assertions(old)
        if implied and not any(_is_among(assertion, after) for assertion in implied):
            text = "with assertions, its expected_output is no longer graded by itself"
            yield Difference(prefix + text, weakens=True)
    yield from _diff_assertions(before, after, prefix)
    yield from _diff_critical(old, new, prefix)


def _diff_critical(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    if new.get("critical"):
        # That covers each of its assertions, however they are marked.
        if not old.get("critical"):
            yield Difference(f"{prefix}it is now critical")
        return
    if old.get("critical"):
        yield Difference(f"{prefix}it is no longer critical", weakens=True)

    before = _list_written_assertions(old)
    after = _list_written_assertions(new)
    critical_before = list(filter(is_critical, before))
    critical_after = list(filter(is_critical, after))
    for assertion in critical_before:
        if _is_among(assertion, after) and not _is_among(assertion, critical_after):
            text = f"{prefix}the assertion {_describe(assertion)} is no longer critical"
            yield Difference(text, weakens=True)
    for assertion in critical_after:
        if not _is_among(assertion, critical_before):
            yield Difference(f"{prefix}the assertion {_describe(assertion)} is now critical")


def _list_written_assertions(case: Document) -> list[Assertion]:
    """Leave out an assertion that only stands in for expected_output, which is told as a field."""
    return list_assertions(case) if case.get("assertions") else []


def _diff_assertions(
    old: list[Assertion], new: list[Assertion], prefix: str
) -> Iterator[Difference]:
    dropped = [assertion for assertion in old if not _is_among(assertion, new)]
    added = [assertion for assertion in new if not _is_among(assertion, old)]
    for assertion in list(dropped):
        stricter = next((other for other in added if is_as_strict(other, assertion)), None)
        if stricter:
            dropped.remove(assertion)
            added.remove(stricter)
            # It takes the place of the old one, and so must be as critical.
            weakens = is_critical(assertion) and not is_critical(stricter)
            text = f"{prefix}the assertion {_describe(assertion)} is now {_describe(stricter)}"
            yield Difference(text, weakens=weakens)
    for assertion in dropped:
        subject = f"{prefix}the assertion {_describe(assertion)}"
        kind = get_assertion_kind(assertion)
        successor = next((other for other in added if get_assertion_kind(other) == kind), None)
        if successor:
            added.remove(successor)
            yield Difference(f"{subject} is now {_describe(successor)}", weakens=True)
        else:
            yield Difference(f"{subject} is removed", weakens=True)
    for assertion in added:
        yield Difference(f"{prefix}the assertion {_describe(assertion)} is new")


def _is_among(assertion: Assertion, others: list[Assertion]) -> bool:
    return any(_is_same_assertion(assertion, other) for other in others)


def _is_same_assertion(left: Assertion, right: Assertion) -> bool:
    kind = get_assertion_kind(left)
    if kind != get_assertion_kind(right):
        return False
    if kind == "not":
        return _is_same_assertion(left[kind], right[kind])
    if kind == "state":
        return is_same_condition(left[kind], right[kind])
    if left.get("exit_code", 0) != right.get("exit_code", 0):
        return False
    # White space is formatting in a sentence, and meaning in a pattern.
    if kind != "judge" and left[kind] != right[kind]:
        return False
    return is_same_value(left[kind], right[kind])


def _describe(assertion: Assertion) -> str:
    """Name an assertion by what it tests, since its description may have stayed the same."""
    test = omit_keys(assertion, "description")
    if "not" in test:
        return f"not {_describe(test['not'])}"
    if "judge" in test:
        return quote(test["judge"])
    return f"({describe_assertion(test)})"
