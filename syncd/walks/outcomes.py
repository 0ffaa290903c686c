"""Records how a step went, and moves the walk on from it."""

from typing import NamedTuple

from syncd.base.replies.core import Outcome
from syncd.core.definitions.state import State
from syncd.core.engine import walk as engine
from syncd.core.engine.trigger_path import stop_if_failed
from syncd.core.engine.walk_state import WalkState
from syncd.storage.records.chain_records import EvaluationRecord
from syncd.storage.records.project_record import FinishedStep, Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.log import Facts, ProjectLog


class StepResult(NamedTuple):
    """How the current step went. If a person made a `decision`, the note is their reason."""

    outcome: Outcome
    report: State
    note: str | None
    decision: str | None = None
    transcript: str | None = None  # Of the conversation, under `syncd run`.


def record_outcome(
    log: ProjectLog,
    walk: Walk,
    snapshot: Snapshot,
    result: StepResult,
    evaluation_id: str | None = None,
) -> None:
    """Record the result of the current step, and where the walk goes from there."""
    report = result.report if result.outcome == "success" else {}
    moved = _advance(walk, snapshot, log.state, result._replace(report=report))
    # If a gate escalated the walk, the report is kept for a person to accept.
    is_escalated_by_gate = evaluation_id is not None and moved.status == "escalated"
    finished = walk.replace(
        visit=None,
        last=_describe_finished_step(walk, result, evaluation_id),
        handed_in=dict(result.report) if is_escalated_by_gate else None,
    )
    kind = "resolve" if result.decision else "done"
    facts = _list_facts(walk, result._replace(report=report), evaluation_id)
    log.add_move(kind, finished, moved, **facts)


def record_verdict(
    log: ProjectLog,
    walk: Walk,
    snapshot: Snapshot,
    result: StepResult,
    evaluation: EvaluationRecord,
) -> None:
    """Record a gate's evaluation of a reported success, and the outcome that follows from it."""
    log.add_evaluation(evaluation)
    if evaluation.status == "passed":
        record_outcome(log, walk, snapshot, result, evaluation.id)
    elif evaluation.status == "failed":
        record_outcome(log, walk, snapshot, result._replace(outcome="failure"), evaluation.id)
    else:
        _record_wait(log, walk, result, evaluation)


def _advance(walk: Walk, snapshot: Snapshot, state: State, result: StepResult) -> WalkState:
    step = snapshot.path.steps[walk.current_step]
    if snapshot.is_firing and step.required and result.outcome == "failure":
        # A firing's error handlers read these keys.
        message = result.note or "it gave no reason"
        state = {**state, "error.step": step.id, "error.message": message}
    moved = engine.finish(snapshot.path, walk.to_walk_state(state), result.outcome, result.report)
    return stop_if_failed(snapshot.document, moved) if snapshot.is_firing else moved


def _record_wait(
    log: ProjectLog, walk: Walk, result: StepResult, evaluation: EvaluationRecord
) -> None:
    """Hold the walk at its step until a person decides the criteria that are still open."""
    undecided = tuple(
        f"{criterion.criterion_id}: {criterion.criterion_text}"
        for criterion in evaluation.criteria_results
        if criterion.passed is None
    )
    waiting = walk.to_walk_state(log.state)._replace(
        status="waiting", why=f"{walk.step} waits for a person's verdict", unmet=undecided
    )
    submitted = walk.replace(
        last=_describe_finished_step(walk, result, evaluation.id),
        handed_in=dict(result.report),
    )
    log.add_move("submit", submitted, waiting, **_list_facts(walk, result, evaluation.id))


def _describe_finished_step(
    walk: Walk, result: StepResult, evaluation_id: str | None
) -> FinishedStep:
    return FinishedStep(
        step=walk.current_step, outcome=result.outcome, note=result.note, evaluation=evaluation_id
    )


def _list_facts(walk: Walk, result: StepResult, evaluation_id: str | None) -> Facts:
    return Facts(
        step=walk.step,
        outcome=result.outcome,
        visit=walk.visit,
        report=dict(result.report),
        note=result.note,
        decision=result.decision,
        reason=result.note if result.decision else None,
        evaluation=evaluation_id,
        transcript=result.transcript,
    )
