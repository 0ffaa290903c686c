"""A person's decision on work that is escalated, or that waits for their verdict. No agent's tool does this."""

from collections.abc import Mapping
from typing import Any, Literal

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Position, Value
from syncd.chains.log import append_to_chain, settle_spawners
from syncd.chains.position import chain_position
from syncd.chains.status import load_chain, names_a_chain, split_contract, stands_for_a_chain
from syncd.chains.submit import record_verdict
from syncd.core.engine import walk as walking
from syncd.core.engine.gate_verdict import decide, rework_for
from syncd.effects.secrets import Masker
from syncd.repo import arguments as values
from syncd.repo.checkout import Checkout
from syncd.storage.records.journal import Journal, Record
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.finish import record_outcome, record_step_verdict
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.position import awaits_a_verdict, load_snapshot, position
from syncd.walks.start import current_walk

Decision = Literal["accept", "reject", "retry"]

_OPEN_TO = {
    "accept": ("waiting", "escalated", "failed"),
    "reject": ("waiting", "escalated", "passed"),
    "retry": ("waiting", "escalated", "failed"),
}


def resolve(
    checkout: Checkout,
    step: str,
    decision: Decision,
    reason: str,
    *,
    set: Mapping[str, Value] | None = None,
    project: str | None = None,
) -> Position:
    """Accepts a step or CHAIN/CONTRACT, rejects it, or has it tried again with its failures forgotten."""
    why = values.clean_text(reason, "reason", Masker(checkout.config()))
    if decision not in _OPEN_TO or why is None:
        raise UsageError(
            Code.USAGE,
            "a decision needs a reason",
            "give --accept, --reject or --retry, with --reason TEXT",
        )
    is_in_project = names_a_chain(checkout, project) and "/" not in step
    if is_in_project or "/" in step or stands_for_a_chain(checkout, step, project):
        if set:
            raise Refusal(
                Code.BAD_REPORT,
                "a chain has no state, so a contract reports nothing",
                "leave --set out",
            )
        chain, contract = (str(project), step) if is_in_project else split_contract(step)
        _resolve_contract(checkout, chain, contract or "", decision, why)
        settle_spawners(checkout, chain)
        return chain_position(checkout, chain, contract)
    definitions = checkout.definitions()
    with append_to_project(checkout, project) as line:
        if line.walk is None and (chains := checkout.records().chains.worked_on_in(None, step)):
            raise Refusal(
                Code.NO_WALK,
                f"{step} is a contract, and no step of a walk",
                f"write {chains[0]}/{step}",
            )
        current_walk(line, "resolve")
        snapshot = load_snapshot(line.records, line.head)
        assert snapshot is not None
        _resolve_step(line, snapshot, step, decision, why, set or {})
    return position(
        checkout,
        definitions,
        line.project,
        line.head,
        snapshot if line.walk else None,
        added=line.added,
    )


def _resolve_contract(
    checkout: Checkout, chain: str, name: str, decision: Decision, reason: str
) -> None:
    with append_to_chain(checkout) as added:
        laid = load_chain(checkout, chain)
        contract, head, status = (
            laid.contract(name),
            added.head(chain, name),
            laid.board.statuses[name],
        )
        if contract.spawns:
            message = f"{chain}/{name} stands as the chain {contract.spawns} does"
            raise Refusal(
                Code.NOTHING_TO_RESOLVE,
                message,
                f"name a contract of that: {contract.spawns}/CONTRACT",
                status=status,
            )
        if status not in _OPEN_TO[decision]:
            message = f"there is nothing to {decision}: {chain}/{name} {laid.board.why(name)}"
            raise Refusal(
                Code.NOTHING_TO_RESOLVE,
                message,
                "`syncd status` lists what waits for a person",
                status=status,
            )
        waiting = (
            checkout.records().chains.evaluation(head["evaluation"])
            if status == "waiting"
            else None
        )
        if waiting and decision != "retry":
            record_verdict(
                added,
                contract,
                _decided(added.journal, waiting, decision, reason),
                decision,
                note=reason,
            )
        elif decision == "accept":
            added.add_pass(chain, contract, decision, note=reason)
        else:
            feedback = "\n\n".join(
                filter(None, [f"A person sent this back: {reason}", head["feedback"]])
            )
            failures = 0 if decision == "retry" else head["failures"]
            added.add(
                chain,
                name,
                decision,
                status="failed",
                failures=failures,
                expires=None,
                note=reason,
                feedback=feedback,
            )


def _resolve_step(
    line: ProjectLog,
    snapshot: Snapshot,
    name: str,
    decision: Decision,
    reason: str,
    given: Mapping[str, Value],
) -> None:
    walk = line.walk
    assert walk is not None
    if walk["step"] != name or not (walk["status"] == "escalated" or awaits_a_verdict(walk)):
        message = f"there is nothing to {decision} at {name}: the walk is {walk['status']} at {walk['step']}"
        hint = (
            "`syncd state set KEY=VALUE` moves it on"
            if walk["status"] in walking.HELD
            else "`syncd status` lists what waits for a person"
        )
        raise Refusal(
            Code.NOTHING_TO_RESOLVE, message, hint, status=walk["status"], step=walk["step"]
        )
    step = snapshot.path.steps[name]
    facts: dict[str, Any] = {"decision": decision, "reason": reason}
    waiting = (
        line.records.chains.evaluation(walk["last"]["evaluation"])
        if awaits_a_verdict(walk)
        else None
    )
    handed_in = {**(walk.get("handed_in") or {}), **given}
    if waiting and decision != "retry":
        report = values.settle_report(step, handed_in, line.mask)
        record_step_verdict(
            line,
            snapshot,
            _decided(line.journal, waiting, decision, reason),
            "resolve",
            report,
            reason,
            **facts,
        )
    elif decision == "accept":
        record_outcome(
            line,
            snapshot,
            "resolve",
            "success",
            values.settle_report(step, handed_in, line.mask),
            reason,
            **facts,
        )
    else:
        standing = line.standing()
        if decision == "retry":
            # The other steps of a loop have been reached as often as this one, and would be escalated in their turn.
            fresh = {
                key: one._replace(visits=min(one.visits, 1), failures=0)
                for key, one in standing.progress.items()
            }
            standing = standing._replace(progress=fresh)
        standing = walking.reconsider(
            snapshot.path, standing, f"a person sent {name} back: {reason}"
        )
        line.add_move(
            "resolve", standing, walk | {"visit": None, "handed_in": None}, step=name, **facts
        )


def _decided(journal: Journal, waiting: Record, decision: Decision, reason: str) -> Record:
    """The evaluation again, with a person's verdict on each criterion that waited for one."""
    passed = decision == "accept"
    by_hand = {
        "passed": passed,
        "score": float(passed),
        "feedback": f"{journal.author[0]} decided: {reason}",
    }
    results = [
        one | by_hand if one["passed"] is None else one for one in waiting["criteria_results"]
    ]
    verdict = decide(results, waiting["threshold"])
    if not passed:
        rework = rework_for([one for one in results if not one["passed"]])
        verdict = verdict._replace(
            status="failed", summary="Failed: a person rejected it.", rework_instructions=rework
        )
    return (
        waiting
        | journal.draft("evaluation")
        | verdict._asdict()
        | {"criteria_results": results, "replaces": waiting["id"]}
    )
