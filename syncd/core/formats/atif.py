"""A conversation in the Agent Trajectory Interchange Format (ATIF), version 1.8.

The format has no room for unknown keys, so what syncd adds lies under `extra`.
"""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

VERSION = "ATIF-v1.8"
MOST_TOKENS = 10**15
MOST_DOLLARS = 10**9

Json = dict[str, Any]
Tokens = Annotated[int, Meta(ge=0, le=MOST_TOKENS)]
Dollars = Annotated[float, Meta(ge=0, le=MOST_DOLLARS)]


class ToolKind(StrEnum):
    """What a tool does, whatever its client calls it."""

    SHELL = "shell"
    READ = "read"
    EDIT = "edit"
    SEARCH = "search"
    SKILL = "skill"
    MCP = "mcp"


class _Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An object of the format. A subclass repeats `frozen=True`, which is not passed down."""


class ContentPart(_Part, frozen=True):
    type: Literal["text", "image", "audio"]
    text: str | None = None
    source: Json | None = None


Content = str | list[ContentPart]


class AgentInfo(_Part, frozen=True):
    name: str
    version: str
    model_name: str | None = None
    tool_definitions: list[Json] | None = None
    extra: Json | None = None


class ToolCall(_Part, frozen=True):
    tool_call_id: str
    function_name: str
    arguments: Json
    extra: Json | None = None

    @property
    def kind(self) -> str | None:
        """One of `ToolKind`, or None for a tool that is none of those."""
        return _read_text(self.extra, "kind")

    @property
    def skill(self) -> str | None:
        """The name of the skill that this call loads."""
        return _read_text(self.extra, "skill")

    @property
    def files(self) -> list[str]:
        """The files that a patch changes. Other tools have theirs among the arguments."""
        files = (self.extra or {}).get("files")
        return list(map(str, files)) if isinstance(files, list) else []


class ToolResult(_Part, frozen=True):
    source_call_id: str | None = None
    content: Content | None = None
    subagent_trajectory_ref: list[Json] | None = None
    extra: Json | None = None

    @property
    def is_error(self) -> bool:
        return bool((self.extra or {}).get("is_error"))


class Observation(_Part, frozen=True):
    results: list[ToolResult]


class Metrics(_Part, frozen=True):
    prompt_tokens: Tokens | None = None  # With the cached ones.
    completion_tokens: Tokens | None = None
    cached_tokens: Tokens | None = None
    cost_usd: Dollars | None = None
    prompt_token_ids: list[int] | None = None
    completion_token_ids: list[int] | None = None
    logprobs: list[float] | None = None
    extra: Json | None = None


class FinalMetrics(_Part, frozen=True, omit_defaults=False):
    """The totals. One that is not known is written as null."""

    total_prompt_tokens: Tokens | None = None
    total_completion_tokens: Tokens | None = None
    total_cached_tokens: Tokens | None = None
    total_cost_usd: Dollars | None = None
    total_steps: int | None = None
    extra: Json | None = None

    @property
    def is_cost_estimated(self) -> bool:
        return bool((self.extra or {}).get("cost_is_estimate"))


class Step(_Part, frozen=True):
    """A message to the agent, or one of its replies with the calls that it made."""

    step_id: int
    source: Literal["system", "user", "agent"]
    message: Content
    timestamp: str | None = None
    model_name: str | None = None
    reasoning_effort: str | float | None = None
    reasoning_content: str | None = None
    tool_calls: list[ToolCall] | None = None
    observation: Observation | None = None
    metrics: Metrics | None = None
    llm_call_count: int | None = None
    is_copied_context: bool | None = None
    extra: Json | None = None

    def __post_init__(self) -> None:
        if self.timestamp is not None:
            datetime.fromisoformat(self.timestamp)
        for key in _AGENT_KEYS:
            if self.source != "agent" and getattr(self, key) is not None:
                raise ValueError(f"only a step of the agent can have `{key}`")
        known_ids = {None, *(call.tool_call_id for call in self.tool_calls or ())}
        for result in self.results:
            if result.source_call_id not in known_ids:
                raise ValueError(f"this step has no call `{result.source_call_id}`")

    @property
    def results(self) -> list[ToolResult]:
        return self.observation.results if self.observation else []


_AGENT_KEYS = ("model_name", "reasoning_effort", "reasoning_content", "tool_calls", "metrics")


class Trajectory(_Part, frozen=True, kw_only=True):
    schema_version: str | None = None
    session_id: str | None = None
    trajectory_id: str | None = None
    agent: AgentInfo
    steps: Annotated[list[Step], Meta(min_length=1)]
    notes: str | None = None
    final_metrics: FinalMetrics | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[Trajectory] | None" = None
    extra: Json | None = None

    def __post_init__(self) -> None:
        for number, step in enumerate(self.steps, start=1):
            if step.step_id != number:
                raise ValueError(f"step {number} has the step_id {step.step_id}")

    @property
    def totals(self) -> FinalMetrics:
        return self.final_metrics or FinalMetrics()

    @property
    def has_known_calls(self) -> bool:
        """False for a command that wrote no trajectory, which may have called anything."""
        return (self.extra or {}).get("calls_known") is not False

    @property
    def last_words(self) -> str:
        messages = [to_text(step.message) for step in self.steps if step.source == "agent"]
        return next(filter(None, reversed(messages)), "")

    def list_calls(self) -> Iterator[ToolCall]:
        for step in self.steps:
            yield from step.tool_calls or ()

    def to_json(self) -> Json:
        document: Json = msgspec.to_builtins(self)
        return document


def decode_trajectory(document: object) -> Trajectory:
    """Return the trajectory in a JSON value. Raises ValueError, which says what is wrong."""
    try:
        return msgspec.convert(document, Trajectory)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from None


def to_text(content: Content | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join(part.text or f"[{part.type}]" for part in content)


def _read_text(extra: Json | None, key: str) -> str | None:
    value = (extra or {}).get(key)
    return value if isinstance(value, str) else None
