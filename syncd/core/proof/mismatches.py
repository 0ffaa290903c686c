"""Finds a comparison with a value that the steps never give its key: a slip of type or of spelling."""

from collections.abc import Iterable, Iterator

from syncd.base.replies.core import Value
from syncd.base.wording import nearest, some
from syncd.core.definitions.conditions.model import ORDERINGS, Comparison, Condition, comparisons
from syncd.core.definitions.paths.model import Directive, Path, ReportedKey, Step
from syncd.core.definitions.state import is_number, literal, same
from syncd.core.formats.scalars import read_plain

# YAML 1.1 read all of these as booleans, so people still write them.
_BOOLEANS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
    ("false", "no", "off"), False
)


def gives(step: Step, key: str) -> bool:
    return key in step.directive.produces or key in step.directive.reports


def mismatch(path: Path, conditions: Iterable[Condition], last: Step) -> str | None:
    """`last` ran just before the conditions are read, so a key that it sets has no other source."""
    for test in (test for condition in conditions for test in comparisons(condition)):
        givers = [step for step in path.steps.values() if gives(step, test.key)]
        sources = [last] if gives(last, test.key) else givers
        for value in test.literals:
            if not any(_can_give(step.directive, test, value) for step in sources):
                is_known = any(_can_give(step.directive, test, value) for step in givers)
                if slip := next(
                    (slip for step in sources for slip in _slips(step, test, value, is_known)), None
                ):
                    return slip
    return None


def _can_give(directive: Directive, test: Comparison, value: Value) -> bool:
    report = directive.reports.get(test.key)
    if report and not isinstance(report.type, tuple):
        return report.accepts(0 if test.operator in ORDERINGS else value)
    values = report.type if report else (directive.produces[test.key],)
    return any(is_number(one) if test.operator in ORDERINGS else same(one, value) for one in values)


def _slips(step: Step, test: Comparison, value: Value, is_known: bool) -> Iterator[str]:
    key, meant = test.key, _unquoted(value)
    if report := step.directive.reports.get(key):
        fact = f"{step.id} reports {key} as {_kind(report)}"
        if test.operator in ORDERINGS:
            yield f"{fact}, but {test.operator} takes a number; change its type in reports_state"
        elif meant is not None and report.accepts(meant):
            yield f"{fact}, but {literal(value)} is text; write {literal(meant)}, with no quotes"
        elif not is_known:
            guess = _guess(report, value)
            yield f"{fact}, never {literal(value)}; " + (
                f"did you mean {guess}?" if guess else "change one of the two"
            )
        return
    produced = step.directive.produces[key]
    if (plain := _unquoted(produced)) is not None and (
        test.operator in ORDERINGS or same(plain, value)
    ):
        yield f"{step.id} sets {key} to the text {literal(produced)}; write {literal(plain)} in its produces_state"
    elif same(meant, produced):
        fact = f"{step.id} sets {key} to {literal(produced)}"
        yield f"{fact}, but {literal(value)} is text; write {literal(produced)}, with no quotes"


def _unquoted(value: Value) -> Value | None:
    """The boolean or number that a text looks like."""
    if not isinstance(value, str):
        return None
    plain = read_plain(value)
    return plain if is_number(plain) else _BOOLEANS.get(value.lower())


def _kind(report: ReportedKey) -> str:
    return (
        "one of " + some(list(map(literal, report.type)))
        if isinstance(report.type, tuple)
        else report.wanted
    )


def _guess(report: ReportedKey, value: Value) -> str | None:
    choices = report.type if isinstance(report.type, tuple) else ()
    texts = {choice.lower(): choice for choice in choices if isinstance(choice, str)}
    if isinstance(value, str):
        match = nearest(value, texts)
        return None if match is None else literal(texts[match])
    return next((literal(text) for text in texts.values() if same(_unquoted(text), value)), None)
