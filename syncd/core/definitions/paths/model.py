"""Directives and paths, as far as navigation needs them. The rest of a definition stays in its document."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import Condition
from syncd.core.definitions.state import State, is_number, literal, same

Document = dict[str, Any]

END = "end"
KINDS = ("directive", "path", "helper", "suite")
SECTIONS = (
    "requirements",
    "acceptance_criteria",
    "constraints",
    "external_dependencies",
)  # of a specification
CONTEXTS = (
    "validation",
    "execution",
    "error_handler",
)  # of a trigger's helpers, in the order in which they run
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
POLL_SECONDS = 60

_TYPE_WORDS = {
    "boolean": "true or false",
    "number": "a number",
    "count": "a count (0, 1, ...)",
    "string": "text",
}


@dataclass(frozen=True)
class ReportedKey:
    """One key that the agent must report on success."""

    type: str | tuple[Value, ...]
    default: Value | None = None
    description: str | None = None

    def accepts(self, value: Value | None) -> bool:
        if isinstance(self.type, tuple):
            return any(same(value, choice) for choice in self.type)
        if self.type == "count":
            return (
                isinstance(value, int | float)
                and is_number(value)
                and value >= 0
                and value == int(value)
            )
        if self.type == "number":
            return is_number(value)
        return isinstance(value, bool if self.type == "boolean" else str)

    @property
    def wanted(self) -> str:
        if isinstance(self.type, tuple):
            return "one of " + ", ".join(map(literal, self.type))
        return _TYPE_WORDS[self.type]

    def describe(self) -> dict[str, Any]:
        """Return the key's type, default and description as JSON values."""
        described: dict[str, Any] = {
            "type": list(self.type) if isinstance(self.type, tuple) else self.type
        }
        if self.default is not None:
            described["default"] = self.default
        if self.description is not None:
            described["description"] = self.description
        return described


@dataclass(frozen=True)
class Directive:
    name: str
    requires: Condition
    invalidates: tuple[str, ...]
    produces: State
    reports: Mapping[str, ReportedKey]
    confidence_threshold: float

    def describe_reports(self) -> dict[str, Any]:
        """Return what the agent must report on success, as replies show it."""
        return {key: report.describe() for key, report in self.reports.items()}


@dataclass(frozen=True)
class Branch:
    when: Condition
    next: str


@dataclass(frozen=True)
class Step:
    id: str
    directive: Directive
    required: bool
    branches: tuple[Branch, ...]
    onward: str  # next_on_success, else the following step, else the end
    next_on_failure: str | None
    waits_for: Condition
    max_retries: int
    max_visits: int


@dataclass(frozen=True)
class Path:
    name: str
    applies_when: Condition
    invariant: Condition
    confidence: float
    escalate_to: str | None
    steps: Mapping[str, Step]

    @property
    def first(self) -> str:
        return next(iter(self.steps))


def without(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}
