"""Record a person's decision on a contract: accept it, reject it, or have it tried again."""

from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Position
from syncd.chains.independence import Independence
from syncd.chains.log import ChainLog, append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.spawning import settle_spawners
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.gates.lapses import find_lapse
from syncd.gates.record import draft_decision
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord
from syncd.walks.log import require_latest

Decision = Literal["accept", "reject", "retry"]

STATUSES_OPEN_TO = {
    "accept": ("waiting", "escalated", "failed"),
    "reject": ("waiting", "escalated", "passed"),
    "retry": ("waiting", "escalated", "failed"),
}


def resolve_contract(
    checkout: Checkout, chain: str, name: str, decision: Decision, reason: str, after: str | None
) -> Position:
    with append_to_chain(checkout) as log:
        loaded = load_chain(checkout, chain)
        contract = loaded.require_contract(name)
        head = log.contract_head(chain, name)
        require_latest(head, after)
        _require_resolvable(loaded, contract, decision)
        if decision == "accept" and log.journal.is_actor_named:
            Independence(checkout, loaded).require(name, log.journal.actor)
        evaluation = checkout.records().chains.find_evaluation(head.evaluation)
        is_waiting = loaded.state.statuses[name] == "waiting"

        if evaluation and is_waiting and decision != "retry":
            waiting = evaluation.replace(threshold=contract.gate.threshold)
            decided = draft_decision(log.journal, waiting, reason, is_accepted=decision == "accept")
            log.add_verdict(contract, decided, decision, note=reason)
        elif decision == "accept":
            # A pass that has lapsed must not take the person's word down with it.
            has_lapsed = (
                evaluation
                and evaluation.passed
                and find_lapse(checkout.records(), evaluation, contract.gate)
            )
            basis = None if has_lapsed else head.evaluation
            log.add_pass(chain, contract, decision, note=reason, evaluation=basis)
        else:
            _send_back(log, head, decision, reason)
    settle_spawners(checkout, chain)
    return chain_position(checkout, chain, name)


def _require_resolvable(chain: LoadedChain, contract: Contract, decision: Decision) -> None:
    label = f"{chain.name}/{contract.id}"
    status = chain.state.statuses[contract.id]
    if contract.spawns:
        raise Refusal(
            Code.NOTHING_TO_RESOLVE,
            f"{label} stands as the chain {contract.spawns} does",
            f"name a contract of that: {contract.spawns}/CONTRACT",
            status=status,
        )
    if status not in STATUSES_OPEN_TO[decision]:
        raise Refusal(
            Code.NOTHING_TO_RESOLVE,
            f"there is nothing to {decision}: {label} {chain.state.why(contract.id)}",
            Hint(Call("status"), " lists what waits for a person"),
            status=status,
        )


def _send_back(log: ChainLog, head: ContractRecord, decision: Decision, reason: str) -> None:
    feedback = f"A person sent this back: {reason}"
    if head.feedback:
        feedback += f"\n\n{head.feedback}"
    log.add(
        head.chain,
        head.contract,
        decision,
        status="failed",
        failures=0 if decision == "retry" else head.failures,
        expires=None,
        note=reason,
        feedback=feedback,
    )
