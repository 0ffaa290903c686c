"""Keeps whoever worked on one contract from another that must be independent of it."""

from collections.abc import Iterator

from syncd.base.hints import Call, Hint
from syncd.chains.spawning import list_descendants
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord
from syncd.walks.independence import Part, find_own_part, refuse_same_agent

# Whoever held a contract may have left work in it, even if another handed that in.
_WORKING_EVENTS = ("claim", "renew", "submit", "evaluate", "pass", "fail")


class Independence:
    """Who may not work on a chain's contracts. It reads each one's history once at most.

    `below` are the chains that this one spawns and that are being asked about, so a circle ends.
    """

    def __init__(self, checkout: Checkout, chain: LoadedChain, below: tuple[str, ...] = ()) -> None:
        self._checkout = checkout
        self._chain = chain
        self._records = checkout.records().chains
        self._parts: dict[str, list[Part]] = {}
        # A spawned chain does its spawner's work, and is held to the same.
        self._inherited: list[Part] = []
        for spawner in self._records.spawners(chain.name):
            if spawner.chain not in below:
                parent = load_chain(checkout, spawner.chain)
                above = Independence(checkout, parent, (*below, chain.name))
                self._inherited += above.list_rival_parts(spawner.contract)

    def allows(self, contract: str, actor: str) -> bool:
        return find_own_part(self.list_rival_parts(contract), actor) is None

    def require(self, contract: str, actor: str) -> None:
        part = find_own_part(self.list_rival_parts(contract), actor)
        if part is None:
            return
        label = f"{self._chain.name}/{contract}"
        way_on = Hint(Call("claim", self._chain.name), " finds other work")
        if contract in self._chain.state.held:
            way_on = Hint("if you hold it, ", Call("claim", label, release=True), " gives it back")
        raise refuse_same_agent(label, part, Hint("leave it to another agent; ", way_on))

    def list_rival_parts(self, contract: str) -> list[Part]:
        """List who worked on the contracts that this one must be independent of."""
        contracts = self._chain.definition.contracts
        parts = list(self._inherited)
        for rival in contracts[contract].independent_of:
            if rival not in self._parts:
                self._parts[rival] = list(self._list_parts(contracts[rival]))
            parts += self._parts[rival]
        return parts

    def _list_parts(self, contract: Contract) -> Iterator[Part]:
        """Yield everyone who has worked on a contract, or in the chains that do its work."""
        label = f"{self._chain.name}/{contract.id}"
        lines = [label]
        if contract.spawns:
            lines = [contract.spawns, *list_descendants(self._checkout, contract.spawns)]
        for line in lines:
            records = self._records.list_records(line)
            history = [record for record in records if isinstance(record, ContractRecord)]
            yield from (Part(label, actor) for actor in self._list_walkers(history))
            for record in history:
                # A spawner's pass has no visit. It is recorded by whoever happens to come by.
                if record.visit is not None and record.event in _WORKING_EVENTS:
                    yield Part(label, record.acted_by)

    def _list_walkers(self, history: list[ContractRecord]) -> Iterator[str]:
        """Yield whoever reported a step of a contract's walks. `history` is newest first."""
        latest = {record.walk: record for record in reversed(history) if record.walk}
        heads = {record.label: record for record in reversed(history)}
        for claim in latest.values():
            is_open = claim.expires and claim is heads[claim.label]
            for walk in self._records.list_walk_ids(claim.worktree, claim.walk):
                for record in self._checkout.records().list_walk(walk):
                    if record.type in ("done", "submit") and (is_open or record.id < claim.id):
                        yield record.acted_by
