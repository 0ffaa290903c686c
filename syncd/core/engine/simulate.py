"""Walks a path with no agent: each step reports what a script says, and otherwise succeeds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.replies.core import Status, Value
from syncd.core.definitions.conditions.model import keys_of
from syncd.core.definitions.paths.model import Path, ReportedKey, Step
from syncd.core.definitions.state import State, describe, literal
from syncd.core.engine import walk as walking
from syncd.core.engine.transitions import moves

MOST_MOVES = 10_000
_PLAINEST: dict[str, Value] = {"boolean": False, "number": 0, "count": 0, "string": ""}


class Rehearsal(NamedTuple):
    status: Status
    why: str
    visits: list[str]
    state: State
    story: list[str]


class Endless(Exception):
    pass


def rehearse(
    path: Path, state: State, script: Mapping[str, Sequence[Any]], approvals: State
) -> Rehearsal:
    """What a real walk would refuse leaves this one where a real one would stay."""
    if unmet := walking.obstacles_to_start(path, state):
        return Rehearsal("idle", f"{path.name} does not apply: {'; '.join(unmet)}", [], state, [])
    standing = walking.begin(path, state)
    visits: list[str] = []
    story: list[str] = []
    counts: Counter[str] = Counter()
    for _ in range(MOST_MOVES):
        if standing.status == "waiting" and standing.step:
            waited_for = keys_of(path.steps[standing.step].waits_for)
            given = {key: value for key, value in approvals.items() if key in waited_for}
            if (changed := {**standing.state, **given}) != standing.state:
                story.append(f"{standing.step} waits; a person sets {describe(given)}")
                standing = walking.reconsider(
                    path, standing._replace(state=changed), "the wait is over"
                )
                continue
        if standing.status != "active" or standing.step is None:
            visits += [standing.step] if standing.status in walking.HELD and standing.step else []
            return Rehearsal(standing.status, standing.why, visits, standing.state, story)
        step = path.steps[standing.step]
        visits.append(step.id)
        said: Mapping[str, Any] = next(iter(script.get(step.id, ())[counts[step.id] :]), {})
        counts[step.id] += 1
        outcome, given = said.get("outcome", "success"), said.get("state", {})
        if why := _objection(step, outcome, given):
            return Rehearsal(
                "active",
                f"the report of {step.id} is refused: {why}",
                visits,
                standing.state,
                story,
            )
        report = (
            {key: _unreported(one) for key, one in step.directive.reports.items()}
            if outcome == "success"
            else {}
        )
        story.append(
            f"{step.id} {walking.PAST[outcome]}" + (f" with {describe(given)}" if given else "")
        )
        standing = walking.finish(path, standing, outcome, report | given)
    raise Endless


def _objection(step: Step, outcome: Any, given: State) -> str | None:
    if outcome not in moves(step):
        return "the step is required, and cannot be skipped"
    if given and outcome != "success":
        return "only a success reports state"
    for key, value in given.items():
        if key not in step.directive.reports:
            return f"{key} is not in its reports_state"
        if not step.directive.reports[key].accepts(value):
            return f"{key} must be {step.directive.reports[key].wanted}, and is {literal(value)}"
    return None


def _unreported(report: ReportedKey) -> Value:
    if report.default is not None:
        return report.default
    return report.type[0] if isinstance(report.type, tuple) else _PLAINEST[report.type]
