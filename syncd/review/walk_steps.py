"""How each step of a walk went: its outcome, tries, time, agents and gate."""

from syncd.base.replies.reviews import GateEvidence, StepReview
from syncd.storage.index.records.queries import Records
from syncd.storage.index.walks.visits import list_visits
from syncd.storage.records.project_record import ProjectRecord


def list_walk_steps(records: Records, walk: str) -> list[StepReview]:
    """List the steps that a walk has reached, in the order in which it first did."""
    steps: dict[str, StepReview] = {}

    def find_step(name: str) -> StepReview:
        blank = StepReview(
            step=name, outcome="", tries=0, seconds=None, agents=[], evaluation=None, evidence=[]
        )
        return steps.setdefault(name, blank)

    current = None
    for record in records.list_walk(walk):
        if record.step and record.outcome:
            step = find_step(record.step)
            step["outcome"] = _name_outcome(record)
            step["evaluation"] = record.evaluation or step["evaluation"]
        elif current and record.type == "stop":
            find_step(current)["outcome"] = "stopped"
        for name in record.skipped or ():
            find_step(name)["outcome"] = "skip"
        current = record.walk.step if record.walk else None
        if record.walk and current:
            find_step(current)["outcome"] = record.walk.status

    for visit in list_visits(records.database, walk):
        step = find_step(visit.step)
        step["tries"] += 1
        if visit.seconds is not None:
            step["seconds"] = round((step["seconds"] or 0) + visit.seconds, 3)
        if visit.agent not in step["agents"]:
            step["agents"].append(visit.agent)

    for step in steps.values():
        step["evidence"] = _list_evidence(records, step["evaluation"])
    return list(steps.values())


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
