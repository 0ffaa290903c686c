"""What the operations on user directives return."""

from typing import Any, Literal, TypedDict

DirectiveStatus = Literal[
    "proposed", "pending", "active", "in-progress", "completed", "failed", "paused"
]


class Automation(TypedDict):
    """A user directive in this clone.

    `missing` is what would keep it from firing, each with its remedy.
    """

    name: str
    description: str
    status: DirectiveStatus
    trigger: dict[str, Any] | None
    branch: str | None
    next_firing: str | None
    last_firing: str | None
    why: str | None
    missing: list[str]


class FiringStep(TypedDict):
    """One step of a firing.

    `action` is the request or the command, and None for an agent's step. A dry run fills its values
    in.
    """

    step: str
    step_order: int
    helper: str | None
    context: str
    required: bool
    action: str | None
    status: str


class Firing(TypedDict):
    """One run of a directive that has a trigger.

    `project` holds its walk. It is `queued` for the daemon, or only `planned` by a dry run.
    """

    directive: str
    project: str | None
    status: Literal["planned", "queued", "in-progress", "completed", "failed"]
    why: str
    steps: list[FiringStep]
    missing: list[str]
