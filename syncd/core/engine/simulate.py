"""Walks a path with no agent: each step reports what a script says, and otherwise succeeds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.replies.core import Outcome, Status, Value
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.paths.model import Path, ReportedKey, Step
from syncd.core.definitions.state import State, describe_state, format_literal
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk import begin, finish, obstacles_to_start, reconsider
from syncd.core.engine.walk_state import HELD, PAST_TENSE, WalkState

MAX_MOVES = 10_000
_ZERO_VALUES: dict[str, Value] = {"boolean": False, "number": 0, "count": 0, "string": ""}


class Simulation(NamedTuple):
    """How a simulated walk ended. `story` has a line for each thing that happened."""

    status: Status
    why: str
    visits: list[str]
    state: State
    story: list[str]


class EndlessWalk(Exception):
    """The walk had not ended after `MAX_MOVES` moves."""


def simulate(
    path: Path, state: State, script: Mapping[str, Sequence[Any]], approvals: State
) -> Simulation:
    """Walk `path` from `state`, with `script` listing each step's reports in turn.

    `approvals` are what a person sets when a step waits. Whatever a real walk would refuse leaves
    this one where a real one would stay.
    """
    obstacles = obstacles_to_start(path, state)
    if obstacles:
        why = f"{path.name} does not apply: {'; '.join(obstacles)}"
        return Simulation("idle", why, [], state, [])

    walk = begin(path, state)
    turns = {step_id: iter(script.get(step_id, ())) for step_id in path.steps}
    visits: list[str] = []
    story: list[str] = []
    for _ in range(MAX_MOVES):
        approved = _select_approvals(path, walk, approvals)
        approved_state = {**walk.state, **approved}
        if approved_state != walk.state:
            story.append(f"{walk.step} waits; a person sets {describe_state(approved)}")
            walk = reconsider(path, walk._replace(state=approved_state), "the wait is over")
            continue
        if walk.status != "active" or walk.step is None:
            if walk.status in HELD and walk.step:
                visits.append(walk.step)
            return Simulation(walk.status, walk.why, visits, walk.state, story)

        step = path.steps[walk.step]
        visits.append(step.id)
        turn: Mapping[str, Any] = next(turns[step.id], {})
        outcome = turn.get("outcome", "success")
        reported = turn.get("state", {})
        objection = _find_objection(step, outcome, reported)
        if objection:
            why = f"the report of {step.id} is refused: {objection}"
            return Simulation("active", why, visits, walk.state, story)
        story.append(_describe_turn(step, outcome, reported))
        walk = finish(path, walk, outcome, _complete_report(step, outcome, reported))
    raise EndlessWalk


def _select_approvals(path: Path, walk: WalkState, approvals: State) -> State:
    """Return the approvals of the keys that the walk is waiting for, if it is waiting."""
    if walk.status != "waiting" or not walk.step:
        return {}
    awaited = list_condition_keys(path.steps[walk.step].waits_for)
    return {key: value for key, value in approvals.items() if key in awaited}


def _find_objection(step: Step, outcome: Outcome, reported: State) -> str | None:
    """Say why `done` would refuse this report, if it would."""
    if outcome not in moves(step):
        return "the step is required, and cannot be skipped"
    if reported and outcome != "success":
        return "only a success reports state"
    for key, value in reported.items():
        report = step.directive.reports.get(key)
        if report is None:
            return f"{key} is not in its reports_state"
        if not report.accepts(value):
            return f"{key} must be {report.wanted}, and is {format_literal(value)}"
    return None


def _describe_turn(step: Step, outcome: Outcome, reported: State) -> str:
    line = f"{step.id} {PAST_TENSE[outcome]}"
    if reported:
        line += f" with {describe_state(reported)}"
    return line


def _complete_report(step: Step, outcome: Outcome, reported: State) -> State:
    """Add a plain value for each key that a success must report and the script leaves out."""
    if outcome != "success":
        return reported
    defaults = {key: _default_value(report) for key, report in step.directive.reports.items()}
    return {**defaults, **reported}


def _default_value(report: ReportedKey) -> Value:
    if report.default is not None:
        return report.default
    if isinstance(report.type, tuple):
        return report.type[0]
    return _ZERO_VALUES[report.type]
