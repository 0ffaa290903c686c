"""Summarise the chains that have started, for `syncd status` and the report."""

from collections.abc import Iterator

from syncd.base.errors import Refusal
from syncd.base.replies.chains import ChainSummary, ContractSummary
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import ChainState
from syncd.repo.checkout import Checkout


def summarise_chains(checkout: Checkout) -> Iterator[ChainSummary]:
    """Summarise each chain that has started and is not stopped. Warn of any that cannot load."""
    chains = checkout.records().chains
    for name in chains.started():
        if chains.is_stopped(name):
            continue
        try:
            chain = load_chain(checkout, name)
        except Refusal as refusal:
            checkout.warn(str(refusal))
        else:
            yield _summarise_chain(name, chain)


def _summarise_chain(name: str, chain: LoadedChain) -> ChainSummary:
    state = chain.state
    contracts = chain.definition.contracts.values()
    notable = [contract for contract in contracts if _is_notable(state, contract)]
    return ChainSummary(
        chain=name,
        status=chain.status,
        passed=state.passed,
        total=len(state.statuses),
        ready=len(state.ready),
        outdated=chain.is_outdated,
        contracts=[_summarise_contract(state, contract) for contract in notable],
    )


def _is_notable(state: ChainState, contract: Contract) -> bool:
    return (
        state.statuses[contract.id] not in ("pending", "passed")
        or contract.id in state.held
        or contract.spawns in state.halted
    )


def _summarise_contract(state: ChainState, contract: Contract) -> ContractSummary:
    return ContractSummary(
        id=contract.id,
        description=contract.description,
        status=state.statuses[contract.id],
        agent=state.contract_state(contract.id).agent,
        why=state.why(contract.id),
    )
