"""How each step of a walk went: its outcome, tries, time, agents and gate."""

from syncd.base.replies.reviews import GateEvidence, StepReview
from syncd.storage.index.records.queries import Records
from syncd.storage.index.walks.visits import Visit, list_visits
from syncd.storage.records.project_record import ProjectRecord


class _Steps(dict[str, StepReview]):
    """A walk's steps by name. To look one up adds it."""

    def __missing__(self, name: str) -> StepReview:
        self[name] = StepReview(
            step=name,
            outcome="",
            tries=0,
            seconds=None,
            agents=[],
            report={},
            evaluation=None,
            evidence=[],
        )
        return self[name]


def list_walk_steps(records: Records, walk: str) -> list[StepReview]:
    """List the steps that a walk has reached, in the order in which it first did."""
    steps = _read_outcomes(records.list_walk(walk))
    for visit in list_visits(records.database, walk):
        _add_visit(steps[visit.step], visit)
    for step in steps.values():
        step["evidence"] = _list_evidence(records, step["evaluation"])
    return list(steps.values())


def _read_outcomes(records: list[ProjectRecord]) -> _Steps:
    steps = _Steps()
    current = None
    for record in records:
        if record.step and record.outcome:
            step = steps[record.step]
            step["outcome"] = _name_outcome(record)
            step["report"] = record.report or {}
            step["evaluation"] = record.evaluation or step["evaluation"]
        elif current and record.type == "stop":
            steps[current]["outcome"] = "stopped"
        for name in record.skipped or ():
            steps[name]["outcome"] = "skip"
        if record.walk and record.walk.step:
            current = record.walk.step
            steps[current]["outcome"] = record.walk.status
    return steps


def _add_visit(step: StepReview, visit: Visit) -> None:
    step["tries"] += 1
    if visit.seconds is not None:
        step["seconds"] = round((step["seconds"] or 0) + visit.seconds, 3)
    if visit.agent not in step["agents"]:
        step["agents"].append(visit.agent)


def _name_outcome(record: ProjectRecord) -> str:
    if record.decision == "accept" and record.outcome == "success":
        return "accepted"
    return record.outcome or ""


def _list_evidence(records: Records, evaluation_id: str | None) -> list[GateEvidence]:
    evaluation = records.chains.find_evaluation(evaluation_id)
    if evaluation is None:
        return []
    return [
        GateEvidence(
            criterion=result.criterion_id,
            description=result.criterion_text,
            passed=result.passed,
            feedback=result.feedback,
            quotes=result.evidence,
        )
        for result in evaluation.criteria_results
    ]
