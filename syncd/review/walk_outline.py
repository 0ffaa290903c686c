"""What a review says of walks, gates, overrides and rechecks, in text and in Markdown."""

from typing import NamedTuple

from syncd.base.replies.reviews import (
    GateEvidence,
    GateReview,
    Override,
    Recheck,
    Review,
    StepReview,
    WalkReview,
)
from syncd.base.wording import counted, some
from syncd.core.definitions.state import State
from syncd.core.definitions.templates import format_as_text
from syncd.core.render.phrases import author_name, format_duration

_RESULTS = {True: "passed", False: "failed", None: "undecided"}
_RECHECK_RESULTS = {
    "passed": "passes at HEAD",
    "failed": "fails at HEAD",
    "error": "could not be checked at HEAD",
    "not_run": "was not checked again",
}


class StepRow(NamedTuple):
    """A step's line in the table of its walk, but for the evidence."""

    step: str
    outcome: str
    tries: str
    time: str
    agent: str


def describe_walk(walk: WalkReview) -> str:
    text = f"{walk['path']} in {walk['project']} is {walk['status']}"
    if walk["step"]:
        text += f" at {walk['step']}"
    if walk["failures"]:
        text += f", after {counted(walk['failures'], 'failure')}"
    if walk["status"] in ("blocked", "escalated", "waiting"):
        text += f": {walk['why']}"
    if walk["covers"]:
        text += f", and covers {some(walk['covers'], 5)}"
    elif walk["fault"] and walk["status"] == "completed":
        text += f", but does not count: {walk['fault']}"
    if walk["unverified"]:
        text += " (unverified)"
    return text


def describe_gate(gate: GateReview) -> str:
    text = f"{gate['path']}/{gate['step']}, evaluation {gate['number']}: {gate['summary']}"
    if gate["unverified"]:
        text += " (unverified)"
    return text


def describe_override(override: Override) -> str:
    text = f"{author_name(override['author'])} {override['what']}"
    if override["reason"]:
        text += f" ({override['reason']})"
    return text


def build_step_row(step: StepReview) -> StepRow:
    return StepRow(
        step=step["step"],
        outcome=step["outcome"],
        tries=f"{step['tries']:,}",
        time=format_duration(step["seconds"]),
        agent=some([author_name(agent) for agent in step["agents"]], 3),
    )


def name_result(evidence: GateEvidence) -> str:
    return f"{_RESULTS[evidence['passed']]} ({evidence['criterion']})"


def describe_values(values: State) -> str:
    return some([f"{key}={format_as_text(value)}" for key, value in values.items()], 4)


def describe_recheck(recheck: Recheck) -> str:
    result = _RECHECK_RESULTS[recheck["status"]]
    text = f"{recheck['path']}/{recheck['step']} ({recheck['criterion']}) {result}"
    if recheck["values"]:
        text += f", with {describe_values(recheck['values'])}"
    return text


def mention_unrun_rechecks(review: Review) -> str | None:
    unrun = sum(recheck["status"] == "not_run" for recheck in review["rechecks"])
    if not unrun:
        return None
    return f"Not run again at HEAD: {counted(unrun, 'check')}. `syncd review --verify` does that."
