"""Tell whether a recorded verdict still holds, once its walk or chain has been pinned anew."""

from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.chains.model import Gate
from syncd.core.engine.gate_verdict import explain_lapse, find_best_score
from syncd.storage.index.records.queries import Records
from syncd.storage.records.chain_records import EvaluationRecord


def find_lapse(records: Records, evaluation: EvaluationRecord, gate: Gate) -> str | None:
    """Say why a pass, or a wait for a person, does not hold for `gate`, if it does not.

    A gate that is not run asks nothing, so it ends neither.
    """
    if evaluation.passed is False or not gate.is_run:
        return None
    judged = _load_gate(records, evaluation, evaluation.snapshot)
    if judged is None:
        return "the criteria that it was held to are lost"
    if judged.key != gate.key:
        return "its criteria changed"
    results = [result.to_reply() for result in evaluation.criteria_results]
    return explain_lapse(gate, find_best_score(results), judged.deliverables)


def find_pinned_lapse(records: Records, evaluation: EvaluationRecord) -> str | None:
    """Like `find_lapse`, for the gate as its walk or chain was last pinned."""
    if evaluation.walk:
        snapshot = records.pinned_snapshot(evaluation.walk)
    else:
        snapshot = records.chains.pinned_snapshot(evaluation.path)
    if snapshot is None or snapshot == evaluation.snapshot:
        return None
    gate = _load_gate(records, evaluation, snapshot)
    return find_lapse(records, evaluation, gate) if gate else None


def _load_gate(records: Records, evaluation: EvaluationRecord, snapshot: str) -> Gate | None:
    """Return the gate that a snapshot has for an evaluation's step or contract."""
    if evaluation.walk is None:
        chain = records.chain(snapshot)
        contract = chain.contracts.get(evaluation.step) if chain else None
        return contract.gate if contract else None
    pinned = records.snapshot(snapshot)
    if pinned is None or evaluation.step not in pinned.path.steps:
        return None
    return build_step_gate(pinned.document, evaluation.step, pinned.directives)
