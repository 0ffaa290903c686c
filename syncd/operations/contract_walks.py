"""Joins a project's walk to the contract that it is for. Other walks load nothing of chains."""

from typing import TYPE_CHECKING

from syncd.base.replies.core import Position
from syncd.repo.checkout import Checkout
from syncd.walks.project import Project

if TYPE_CHECKING:
    from syncd.storage.records.chain_records import ContractRecord


def find_walked_claim(checkout: Checkout, project: str) -> "ContractRecord | None":
    """Return the open claim that a project's walks are for."""
    records = checkout.records()
    if not records.has_chains():
        return None
    chains = records.chains
    for claim in chains.list_walking_claims(project):
        if claim.walk and not chains.has_later_walk(project, claim.walk):
            return claim
    return None


def warn_of_lost_claim(project: Project) -> None:
    """Warn if the project's latest walk was for a claim that lost to another clone's."""
    if not project.records.has_chains():
        return
    chains = project.records.chains
    lost = chains.find_lost_claim(project.name)
    walk = project.latest_walk
    if lost is None or walk is None or not lost.expires or not lost.walk:
        return
    # Ids are in order of time, and a claim is recorded after its walk begins.
    is_its_walk = lost.walk <= walk.id < lost.id
    if is_its_walk and chains.contract_head(lost.chain, lost.contract).worktree != project.name:
        project.checkout.warn(
            f"two clones claimed {lost.label} at once, and the other's claim counts, "
            "so this worktree cannot hand it in"
        )


def add_contract(checkout: Checkout, position: Position) -> Position:
    """Return the reply about a walk with its contract, if it has one."""
    claim = find_walked_claim(checkout, position["project"])
    if claim is None:
        return position
    from syncd.chains.position import add_walked_contract

    return add_walked_contract(checkout, position, claim)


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
