"""Chains that spawn chains. Such a contract passes when the chain that it spawns is completed."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.chains.log import append_to_chain
from syncd.chains.status import load_chain
from syncd.core.engine.chain import criteria_key
from syncd.repo.checkout import Checkout


def require_ready_spawner(checkout: Checkout, name: str) -> None:
    """Refuse to start a chain that others spawn, until one of them is ready for it."""
    spawners = [*checkout.records().chains.spawners(name), *checkout.definitions().spawners(name)]
    parents = {parent: load_chain(checkout, parent).state for parent, _ in spawners}
    # HEAD may have a contract that its chain, as it is pinned, does not.
    waiting = [
        (parent, contract) for parent, contract in spawners if contract in parents[parent].statuses
    ]
    if not waiting or any(contract in parents[parent].ready for parent, contract in waiting):
        return
    parent, contract = waiting[0]
    message = f"{name} is spawned by {parent}/{contract}, which {parents[parent].why(contract)}"
    raise Refusal(Code.NOT_READY, message, Hint(Call("claim", parent), " comes to it in its turn"))


def settle_spawners(checkout: Checkout, name: str) -> None:
    """Record that each contract that spawns this chain has passed or reopened, and so on upward."""
    unsettled = [name]
    seen = set()
    while unsettled:
        child = unsettled.pop()
        seen.add(child)
        for spawner in checkout.records().chains.spawners(child):
            _settle_contracts(checkout, spawner.chain)
            if spawner.chain not in seen:
                unsettled.append(spawner.chain)


def list_descendants(checkout: Checkout, name: str) -> list[str]:
    """List the started chains that this one spawns, at any depth, the nearest first."""
    chains = checkout.records().chains
    parents = {
        child: {spawner.chain for spawner in chains.spawners(child)} for child in chains.started()
    }
    family = [name]
    for parent in family:  # It grows as this runs.
        for child in parents:
            if parent in parents[child] and child not in family:
                family.append(child)
    return family[1:]


def _settle_contracts(checkout: Checkout, name: str) -> None:
    with append_to_chain(checkout) as log:
        state = load_chain(checkout, name).state
        for contract in state.chain.contracts.values():
            if not contract.spawns:
                continue
            recorded = state.contract_state(contract.id)
            has_passed = state.statuses[contract.id] == "passed"
            if has_passed and recorded.criteria != criteria_key(contract):
                log.add_pass(name, contract, "pass")
            elif recorded.status == "passed" and not has_passed:
                log.add(name, contract.id, "reopen", status="pending", criteria=None)
