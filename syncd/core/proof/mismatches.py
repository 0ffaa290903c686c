"""Finds a comparison with a value that no step gives its key: a mistake of type or of spelling."""

from collections.abc import Iterable

from syncd.base.replies.core import Value
from syncd.base.wording import nearest, some
from syncd.core.definitions.conditions.model import (
    ORDERINGS,
    Comparison,
    Condition,
    iter_comparisons,
)
from syncd.core.definitions.paths.model import Path, ReportedKey, Step
from syncd.core.definitions.state import format_literal, is_number
from syncd.core.formats.scalars import read_plain, same

# YAML 1.1 read all of these as booleans, so people still write them.
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def sets_key(step: Step, key: str) -> bool:
    return key in step.directive.produces or key in step.directive.reports


def find_mismatch(path: Path, conditions: Iterable[Condition], last: Step) -> str | None:
    """Describe the first mismatch in `conditions`, which are read just after the step `last`."""
    for condition in conditions:
        for test in iter_comparisons(condition):
            for value in test.literals:
                mismatch = _check_literal(path, test, value, last)
                if mismatch:
                    return mismatch
    return None


def _check_literal(path: Path, test: Comparison, value: Value, last: Step) -> str | None:
    setters = [step for step in path.steps.values() if sets_key(step, test.key)]
    # A key that the last step sets has no other source.
    sources = [last] if sets_key(last, test.key) else setters
    if any(_can_set(step, test, value) for step in sources):
        return None
    is_set_elsewhere = any(_can_set(step, test, value) for step in setters)
    for step in sources:
        if test.key in step.directive.reports:
            mismatch = _explain_report(step, test, value, is_set_elsewhere=is_set_elsewhere)
        else:
            mismatch = _explain_product(step, test, value)
        if mismatch:
            return mismatch
    return None


def _can_set(step: Step, test: Comparison, value: Value) -> bool:
    """Whether `step` can give the key this value or, for an ordering, any number."""
    is_ordering = test.operator in ORDERINGS
    report = step.directive.reports.get(test.key)
    if report is None:
        choices: tuple[Value, ...] = (step.directive.produces[test.key],)
    elif isinstance(report.type, tuple):
        choices = report.type
    else:
        return report.accepts(0 if is_ordering else value)
    if is_ordering:
        return any(is_number(choice) for choice in choices)
    return any(same(choice, value) for choice in choices)


def _explain_report(
    step: Step, test: Comparison, value: Value, *, is_set_elsewhere: bool
) -> str | None:
    report = step.directive.reports[test.key]
    fact = f"{step.id} reports {test.key} as {_describe_type(report)}"
    if test.operator in ORDERINGS:
        return f"{fact}, but {test.operator} takes a number; change its type in reports_state"
    meant = _unquote(value)
    if meant is not None and report.accepts(meant):
        return _advise_unquoting(fact, value, meant)
    if is_set_elsewhere:
        return None
    guess = _guess_choice(report, value)
    advice = "change one of the two" if guess is None else f"did you mean {format_literal(guess)}?"
    return f"{fact}, never {format_literal(value)}; {advice}"


def _explain_product(step: Step, test: Comparison, value: Value) -> str | None:
    produced = step.directive.produces[test.key]
    meant = _unquote(produced)
    if meant is not None and (test.operator in ORDERINGS or same(meant, value)):
        fact = f"{step.id} sets {test.key} to the text {format_literal(produced)}"
        return f"{fact}; write {format_literal(meant)} in its produces_state"
    if same(_unquote(value), produced):
        fact = f"{step.id} sets {test.key} to {format_literal(produced)}"
        return _advise_unquoting(fact, value, produced)
    return None


def _unquote(value: Value) -> Value | None:
    """Return the boolean or the number that a text looks like, if any."""
    if not isinstance(value, str):
        return None
    plain = read_plain(value)
    return plain if is_number(plain) else _BOOLEANS.get(value.lower())


def _describe_type(report: ReportedKey) -> str:
    if isinstance(report.type, tuple):
        return "one of " + some([format_literal(choice) for choice in report.type])
    return report.wanted


def _guess_choice(report: ReportedKey, value: Value) -> str | None:
    """Return the text among a report's choices that `value` was probably meant to be."""
    if not isinstance(report.type, tuple):
        return None
    texts = {choice.lower(): choice for choice in report.type if isinstance(choice, str)}
    if isinstance(value, str):
        match = nearest(value, texts)
        return None if match is None else texts[match]
    return next((text for text in texts.values() if same(_unquote(text), value)), None)


def _advise_unquoting(fact: str, written: Value, meant: Value) -> str:
    mistake = f"{format_literal(written)} is text"
    return f"{fact}, but {mistake}; write {format_literal(meant)}, with no quotes"
