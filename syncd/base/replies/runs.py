"""What `syncd run` returns."""

from typing import Literal, TypedDict

from syncd.base.replies.core import Position

RunEnding = Literal[
    "completed",
    "waiting",
    "blocked",
    "escalated",
    "stopped",
    "denied",
    "unavailable",
    "refused",
    "conflict",
    "max-cost",
    "unknown-cost",
    "timeout",
]


class RunConversation(TypedDict):
    """One conversation of a run. `outcome` is None if its visit is still open."""

    step: str
    actor: str
    outcome: Literal["success", "failure", "skip", "waiting"] | None
    seconds: float
    cost: float | None
    cost_estimated: bool
    transcript: str


class RunSummary(TypedDict):
    """How one `syncd run` ended, and what to do now.

    `cost` is in dollars, and None if that of any conversation is unknown. `branches` have a chain's
    work.
    """

    ending: RunEnding
    why: str
    hint: str
    task: str | None
    cost: float | None
    conversations: list[RunConversation]
    branches: list[str]


class RunPosition(Position):
    """Where a walk or a chain stands after a run."""

    run: RunSummary
