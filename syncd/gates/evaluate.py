"""Evaluate deliverables in the caller's worktree: run the gate's criteria, and score them."""

from collections.abc import Mapping
from datetime import datetime

from syncd.base.replies.core import Value
from syncd.base.wording import some
from syncd.core.definitions.chains.model import Gate
from syncd.effects.place import Place
from syncd.gates.criteria import Submission, needs_decoded_text, run_criteria
from syncd.gates.deliverables import Deliverables
from syncd.gates.needs import find_in_work_tree, list_automatic_criteria, list_commands, reads_text
from syncd.gates.record import PendingEvaluation, encode_deliverables
from syncd.gates.score import score_gate
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision_quietly, open_trust
from syncd.storage.records.clock import now


def require_approval(checkout: Checkout, gate: Gate) -> None:
    """Refuse unless this clone's user has approved every command that the gate runs."""
    open_trust(checkout).require(*list_commands(gate, find_in_work_tree(checkout)))


def evaluate_gate(
    checkout: Checkout,
    gate: Gate,
    deliverables: Deliverables,
    *,
    task: str,
    state: Mapping[str, Value],
    began: str,
) -> PendingEvaluation:
    """Reach a verdict on work that began at the time `began`. Nothing is recorded yet.

    This may take minutes, so the lock on the records must not be held.
    """
    top = checkout.location.top
    place = Place(top, top, {}, state)
    _require_readable(checkout, gate, deliverables, place)
    revision = load_revision_quietly(checkout, "HEAD")
    started_at = now()
    runtime = build_runtime(checkout, revision)
    judge = revision.model(revision.config["judge"]) if "judge" in revision.config else None
    submission = Submission(
        deliverables,
        place=place,
        task=runtime.mask(task),
        duration_ms=_count_milliseconds(began, started_at),
        find_inputs=find_in_work_tree(checkout),
    )

    run = run_criteria(runtime, judge, gate, submission)
    lacking = deliverables.list_lacking()  # Of many files, it is known only now.
    if lacking and list_commands(gate) and not reads_text(gate):
        checkout.warn(f"the input of the gate's commands lacks the text of {some(lacking, 3)}")
    verdict = score_gate(run, gate.threshold)

    stored, transcripts = encode_deliverables(checkout, deliverables, runtime.mask)
    return PendingEvaluation(
        verdict, gate.threshold, run.model, run.results, started_at, stored, transcripts
    )


def _require_readable(
    checkout: Checkout, gate: Gate, deliverables: Deliverables, place: Place
) -> None:
    """Raise Fault if a criterion reads text that is not all there. Warn of what is only named."""
    if not reads_text(gate):
        return
    criteria = list_automatic_criteria(gate)
    if any(needs_decoded_text(criterion, place) for criterion in criteria):
        deliverables = deliverables.count_undecoded_as_unread()
    if deliverables.unread:
        raise deliverables.explain_unread()
    if deliverables.undecoded:
        files = some(deliverables.undecoded, 3)
        checkout.warn(f"the gate replaced the bytes that are not UTF-8 in {files}")
    if deliverables.media:
        checkout.warn(f"the gate reads text, so it only names {some(deliverables.media, 3)}")


def _count_milliseconds(start: str, end: str) -> int:
    try:
        elapsed = datetime.fromisoformat(end) - datetime.fromisoformat(start)
    except (ValueError, TypeError):  # The start is from a record, which any clone may have written.
        return 0
    return round(elapsed.total_seconds() * 1000)
