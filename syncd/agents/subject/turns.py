"""Gives an agent the messages of a case, one after the other, as one conversation."""

from collections.abc import Sequence

from msgspec.structs import replace

from syncd.agents.headless.conversation import Conversation, Ending, Request
from syncd.agents.headless.run import run_conversation
from syncd.agents.headless.spec import AgentSpec
from syncd.effects.runtime import EffectError, Runtime
from syncd.evals.subjects.conversation import add_totals


def run_turns(
    runtime: Runtime, agent: AgentSpec, request: Request, turns: Sequence[str]
) -> Conversation:
    """Send the request's prompt, and then each of `turns`, for as long as the agent finishes."""
    whole = run_conversation(runtime, agent, request)
    for message in turns:
        if whole.ending != Ending.FINISHED:
            break
        session = whole.trajectory.session_id
        if not session:
            raise EffectError(f"{agent.name} named no session, so it cannot be given `turns`")
        resumed = request._replace(prompt=message, resumes=session)
        whole = _join(whole, run_conversation(runtime, agent, resumed))
    return whole


def _join(earlier: Conversation, later: Conversation) -> Conversation:
    first = earlier.trajectory
    second = later.trajectory
    steps = [
        replace(step, step_id=number)
        for number, step in enumerate([*first.steps, *second.steps], start=1)
    ]
    duration_ms = earlier.duration_ms + later.duration_ms
    extra = {**(first.extra or {}), **(second.extra or {}), "duration_ms": duration_ms}
    if earlier.denials and later.denials:
        extra["denials"] = [*(first.extra or {})["denials"], *extra["denials"]]
    totals = replace(
        add_totals([first.totals, second.totals]),
        total_steps=len(steps),
        extra={**(first.totals.extra or {}), **(second.totals.extra or {})} or None,
    )
    return later._replace(
        denials=earlier.denials + later.denials,
        trajectory=replace(first, steps=steps, final_metrics=totals, extra=extra),
        duration_ms=duration_ms,
    )
