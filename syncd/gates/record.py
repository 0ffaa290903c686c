"""Make the record of a gate's evaluation, or of a person's decision on one."""

from typing import NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.replies.chains import CriterionResult
from syncd.core.engine.gate_verdict import Verdict
from syncd.effects.runtime import LARGEST_OUTPUT
from syncd.effects.secrets import Masker
from syncd.gates.deliverables import Deliverables
from syncd.gates.score import score_decision
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import (
    EvaluationRecord,
    StoredCriterionResult,
    StoredDeliverables,
)
from syncd.storage.records.journal import Journal
from syncd.storage.records.layout import TRANSCRIPTS
from syncd.storage.records.transcripts import Transcript, encode_transcript, make_reference


class PendingEvaluation(NamedTuple):
    """An evaluation that is not on record yet."""

    verdict: Verdict
    threshold: float
    model: str | None
    results: list[CriterionResult]
    started_at: str
    deliverables: StoredDeliverables
    transcripts: dict[str, bytes]


def encode_deliverables(
    checkout: Checkout, deliverables: Deliverables, mask: Masker
) -> tuple[StoredDeliverables, dict[str, bytes]]:
    """Return what a record says of the deliverables, and the transcript file with their text."""
    stored = StoredDeliverables(
        base=deliverables.base,
        commit=deliverables.commit,
        files=deliverables.files,
        transcript=None,
    )
    if deliverables.read_pieces:
        return stored, {}
    if len(deliverables.text) > LARGEST_OUTPUT:
        limit = f"{LARGEST_OUTPUT // 2**20} MiB"
        checkout.warn(f"the deliverables are over {limit}, so only their files' ids are kept")
        return stored, {}
    text = mask(deliverables.text)
    encoded = encode_transcript(hash_values("deliverables", text), Transcript(output=text))
    return stored.replace(transcript=make_reference(encoded.file)), {encoded.file: encoded.content}


def draft_evaluation(
    checkout: Checkout,
    journal: Journal,
    pending: PendingEvaluation,
    *,
    path: str,
    step: str,
    project: str,
    walk: str | None,
    snapshot: str,
    specification: str | None,
) -> EvaluationRecord:
    """Store the text of the deliverables, and return the record for the caller to append."""
    header = journal.draft("evaluation")
    if pending.transcripts:
        journal.commit_files(TRANSCRIPTS, f"{path}/{step}: deliverables", pending.transcripts)
    earlier_runs = checkout.records().chains.count_evaluations(walk or path, step)
    return EvaluationRecord(
        **header,
        path=path,
        step=step,
        project=project,
        walk=walk,
        snapshot=snapshot,
        specification=specification,
        status=pending.verdict.status,
        score=pending.verdict.score,
        summary=pending.verdict.summary,
        rework_instructions=pending.verdict.rework_instructions,
        threshold=pending.threshold,
        model=pending.model,
        criteria_results=[StoredCriterionResult(**result) for result in pending.results],
        started_at=pending.started_at,
        deliverables=pending.deliverables,
        replaces=None,
        number=earlier_runs + 1,
    )


def draft_decision(
    journal: Journal, waiting: EvaluationRecord, reason: str, *, is_accepted: bool
) -> EvaluationRecord:
    """Return an evaluation again, with a person's verdict on each criterion that waited for one."""
    feedback = f"{journal.author[0]} decided: {reason}"
    results = []
    for result in waiting.criteria_results:
        if result.passed is None:
            result = result.replace(passed=is_accepted, score=float(is_accepted), feedback=feedback)
        results.append(result)
    replies = [result.to_reply() for result in results]
    verdict = score_decision(replies, waiting.threshold, is_accepted=is_accepted)
    return waiting.replace(
        **journal.draft("evaluation"),
        **verdict._asdict(),
        criteria_results=results,
        replaces=waiting.id,
    )
