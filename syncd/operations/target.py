"""Works out what a name stands for: a step of a project's walk, or a contract of a chain."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.repo.checkout import Checkout
from syncd.walks.project import Project


class StepTarget(NamedTuple):
    project: str | None  # None for this worktree's own
    step: str


class ContractTarget(NamedTuple):
    chain: str
    contract: str  # Empty if only the chain was named, so that the chain can list its contracts.


def resolve_target(
    checkout: Checkout, name: str, project: str | None, *, follow_claims: bool
) -> StepTarget | ContractTarget:
    """Resolve STEP, CHAIN/CONTRACT, or CONTRACT with its chain as the project.

    With `follow_claims`, CONTRACT alone is enough where this worktree has claimed it.
    """
    if "/" in name:
        from syncd.chains.status import split_contract

        chain, contract = split_contract(name)
        return ContractTarget(chain, contract or "")
    if project is not None and is_chain(checkout, project):
        return ContractTarget(project, name)

    walk = Project(checkout, project).latest_walk
    if walk and not walk.has_ended and walk.step == name:
        return StepTarget(project, name)

    chains = checkout.records().chains
    if follow_claims:
        claimed_in = chains.find_claiming_chains(checkout.project(None), name)
        if claimed_in:
            return ContractTarget(claimed_in[0], name)
    # A step that the project's latest walk has reached may share its name with a chain.
    is_step = walk is not None and name in walk.steps
    if not is_step and chains.pinned_snapshot(name):
        return ContractTarget(name, "")
    return StepTarget(project, name)


def is_chain(checkout: Checkout, name: str) -> bool:
    """Return whether `name` is a chain.

    Until the chain has started, a project of that name with an unfinished walk wins.
    """
    records = checkout.records()
    if records.chains.pinned_snapshot(name):
        return True
    # The caller may be reading the work tree, where HEAD's faults are beside the point.
    with checkout.without_warnings():
        if not checkout.definitions().is_chain(name):
            return False
    head = records.latest_record(name)
    return head is None or head.walk is None or head.walk.ended is not None


def require_not_chain(checkout: Checkout, project: str | None) -> None:
    """Refuse a chain where only a project will do."""
    if project is not None and is_chain(checkout, project):
        message = f"{project} is a chain, which has no state and no steps"
        raise Refusal(Code.IS_A_CHAIN, message, "name another project")
