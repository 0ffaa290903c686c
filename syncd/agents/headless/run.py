"""Runs one conversation of an agent."""

import shutil
import time

from syncd.agents.headless.adapters import create_adapter
from syncd.agents.headless.adapters.adapter import Adapter, Context
from syncd.agents.headless.cleaning import Cleaner
from syncd.agents.headless.conversation import Conclusion, Conversation, Ending, Request, add_facts
from syncd.agents.headless.recording import Recording
from syncd.agents.headless.spec import AgentSpec
from syncd.agents.headless.watch import Watch
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.effects.commands import start_program
from syncd.effects.leftovers import scratch_folder
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.effects.trust import Client


def require_ready(runtime: Runtime, agent: AgentSpec) -> None:
    """Refuse an agent that is not approved or not installed, before anything is spent."""
    _require_approval(runtime, agent)
    missing = _explain_missing(agent)
    if missing:
        raise Refusal(Code.NO_AGENT, missing.problem, missing.hint)


def run_conversation(runtime: Runtime, agent: AgentSpec, request: Request) -> Conversation:
    """Run a conversation to its end. Whatever goes wrong in it is its ending, and no exception.

    Thread-safe. Raises Refusal if the agent is not approved.
    """
    _require_approval(runtime, agent)
    recording = Recording(Cleaner(runtime.mask.with_environment()), request.on_event)
    started = time.monotonic()
    with scratch_folder() as scratch:
        context = Context(agent, request, recording, scratch)
        adapter = create_adapter(context)
        conclusion = _explain_missing(agent) or _run_program(runtime, context, adapter)
    duration_ms = round((time.monotonic() - started) * 1000)
    return _build_conversation(context, adapter, conclusion, duration_ms)


def _require_approval(runtime: Runtime, agent: AgentSpec) -> None:
    if agent.grant:
        runtime.trust.require(agent.grant)


def _explain_missing(agent: AgentSpec) -> Conclusion | None:
    program = agent.program
    name = program.name if isinstance(program, Client) else program.arguments[0]
    if "/" in name or "$" in name or shutil.which(name):  # A file is found where it runs.
        return None
    problem = f"the agent {agent.name} needs `{name}`, which is not on PATH"
    return Conclusion(Ending.UNAVAILABLE, problem, "install it, or choose another agent")


def _run_program(runtime: Runtime, context: Context, adapter: Adapter) -> Conclusion:
    stopped = Conclusion(Ending.CANCELLED, f"{context.agent.name} was stopped")
    if runtime.cancelled.is_set():
        return stopped
    try:
        with start_program(adapter.prepare()) as running:
            return Watch(context, adapter, running, runtime.cancelled).follow()
    except EffectError as error:
        return Conclusion(Ending.UNAVAILABLE, error.message, str(error.hint))
    except Cancelled:
        return stopped


def _build_conversation(
    context: Context, adapter: Adapter, conclusion: Conclusion, duration_ms: int
) -> Conversation:
    recording = context.recording
    problem = recording.cleaner.clean_text(conclusion.problem)
    trajectory = adapter.build_trajectory()
    facts: dict[str, object] = {"ending": conclusion.ending.value, "duration_ms": duration_ms}
    if problem:
        facts["problem"] = problem
    if recording.denials:
        facts["denials"] = [
            {"tool": denial.tool, "detail": denial.detail, "args": list(denial.args)}
            for denial in recording.denials
        ]
    return Conversation(
        ending=conclusion.ending,
        problem=problem,
        hint=recording.cleaner.clean_text(conclusion.hint),
        denials=tuple(recording.denials),
        trajectory=add_facts(trajectory, facts),
        output=recording.last_words or trajectory.last_words,
        duration_ms=duration_ms,
    )
