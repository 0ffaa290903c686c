"""Where each gate that ran on a branch stands."""

from collections.abc import Sequence

from syncd.base.replies.reviews import GateReview
from syncd.gates.lapses import find_pinned_lapse
from syncd.storage.index.records.queries import Records
from syncd.storage.records.chain_records import EvaluationRecord


def list_gates(records: Records, evaluations: Sequence[EvaluationRecord]) -> list[GateReview]:
    """List the last of these evaluations for each contract, and for each step of each walk.

    One that did not pass is left out if a later walk of the project passed that step.
    """
    latest = {(record.walk or record.path, record.step): record for record in evaluations}
    gates = [(record, _describe_gate(records, record)) for record in latest.values()]
    last_passes: dict[tuple[str, str, str], str] = {}
    for record, gate in gates:
        if gate["passed"]:
            place = _locate_gate(record)
            last_passes[place] = max(record.id, last_passes.get(place, ""))
    return [
        gate
        for record, gate in gates
        if gate["passed"] or record.id > last_passes.get(_locate_gate(record), "")
    ]


def _locate_gate(evaluation: EvaluationRecord) -> tuple[str, str, str]:
    return evaluation.project, evaluation.path, evaluation.step


def _describe_gate(records: Records, evaluation: EvaluationRecord) -> GateReview:
    lapse = find_pinned_lapse(records, evaluation)
    return GateReview(
        path=evaluation.path,
        step=evaluation.step,
        evaluation=evaluation.id,
        number=evaluation.number,
        passed=False if lapse else evaluation.passed,
        summary=f"It no longer holds: {lapse}." if lapse else evaluation.summary,
        unverified=False,
    )
