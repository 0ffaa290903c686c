"""Denies edits between the end of a contract's walk and its hand-in, which would refuse them."""

from syncd.base.hints import Call
from syncd.base.wording import printable
from syncd.core.definitions.state import describe_state
from syncd.operations.contract_walks import find_walked_claim
from syncd.repo.checkout import Checkout
from syncd.storage.git.work_tree import inspect_work_tree


def object_to_late_edit(checkout: Checkout, file: str) -> str | None:
    """Return why a file may not change in a worktree that has no walk under way, if it may not."""
    claim = find_walked_claim(checkout, checkout.project(None))
    if claim is None:
        return None
    from syncd.chains.status import load_chain  # Other worktrees need not load these.
    from syncd.chains.walked_work import WalkedWork

    chain = load_chain(checkout, claim.chain)
    contract = chain.definition.contracts.get(claim.contract)
    if contract is None or contract.path is None or contract.id not in chain.state.held:
        return None
    problem = (
        f"the walk for {claim.label} has ended, "
        f"so a change to {printable(file)} could not be handed in. "
    )
    work = WalkedWork(checkout, chain.definition, contract, claim)
    if work.find_fault():
        release = Call("claim", claim.label, release=True)
        return f"{problem}{Call('claim', claim.label)} begins another, and {release} gives it back."
    if file in work.find_differences(inspect_work_tree(checkout.store)):
        return None  # The edit may put it back.
    start = str(Call("start", contract.path))
    if contract.input:
        start += f", and set {describe_state(contract.input)}"
    return (
        f"{problem}Commit the work, and hand it in with {Call('done', claim.label)}. "
        f"To change more, first begin another walk with {start}."
    )
