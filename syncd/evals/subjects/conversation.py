"""A case with `turns`, for a subject that keeps no conversation of its own."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from syncd.core.definitions.documents import omit_keys
from syncd.core.definitions.suites.turns import list_messages
from syncd.core.engine.scores.usage import sum_if_known
from syncd.core.formats import atif
from syncd.effects.messages import Message, format_messages
from syncd.evals.subjects.protocol import Request
from syncd.storage.records.transcripts import Transcript


def hold_conversation(request: Request, answer: Callable[[Request], Transcript]) -> Transcript:
    """Call `answer` for each message, with the conversation so far as its prompt."""
    case = request.case
    if not case.document.get("turns"):
        return answer(request)
    questions = list_messages(case.document)
    history: list[Message] = []
    replies = []
    for question in questions:
        history.append(Message("user", question))
        document = omit_keys(case.document, "turns") | {"prompt": format_messages(history)}
        reply = answer(request._replace(case=case._replace(document=document)))
        history.append(Message("assistant", reply.output))
        replies.append(reply)

    # The turns share a folder, so the last one's files are those of them all.
    whole = replies[-1].replace(
        prompt=questions[0], trajectory=_join_trajectories(questions, replies).to_json()
    )
    for key in ("duration_ms", "input_tokens", "output_tokens", "tokens"):
        total = sum_if_known([getattr(reply, key) for reply in replies])
        if total is not None:
            whole = whole.replace(**{key: total})
    return whole


def add_totals(totals: Sequence[atif.FinalMetrics]) -> atif.FinalMetrics:
    """Add up the tokens and the cost of a conversation's turns."""
    return atif.FinalMetrics(
        total_prompt_tokens=sum_if_known([total.total_prompt_tokens for total in totals]),
        total_completion_tokens=sum_if_known([total.total_completion_tokens for total in totals]),
        total_cached_tokens=sum_if_known([total.total_cached_tokens for total in totals]),
        total_cost_usd=sum_if_known([total.total_cost_usd for total in totals]),
    )


def _join_trajectories(questions: list[str], replies: list[Transcript]) -> atif.Trajectory:
    parts = [_read_trajectory(reply) for reply in replies]
    steps = []
    for question, part in zip(questions, parts, strict=True):
        steps.append(atif.Step(0, "user", question))
        steps += [step for step in part.steps if step.source == "agent"]
    subagents = [subagent for part in parts for subagent in part.subagent_trajectories or ()]
    totals = [part.totals for part in parts]
    extra = {"cost_is_estimate": any(total.is_cost_estimated for total in totals)}
    return atif.Trajectory(
        schema_version=atif.VERSION,
        agent=parts[-1].agent,
        steps=[replace(step, step_id=number) for number, step in enumerate(steps, 1)],
        final_metrics=replace(add_totals(totals), total_steps=len(steps), extra=extra),
        subagent_trajectories=subagents or None,
        extra={"calls_known": all(part.has_known_calls for part in parts)},
    )


def _read_trajectory(reply: Transcript) -> atif.Trajectory:
    if reply.trajectory:
        return atif.decode_trajectory(reply.trajectory)
    return atif.Trajectory(
        agent=atif.AgentInfo("command", "unknown"),
        steps=[atif.Step(1, "agent", reply.output)],
        extra={"calls_known": False},
    )
