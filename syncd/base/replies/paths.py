"""What the toolkit returns.

Keys are named as the SQL columns are, and hold values where those hold JSON text.
"""

from collections.abc import Mapping
from typing import Any, TypedDict

from syncd.base.replies.core import Status, Value

Condition = bool | str | Mapping[str, Any]


class Branch(TypedDict):
    when: Condition
    next: str


class PathRow(TypedDict):
    id: str
    name: str
    description: str | None
    entry_directive: str
    exit_directive: str
    path_type: str
    applies_when: Condition | None
    invariant: Condition | None
    confidence: float
    escalate_to: str | None
    file: str


class StepRow(TypedDict):
    id: str  # PATH/STEP
    path_id: str
    step_id: str
    step_order: int
    directive_name: str
    required: bool
    allows_branch: bool
    branch_condition: list[Branch] | None
    next_on_success: str | None
    next_on_failure: str | None
    waits_for: Condition | None
    max_retries: int
    max_visits: int


class PathSummary(PathRow):
    steps: list[StepRow]


class NextStep(StepRow):
    """A step, and how a walk stands on arriving there. Only an `active` one can be done at once."""

    status: Status
    why: str
    unmet: list[str]


class ProjectStep(StepRow):
    """A step, and what a project's latest walk has made of it."""

    status: str
    visits: int
    failures: int


class StateContract(TypedDict):
    directive_name: str
    requires_state: Condition | None
    produces_state: dict[str, Value]
    invalidates_state: list[str]
    reports_state: dict[str, Any]
