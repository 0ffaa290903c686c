"""Words an agent's conversation for a reader."""

import json
from collections.abc import Iterator

from syncd.base.wording import counted, one_line, some
from syncd.core.formats.atif import Step, ToolCall, Trajectory, to_text
from syncd.core.render.usage import format_dollars

# The arguments that say most about a call, as the clients name them.
_TELLING_KEYS = (
    "command",
    "cmd",
    "file_path",
    "filePath",
    "pattern",
    "path",
    "query",
    "url",
    "skill",
    "step",
    "name",
    "input",
)


def summarize_call(call: ToolCall) -> str:
    """Return a call in one line, such as `Bash make test`."""
    return one_line(f"{call.function_name} {describe_arguments(call)}")


def describe_arguments(call: ToolCall) -> str:
    if call.files:
        return some(call.files, 3)
    for key in _TELLING_KEYS:
        value = call.arguments.get(key)
        if isinstance(value, str):
            return value
    return json.dumps(call.arguments, ensure_ascii=False) if call.arguments else ""


def render_trajectory(trajectory: Trajectory) -> Iterator[str]:
    """Yield the lines of a whole conversation."""
    yield summarize_trajectory(trajectory)
    for step in trajectory.steps:
        yield ""
        yield from _render_step(step)


def summarize_trajectory(trajectory: Trajectory) -> str:
    """Return in one line who spoke, how it ended, and what it used."""
    extra = trajectory.extra or {}
    agent = trajectory.agent
    facts = [f"{agent.name} {agent.version}".removesuffix(" unknown")]
    if agent.model_name:
        facts.append(f"model {agent.model_name}")
    if "ending" in extra:
        facts.append(str(extra["ending"]).replace("_", " "))
    if trajectory.has_known_calls:
        facts.append(counted(len(list(trajectory.list_calls())), "tool call"))
    totals = trajectory.totals
    if totals.total_prompt_tokens is not None:
        tokens = totals.total_prompt_tokens + (totals.total_completion_tokens or 0)
        facts.append(counted(tokens, "token"))
    facts.append(format_cost(totals.total_cost_usd, is_estimate=totals.is_cost_estimated))

    summary = ", ".join(facts)
    if "actor" in extra:
        summary = f"{extra['actor']}: {summary}"
    if extra.get("problem"):
        summary += f" ({extra['problem']})"
    return summary


def format_cost(dollars: float | None, *, is_estimate: bool = False) -> str:
    if dollars is None:
        return "cost unknown"
    amount = format_dollars(dollars)
    return f"about {amount}" if is_estimate else amount


def _render_step(step: Step) -> Iterator[str]:
    yield f"{step.step_id}. {step.source}"
    yield from _indent(to_text(step.message), "   ")
    for call in step.tool_calls or ():
        yield f"   > {call.function_name} {json.dumps(call.arguments, ensure_ascii=False)}"
        yield from _render_results(step, call.tool_call_id)
    yield from _render_results(step, None)


def _render_results(step: Step, call_id: str | None) -> Iterator[str]:
    for result in step.results:
        if result.source_call_id == call_id:
            yield from _indent(to_text(result.content), "     ! " if result.is_error else "     | ")


def _indent(text: str, lead: str) -> Iterator[str]:
    for line in text.strip().splitlines():
        yield (lead + line).rstrip()
