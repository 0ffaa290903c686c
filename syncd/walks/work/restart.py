"""The gates' passes that a walk inherits from the unfinished walk that it restarts.

Once a bug is mended, no test of it can fail first again. So a restarted walk that goes over the
same steps, reports the same and changes no file, keeps the passes that brought the old one to its
place.
"""

from syncd.base.canonical import hash_values
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.state import State
from syncd.storage.records.chain_records import EvaluationRecord
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.work import PassedGate, Work
from syncd.walks.project import Project
from syncd.walks.work.baseline import WalkSoFar


def list_passes(so_far: WalkSoFar, unfinished: Work) -> list[PassedGate]:
    """List the passes to hand on. `unfinished` is the work of the step that the walk is at."""
    trail: list[ProjectRecord] = []
    for record in so_far.records:
        if record.type in ("state", "refresh") and record.change.keys:
            return []  # A gate may have run on values that no step reported.
        if record.type == "done":
            trail.append(record)
        # A walk that comes back to a step must pass that step and the later ones again.
        steps = [done.step for done in trail]
        if record.walk and record.walk.step in steps:
            del trail[steps.index(record.walk.step) :]

    passes = {} if unfinished.changes else {gate.step: gate for gate in _list_valid(so_far)}
    for record in trail:
        if record.step and record.evaluation and record.outcome == "success":
            passes[record.step] = PassedGate(
                step=record.step, evaluation=record.evaluation, state=_hash(record.report or {})
            )
    return list(passes.values())


def find_inherited_pass(
    project: Project, so_far: WalkSoFar, step: str, gate: Gate, report: State
) -> EvaluationRecord | None:
    """Return the evaluation that stands in for a run of this gate, if one does."""
    for passed in _list_valid(so_far):
        if passed.step == step and passed.state == _hash(report):
            evaluation = project.find_evaluation(passed.evaluation)
            return evaluation if evaluation and _is_of_gate(project, evaluation, gate) else None
    return None


def _list_valid(so_far: WalkSoFar) -> list[PassedGate]:
    """List the inherited passes. They lapse with a change to a file, or a gate that is run anew."""
    inherited = {passed.evaluation for passed in so_far.work.passes}
    for record in so_far.records[1:]:
        has_run_gate = record.evaluation is not None and record.evaluation not in inherited
        has_set_state = record.type == "state" and record.change.keys
        if has_run_gate or has_set_state or (record.work and record.work.changes):
            return []
    return list(so_far.work.passes)


def _is_of_gate(project: Project, evaluation: EvaluationRecord, gate: Gate) -> bool:
    old = project.records.snapshot(evaluation.snapshot)
    if old is None or not evaluation.passed:
        return False
    old_gate = build_step_gate(old.document, evaluation.step, old.directives)
    return _list_demands(old_gate) == _list_demands(gate)


def _list_demands(gate: Gate) -> list[object]:
    return [gate.key, gate.threshold, gate.deliverables]


def _hash(report: State) -> str:
    return hash_values(dict(report))[:16]
