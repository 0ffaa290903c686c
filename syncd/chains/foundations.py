"""Find the commits that a contract builds on."""

from collections.abc import Iterable

from syncd.base.replies.chains import Foundation
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.repo.checkout import Checkout

_DEEPEST_SPAWN = 20


def list_foundations(
    checkout: Checkout, chain: LoadedChain, contract: Contract
) -> list[Foundation]:
    """List the work of the contracts that this one depends on, and its own last try.

    In a spawned chain, a contract that depends on nothing builds on what its spawner depends on.
    """
    commits = _find_work(checkout, chain, [*contract.depends_on, contract.id], prefix="")
    if not contract.depends_on:
        for spawner in checkout.records().chains.spawners(chain.name):
            parent = load_chain(checkout, spawner.chain)
            needed = parent.require_contract(spawner.contract).depends_on
            commits |= _find_work(checkout, parent, needed, prefix=f"{spawner.chain}/")

    store = checkout.store
    head = store.head().commit
    return [
        Foundation(
            contract=name,
            commit=commit,
            present=head is not None and store.contains(head, commit),
            fetched=store.has(commit),
        )
        for name, commit in commits.items()
    ]


def _find_work(
    checkout: Checkout, chain: LoadedChain, names: Iterable[str], prefix: str, depth: int = 0
) -> dict[str, str]:
    """Map contracts to the commits handed in for them. A spawned chain's contracts stand for it."""
    commits: dict[str, str] = {}
    for name in names:
        spawns = chain.definition.contracts[name].spawns
        work = chain.state.contract_state(name).work
        if spawns and depth < _DEEPEST_SPAWN:
            child = load_chain(checkout, spawns)
            contracts = child.definition.contracts
            commits |= _find_work(checkout, child, contracts, f"{spawns}/", depth + 1)
        elif work:
            commits[prefix + name] = work
    return commits
