"""What a person can decide about a walk or a contract, and reading what they sent."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Value
from syncd.chains.resolve import Decision
from syncd.core.definitions.conditions.model import (
    Condition,
    find_failing_clauses,
    iter_comparisons,
)
from syncd.core.definitions.paths.model import Path, ReportedKey
from syncd.core.definitions.state import State, format_literal
from syncd.core.definitions.typed_values import parse_scalar
from syncd.core.engine.transitions import find_barrier
from syncd.core.formats.scalars import read_plain
from syncd.storage.records.project_record import Walk
from syncd.web.request import PageRequest

PAST_TENSE = {"accept": "Approved", "reject": "Rejected", "retry": "Asked for another try at"}

_FIELD_PREFIX = "set."
_BOOLEANS = ("true", "false")


class Field(NamedTuple):
    """A key that a person may give a value."""

    key: str
    help: str
    choices: Sequence[str] = ()
    is_open: bool = True  # It takes other values than its `choices`.

    @property
    def name(self) -> str:
        return _FIELD_PREFIX + self.key


def list_report_fields(path: Path, walk: Walk) -> list[Field]:
    """List what approving the current step needs, and its agent has not handed in."""
    reports = path.steps[walk.current_step].directive.reports
    handed_in = walk.pending_report or {}
    return [_describe_report(key, each) for key, each in reports.items() if key not in handed_in]


def list_awaited_fields(path: Path, walk: Walk, state: State) -> list[Field]:
    """List the keys that hold up a waiting or blocked walk."""
    condition = _find_unmet_condition(path, walk, state)
    clauses = find_failing_clauses(condition, state) if condition else []
    literals: dict[str, list[Value]] = {}
    for clause in clauses:
        for comparison in iter_comparisons(clause):
            literals.setdefault(comparison.key, []).extend(comparison.literals)
    return [_describe_awaited(key, values) for key, values in literals.items()]


def read_decision(request: PageRequest) -> tuple[Decision, str]:
    decision = request.form.get("decision", "")
    reason = request.form.get("reason", "")
    if decision not in PAST_TENSE:
        raise UsageError(Code.USAGE, "No decision was chosen.", "Press Approve, Reject or Retry.")
    if not reason.strip():
        raise UsageError(Code.USAGE, "A decision needs a reason.", "Write one, and decide again.")
    return cast(Decision, decision), reason


def read_fields(form: Mapping[str, str]) -> dict[str, Value]:
    """Read the values that were filled in, as the command line reads KEY=VALUE."""
    return {
        name.removeprefix(_FIELD_PREFIX): parse_scalar(text)
        for name, text in form.items()
        if name.startswith(_FIELD_PREFIX) and text.strip()
    }


def word_notice(request: PageRequest, done: str) -> str:
    return " ".join([done, *request.checkout.warnings])


@contextmanager
def reword_refusals(subject: str) -> Iterator[None]:
    """Replace the remedies that name a command's flags with ones for the page."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code == Code.OUT_OF_ORDER:
            message = f"This {subject} has changed since the page was shown. Nothing was recorded."
            hint = "Look at where it stands now. Your decision may be there already."
            raise Refusal(refusal.code, message, hint) from None
        if refusal.code == Code.BAD_REPORT:
            raise refusal.with_hint("Fill in what the step reports, and approve again.") from None
        if refusal.code == Code.NOTHING_TO_RESOLVE:
            raise refusal.with_hint("Home lists what waits for a person.") from None
        raise


def _find_unmet_condition(path: Path, walk: Walk, state: State) -> Condition | None:
    place = walk.current_step
    for call in reversed(path.list_calls_around(place)):
        if place in walk.steps and walk.steps[place].visits:
            break
        place = call.id  # The walk has not got into this call yet.
    barrier = find_barrier(path, path.steps.get(place) or path.calls[place], state)
    return barrier.condition if barrier else None


def _describe_report(key: str, report: ReportedKey) -> Field:
    words = report.description or report.wanted
    if report.default is not None:
        words += f" (by default {format_literal(report.default)})"
    if isinstance(report.type, tuple):
        return Field(key, words, list(map(_spell, report.type)), is_open=False)
    if report.type == "boolean":
        return Field(key, words, _BOOLEANS, is_open=False)
    return Field(key, words)


def _describe_awaited(key: str, literals: list[Value]) -> Field:
    if literals and all(isinstance(literal, bool) for literal in literals):
        return Field(key, "", _BOOLEANS, is_open=False)
    return Field(key, "", list(dict.fromkeys(map(_spell, literals))))


def _spell(value: Value) -> str:
    """Write a value so that `read_fields` gives it back. Text such as `1` needs quotes."""
    if not isinstance(value, str):
        return format_literal(value)
    is_plain = read_plain(value) == value and parse_scalar(value) == value
    return value if is_plain else "'" + value.replace("'", "''") + "'"
