"""Directives and paths, as far as a walk needs them. The rest stays in their documents."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import ALWAYS, Condition, list_condition_keys
from syncd.core.definitions.constants import END
from syncd.core.definitions.state import State, format_literal, is_number
from syncd.core.formats.scalars import same

_TYPE_WORDS = {
    "boolean": "true or false",
    "number": "a number",
    "count": "a count (0, 1, ...)",
    "string": "text",
}


class ReportedKey(NamedTuple):
    """One key that the agent must report on success."""

    type: str | tuple[Value, ...]  # The name of a type, or the values to choose from.
    default: Value | None = None
    description: str | None = None

    def accepts(self, value: Value | None) -> bool:
        if isinstance(self.type, tuple):
            return any(same(value, choice) for choice in self.type)
        if self.type == "count":
            return _is_count(value)
        if self.type == "number":
            return is_number(value)
        if self.type == "boolean":
            return isinstance(value, bool)
        return isinstance(value, str)

    @property
    def wanted(self) -> str:
        """What the key accepts, in words."""
        if isinstance(self.type, tuple):
            return "one of " + ", ".join(map(format_literal, self.type))
        return _TYPE_WORDS[self.type]

    def describe(self) -> dict[str, Any]:
        """Return the key's type, default and description as JSON values."""
        fields: dict[str, Any] = {
            "type": list(self.type) if isinstance(self.type, tuple) else self.type
        }
        if self.default is not None:
            fields["default"] = self.default
        if self.description is not None:
            fields["description"] = self.description
        return fields


class Directive(NamedTuple):
    """What a directive requires of the state, and how it changes it."""

    name: str
    requires: Condition
    invalidates: tuple[str, ...]
    produces: State
    reports: Mapping[str, ReportedKey]
    confidence_threshold: float

    def describe_reports(self) -> dict[str, Any]:
        """Return what the agent must report on success, as replies show it."""
        return {key: report.describe() for key, report in self.reports.items()}


class Branch(NamedTuple):
    when: Condition
    next: str


class Step(NamedTuple):
    id: str
    directive: Directive
    required: bool
    branches: tuple[Branch, ...]
    onward: str  # `next_on_success`, else the following step, else the end.
    next_on_failure: str | None
    waits_for: Condition
    max_retries: int
    max_visits: int
    independent_of: tuple[str, ...] = ()
    agent: str | None = None  # Who does it under `syncd run`.


class Call(NamedTuple):
    """A step that calls a path. A walk passes through it, and rests only at the steps inside."""

    id: str
    path: str
    first: str  # The step or the call that the called path starts with.
    applies_when: Condition
    invariant: Condition
    escalate_to: str | None
    branches: tuple[Branch, ...]
    onward: str
    next_on_failure: str | None
    max_retries: int
    max_visits: int

    @property
    def end(self) -> str:
        """What a step inside jumps to, to complete the called path."""
        return f"{self.id}.{END}"

    @property
    def exits(self) -> tuple[Branch, ...]:
        """The ways on once the called path is complete. The first that holds is taken."""
        return (*self.branches, Branch(ALWAYS, self.onward))


class Path(NamedTuple):
    """A path with its calls expanded. A step or a call inside another call is named CALL.ID."""

    name: str
    applies_when: Condition
    invariant: Condition
    confidence: float
    escalate_to: str | None
    steps: Mapping[str, Step]
    calls: Mapping[str, Call]
    members: tuple[str, ...]  # The ids of the steps and calls that its own file lists.

    @property
    def start(self) -> str:
        """The id of the step or the call that comes first."""
        return self.members[0]

    @property
    def first(self) -> str:
        """The id of the step that a walk starts at."""
        return next(iter(self.steps))

    def find_first_step(self, target: str) -> str:
        """Return the step that a jump to a step or a call arrives at."""
        while target in self.calls:
            target = self.calls[target].first
        return target

    def find_call_around(self, inner: str) -> Call | None:
        """Return the innermost call that holds a step, a call or a CALL.end."""
        return self.calls.get(inner.rpartition(".")[0])

    def list_calls_around(self, inner: str) -> list[Call]:
        """List the calls that hold a step or a call, the outermost first."""
        call = self.find_call_around(inner)
        return [*self.list_calls_around(call.id), call] if call else []

    def find_member(self, inner: str) -> str:
        """Return the one of `members` that is `inner`, or holds it."""
        calls = self.list_calls_around(inner)
        return calls[0].id if calls else inner

    def find_escalate_to(self, step: str) -> str | None:
        """Return the `escalate_to` of the innermost path around a step that has one."""
        for call in reversed(self.list_calls_around(step)):
            if call.escalate_to:
                return call.escalate_to
        return self.escalate_to


def list_steps_keys(path: Path) -> set[str]:
    """Return the keys that steps set, but for those that the path waits for a person to set."""
    keys: set[str] = set()
    for step in path.steps.values():
        keys.update(step.directive.produces, step.directive.reports)
    for step in path.steps.values():
        keys.difference_update(list_condition_keys(step.waits_for))
    return keys


def _is_count(value: Value | None) -> bool:
    if not isinstance(value, int | float) or not is_number(value):
        return False
    return value >= 0 and value == int(value)
