"""Hand a contract's work in, and record what its gate makes of it."""

import os

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.gate_watcher import get_gate_watcher
from syncd.base.hints import Call, Hint, Option
from syncd.base.locks import hold_gate
from syncd.base.replies.core import Outcome, Position
from syncd.base.wording import some
from syncd.chains.changed_files import collect_contract_work
from syncd.chains.holder import DEFAULT_LEASE_SECONDS
from syncd.chains.independence import Independence
from syncd.chains.log import ChainLog, append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.spawning import settle_spawners
from syncd.chains.status import LoadedChain, load_chain
from syncd.chains.walking import require_completed_walk, require_head_as_walked, stop_contracts_walk
from syncd.core.definitions.chains.model import Contract, Gate
from syncd.core.engine.chain import WORKED_ON
from syncd.effects.secrets import Masker
from syncd.gates.collect import drop_local_files, list_uncommitted_work, names_files, select_files
from syncd.gates.deliverables import Deliverables
from syncd.gates.evaluate import evaluate_gate, require_approval
from syncd.gates.needs import list_expected_files
from syncd.gates.record import PendingEvaluation, draft_evaluation
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.clock import now

_FINISHING_EVENTS = ("evaluate", "pass", "fail")


def submit_contract(
    checkout: Checkout,
    chain: str,
    name: str,
    outcome: Outcome,
    note: str | None,
    visit: str | None,
    agent: str | None,
) -> Position:
    """Finish a claimed contract. Repeating that with the same `visit` changes nothing."""
    if outcome == "skip":
        hint = Hint(Call("claim", f"{chain}/{name}", release=True), " gives it back")
        raise Refusal(Code.STEP_REQUIRED, "a contract cannot be skipped", hint)
    note = clean_text(note, "note", Masker(checkout.config()))

    with hold_gate(checkout.location, chain, name):
        with append_to_chain(checkout) as log:
            loaded = load_chain(checkout, chain)
            contract = loaded.require_contract(name)
            claim = log.contract_head(chain, name)
            is_repeat = _is_repeat(claim, visit)
            if not is_repeat:
                _require_holder(checkout, loaded, claim, agent)
                _require_turn(loaded, contract, claim, visit)
                # The holder did the work, and another may be handing it in.
                independence = Independence(checkout, loaded)
                independence.require(name, log.journal.actor)
                independence.require(name, claim.acted_by)
                if outcome == "failure":
                    stop_contracts_walk(checkout, log, claim, "the agent gave up")
                    feedback = f"The agent gave up: {note or 'it gave no reason.'}"
                    log.add_failure(chain, contract, "fail", feedback, note=note, evaluation=None)
        if outcome == "success" and not is_repeat:
            _submit_work(checkout, loaded, contract, claim, note)

    settle_spawners(checkout, chain)
    reply = chain_position(checkout, chain, name)
    if is_repeat:
        reply["repeated"] = True
    return reply


def _is_repeat(head: ContractRecord, visit: str | None) -> bool:
    return visit is not None and visit == head.visit and head.event in _FINISHING_EVENTS


def _require_holder(
    checkout: Checkout, chain: LoadedChain, claim: ContractRecord, agent: str | None
) -> None:
    """Refuse anyone but the holder. An expired claim counts until someone else takes it over."""
    caller = agent or os.environ.get("SYNCD_AGENT", "").strip()
    is_same_agent = caller in ("", claim.agent)
    # An agent that gives its name may hand the work in from any worktree.
    is_right_place = bool(agent) or claim.worktree == checkout.project(None)
    is_open = bool(claim.expires) and claim.status in WORKED_ON
    if is_same_agent and is_right_place and is_open:
        return
    why = chain.state.why(claim.contract)
    raise Refusal(
        Code.NOT_CLAIMED,
        f"{caller or 'this worktree'} does not hold {chain.name}/{claim.contract}, which {why}",
        chain.suggest_action(claim.contract),
        status=chain.state.statuses[claim.contract],
    )


def _require_turn(
    chain: LoadedChain, contract: Contract, claim: ContractRecord, visit: str | None
) -> None:
    label = f"{chain.name}/{contract.id}"
    obstacles = chain.state.obstacles(contract)
    if obstacles:
        message = f"{label} waits again, for {some(obstacles)}"
        status = chain.state.statuses[contract.id]
        raise Refusal(Code.NOT_READY, message, "hand it in after that", status=status)
    if visit not in (None, claim.visit):
        hint = Hint(f"the open visit is {claim.visit}; ", Call("next"), " shows it")
        raise Refusal(Code.UNKNOWN_VISIT, f"{visit} is not the present claim of {label}", hint)


def _submit_work(
    checkout: Checkout,
    chain: LoadedChain,
    contract: Contract,
    claim: ContractRecord,
    note: str | None,
) -> None:
    walked = None
    if contract.path:
        walked = require_completed_walk(checkout, chain.definition, contract, claim)
    uncommitted = list_uncommitted_work(checkout.store)
    _require_committed(checkout, contract.gate, claim, uncommitted)
    if walked:
        require_head_as_walked(checkout, walked, claim)
    deliverables = collect_contract_work(checkout, chain, contract, claim)
    changes = {
        "work": deliverables.commit,
        "note": note,
        "original_completion_at": claim.original_completion_at or now(),
    }
    if not contract.gate.is_run:
        with append_to_chain(checkout) as log:
            _require_same_claim(log, claim)
            log.add_pass(chain.name, contract, "pass", evaluation=None, **changes)
        return

    require_approval(checkout, contract.gate)
    if uncommitted:
        checkout.warn(f"the checks also see what is not committed: {some(uncommitted, 3)}")
    get_gate_watcher().begin_gate(claim.visit)
    pending = _run_gate(checkout, contract, claim, deliverables)

    assert chain.snapshot is not None  # A claim starts the chain.
    with append_to_chain(checkout) as log:
        _require_same_claim(log, claim)
        evaluation = draft_evaluation(
            checkout,
            log.journal,
            pending,
            path=chain.name,
            step=contract.id,
            project=chain.name,
            walk=None,
            snapshot=chain.snapshot,
            specification=chain.definition.specification,
        )
        log.add_verdict(contract, evaluation, "evaluate", **changes)


def _require_committed(
    checkout: Checkout, gate: Gate, claim: ContractRecord, uncommitted: list[str]
) -> None:
    """Refuse if any of the work is not committed. Without `deliverables`, every file is work."""
    if names_files(gate.deliverables):
        files = select_files([*gate.deliverables, *list_expected_files(gate)], uncommitted)
    else:
        files = drop_local_files(checkout.store, uncommitted, claim.claimed or "")
    if files or checkout.store.head().commit is None:
        message = f"the work is not all committed: {some(files, 5) or 'there is no commit'}"
        hint = "commit it, or have git ignore it; no retry was used"
        raise Refusal(Code.UNCOMMITTED, message, hint, files=files)


def _run_gate(
    checkout: Checkout, contract: Contract, claim: ContractRecord, deliverables: Deliverables
) -> PendingEvaluation:
    """Mark the contract as being evaluated, and run its gate. Without a verdict, undo the mark."""
    with append_to_chain(checkout) as log:
        _require_same_claim(log, claim)
        expires = now(claim.lease or DEFAULT_LEASE_SECONDS)
        log.add(claim.chain, contract.id, "submit", status="evaluating", expires=expires)
    try:
        pending = evaluate_gate(
            checkout,
            contract.gate,
            deliverables,
            task=contract.description,
            state={},
            began=claim.claimed or "",
        )
        if checkout.store.head().commit != deliverables.commit:
            hint = "hand the work in again; no retry was used"
            raise Refusal(Code.UNCOMMITTED, "HEAD moved while the gate ran", hint)
    except BaseException:
        with append_to_chain(checkout) as log:
            if log.is_still_open(claim):
                log.add(claim.chain, contract.id, "abort", status=claim.working_status)
        raise
    return pending


def _require_same_claim(log: ChainLog, claim: ContractRecord) -> None:
    if log.is_still_open(claim):
        return
    message = f"the claim on {claim.label} ended before its work was evaluated"
    hint = Hint(
        "nothing was decided; claim with a longer ", Option("lease"), ", or renew it as you go"
    )
    raise Refusal(Code.NOT_CLAIMED, message, hint)
