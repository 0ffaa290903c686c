"""Records a person's decision on a step that is escalated, or that waits for their verdict."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.engine import walk as engine
from syncd.core.engine.walk_state import HELD
from syncd.gates.record import draft_decision
from syncd.repo.arguments import read_report
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.independence import require_independent
from syncd.walks.log import ProjectLog
from syncd.walks.outcomes import StepResult, record_outcome, record_verdict


def resolve_step(
    log: ProjectLog, step: str, decision: str, reason: str, given: Mapping[str, Value]
) -> Snapshot:
    """Accept, reject or retry the current step, and return the walk's snapshot.

    `given` adds to the report that the agent handed in.
    """
    walk = log.require_walk("resolve")
    snapshot = log.require_snapshot(walk)
    _require_needs_person(walk, step, decision)
    if decision == "accept" and log.journal.is_actor_named:
        require_independent(log, snapshot, log.journal.actor)

    waiting = None
    if walk.awaits_verdict and walk.last:
        waiting = log.find_evaluation(walk.last.evaluation_id)
    if decision == "retry" or (decision == "reject" and waiting is None):
        _send_back(log, walk, snapshot, decision, reason)
        return snapshot

    handed_in = {**(walk.pending_report or {}), **given}
    report = read_report(snapshot.path.steps[step], handed_in, log.mask)
    result = StepResult("success", report, reason, decision)
    if waiting is None:
        record_outcome(log, walk, snapshot, result)
    else:
        # A refresh may have changed the threshold since the work was handed in.
        gate = build_step_gate(snapshot.document, step, snapshot.directives)
        waiting = waiting.replace(threshold=gate.threshold)
        decided = draft_decision(log.journal, waiting, reason, is_accepted=decision == "accept")
        record_verdict(log, walk, snapshot, result, decided)
    return snapshot


def _require_needs_person(walk: Walk, step: str, decision: str) -> None:
    if walk.step == step and (walk.status == "escalated" or walk.awaits_verdict):
        return
    message = f"there is nothing to {decision} at {step}: the walk is {walk.status} at {walk.step}"
    if walk.status in HELD:
        hint = Hint(Call("state set", "KEY=VALUE"), " moves it on")
    else:
        hint = Hint(Call("status"), " lists what waits for a person")
    raise Refusal(Code.NOTHING_TO_RESOLVE, message, hint, status=walk.status, step=walk.step)


def _send_back(log: ProjectLog, walk: Walk, snapshot: Snapshot, decision: str, reason: str) -> None:
    """Open the step again. A retry also forgets the walk's failures."""
    current = walk.to_walk_state(log.state)
    if decision == "retry":
        # At every step, since the others in a loop have been reached as often as this one, and
        # would be escalated in their turn.
        progress = {
            step: tally._replace(visits=min(tally.visits, 1), failures=0, earlier_failures=0)
            for step, tally in current.progress.items()
        }
        current = current._replace(progress=progress)
    moved = engine.reconsider(snapshot.path, current, f"a person sent {walk.step} back: {reason}")
    reopened = walk.replace(visit=None, handed_in=None)
    log.add_move("resolve", reopened, moved, step=walk.step, decision=decision, reason=reason)
