"""Joins a project's walk to the contract that it is for. Other walks load nothing of chains."""

from syncd.base.replies.core import Position
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord


def find_walked_claim(checkout: Checkout, project: str) -> ContractRecord | None:
    """Return the open claim that a project's walks are for."""
    chains = checkout.records().chains
    for claim in chains.list_walking_claims(project):
        if claim.walk and not chains.has_later_walk(project, claim.walk):
            return claim
    return None


def add_contract(checkout: Checkout, position: Position) -> Position:
    """Return the reply about a walk with its contract, if it has one."""
    claim = find_walked_claim(checkout, position["project"])
    if claim is None:
        return position
    from syncd.chains.position import add_walked_contract

    return add_walked_contract(checkout, position, claim)


def renew_walked_claim(checkout: Checkout, project: str) -> None:
    """Begin the lease again of the claim that a project's walk is for, if there is one."""
    claim = find_walked_claim(checkout, project)
    if claim is None:
        return
    from syncd.chains.renewal import renew_lease

    renew_lease(checkout, claim)


def require_independent_walker(checkout: Checkout, project: str | None) -> None:
    """Refuse a step to an actor who may not work on the contract that its walk is for."""
    claim = find_walked_claim(checkout, checkout.project(project))
    if claim is None:
        return
    from syncd.chains.independence import Independence
    from syncd.chains.status import load_chain

    chain = load_chain(checkout, claim.chain)
    if claim.contract in chain.definition.contracts:
        with checkout.journal() as journal:
            Independence(checkout, chain).require(claim.contract, journal.actor)
