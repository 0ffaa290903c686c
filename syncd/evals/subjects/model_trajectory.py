"""A model's replies to a case, as a trajectory."""

from collections.abc import Sequence

from syncd.core.engine.scores.usage import sum_if_known
from syncd.core.formats import atif
from syncd.effects.model_prices import price_call
from syncd.effects.models import ModelSpec
from syncd.effects.providers import Reply


def build_trajectory(
    spec: ModelSpec, questions: Sequence[str], replies: Sequence[Reply]
) -> atif.Trajectory:
    steps: list[atif.Step] = []
    metrics = [_measure_reply(spec, reply) for reply in replies]
    for question, reply, used in zip(questions, replies, metrics, strict=True):
        calls = [atif.ToolCall(call.id, call.name, call.arguments) for call in reply.tool_calls]
        steps.append(atif.Step(len(steps) + 1, "user", question))
        steps.append(
            atif.Step(len(steps) + 1, "agent", reply.text, tool_calls=calls or None, metrics=used)
        )
    return atif.Trajectory(
        schema_version=atif.VERSION,
        agent=atif.AgentInfo(spec.name, "unknown", model_name=spec.label),
        steps=steps,
        final_metrics=atif.FinalMetrics(
            total_prompt_tokens=sum_if_known([used.prompt_tokens for used in metrics]),
            total_completion_tokens=sum_if_known([used.completion_tokens for used in metrics]),
            total_cost_usd=sum_if_known([used.cost_usd for used in metrics]),
            total_steps=len(steps),
            extra={"cost_is_estimate": True},
        ),
        # What a program did on the way to its reply is not known.
        extra={"calls_known": False} if "command" in spec.config else None,
    )


def _measure_reply(spec: ModelSpec, reply: Reply) -> atif.Metrics:
    cost = price_call(spec, reply.input_tokens, reply.output_tokens)
    return atif.Metrics(
        prompt_tokens=reply.input_tokens,
        completion_tokens=reply.output_tokens,
        cost_usd=cost and min(cost, atif.MOST_DOLLARS),
    )
