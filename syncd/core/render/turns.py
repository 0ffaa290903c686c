"""An agent's conversation as the turns that a page shows: messages, and calls with results."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.wording import one_line
from syncd.core.formats.atif import Step, ToolResult, Trajectory, to_text
from syncd.core.render.trajectories import describe_arguments, summarize_trajectory

_MOST_SUMMARIZED = 1_000


class Turn(NamedTuple):
    """A message, or a tool call with its result."""

    number: int  # From 1.
    speaker: str  # For a call, the tool.
    text: str  # For a call, its arguments.
    summary: str | None = None  # Only a call has these three.
    result: str = ""
    is_error: bool = False


class Conversation(NamedTuple):
    actor: str
    summary: str
    turns: list[Turn]
    has_known_calls: bool

    @property
    def calls(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.summary is not None]


def build_conversation(trajectory: Trajectory) -> Conversation:
    actor = str((trajectory.extra or {}).get("actor", ""))
    return Conversation(
        actor=actor or trajectory.agent.name,
        summary=summarize_trajectory(trajectory).removeprefix(f"{actor}: "),
        turns=list_turns(trajectory),
        has_known_calls=trajectory.has_known_calls,
    )


def list_turns(trajectory: Trajectory) -> list[Turn]:
    turns = [turn for step in trajectory.steps for turn in _split_step(step)]
    return [turn._replace(number=number) for number, turn in enumerate(turns, 1)]


def _split_step(step: Step) -> Iterator[Turn]:
    results: dict[str | None, list[ToolResult]] = {}
    for result in step.results:
        results.setdefault(result.source_call_id, []).append(result)
    if step.reasoning_content:
        yield Turn(0, "thinking", step.reasoning_content.strip())
    message = to_text(step.message).strip()
    if message:
        yield Turn(0, step.source, message)
    for call in step.tool_calls or ():
        answers = results.get(call.tool_call_id, [])
        yield Turn(
            0,
            call.function_name,
            text="\n".join(_word_argument(*pair) for pair in call.arguments.items()),
            summary=one_line(describe_arguments(call)[:_MOST_SUMMARIZED]),
            result="\n".join(to_text(answer.content) for answer in answers),
            is_error=any(answer.is_error for answer in answers),
        )
    for result in results.get(None, ()):
        yield Turn(0, "result", to_text(result.content))


def _word_argument(name: str, value: object) -> str:
    """Write text with its own line breaks, since an argument is often a whole file."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"{name}:\n{text}" if "\n" in text else f"{name}: {text}"
