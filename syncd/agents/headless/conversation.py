"""What goes into one conversation of an agent, and what comes out."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec.structs import replace

from syncd.core.formats.atif import ToolCall, Trajectory


class ConversationEvent(NamedTuple):
    """Something that has just happened in a conversation. All of it is masked."""

    kind: Literal["text", "call", "result", "cost"]
    summary: str  # One line.
    call: ToolCall | None = None
    cost: float | None = None  # Of the whole conversation so far.


class Request(NamedTuple):
    prompt: str
    folder: str  # The worktree that the agent works in.
    root: str  # Where the files lie that were approved with the agent.
    variables: Mapping[str, str] = {}  # For the client, its hooks, its shell and syncd's server.
    seconds: float | None = None  # None leaves it to the agent's `timeout`.
    max_cost: float | None = None  # In US dollars. It cannot end a conversation of unknown cost.
    on_event: Callable[[ConversationEvent], None] | None = None
    # `syncd run` leaves the rest as they are. They are for measuring an agent outside any walk.
    stops_at_denial: bool = True
    has_server: bool = True  # Whether a client gets syncd's MCP server.
    # A folder to be its home, without the user's own additions. It may then load any skill.
    clean_home: str | None = None
    resumes: str | None = None  # The session that the prompt goes on with, in the same home.
    is_enough: Callable[[ToolCall], bool] | None = None  # Whether to cancel it at this call.


class Ending(StrEnum):
    FINISHED = "finished"  # The agent ended its turn. That says nothing about its work.
    FAILED = "failed"  # It crashed, or its output was cut off or made no sense.
    UNAVAILABLE = "unavailable"  # It is not installed or logged in, or its model's API failed.
    DENIED = "denied"  # Its client denied it a permission.
    TIMED_OUT = "timed_out"
    OVER_BUDGET = "over_budget"
    CANCELLED = "cancelled"


class Denial(NamedTuple):
    """A permission that a client denied, for want of anyone to ask."""

    tool: str
    detail: str  # What the tool was to do, in one line.
    args: tuple[str, ...]  # What to add to the agent's `args`. Empty if none would help.


class Conclusion(NamedTuple):
    """How a conversation ended. Unless it finished, also why, and what to do about it."""

    ending: Ending
    problem: str = ""
    hint: str = ""


class Conversation(NamedTuple):
    """A conversation that is over. All of it is masked."""

    ending: Ending
    problem: str
    hint: str
    denials: tuple[Denial, ...]
    trajectory: Trajectory
    output: str  # The agent's last words.
    duration_ms: int

    @property
    def cost(self) -> float | None:
        """In US dollars. None if it is not known."""
        return self.trajectory.totals.total_cost_usd

    @property
    def is_cost_estimated(self) -> bool:
        return self.trajectory.totals.is_cost_estimated


def add_facts(trajectory: Trajectory, facts: Mapping[str, object]) -> Trajectory:
    """Return a trajectory that has these under its `extra` too."""
    return replace(trajectory, extra={**(trajectory.extra or {}), **facts})
