"""Renews a contract's claim when a step of its walk is reported."""

from syncd.base.errors import SyncdError
from syncd.base.hints import Call, Hint
from syncd.chains.holder import is_claim_open
from syncd.chains.log import ChainLog, append_to_chain
from syncd.chains.status import load_chain
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.clock import now


def renew_lease(checkout: Checkout, claim: ContractRecord) -> None:
    """Give a claim its whole lease again. One that ran out is renewed if it is still free."""
    if claim.synced:
        _renew_on_remote(checkout, claim)
        return
    with append_to_chain(checkout) as log:
        _add_renewal(checkout, log, claim)


def _renew_on_remote(checkout: Checkout, claim: ContractRecord) -> None:
    """Other clones would not see a renewal made here, and it could later undo their claim."""
    from syncd.chains.remote_claim import record_if_remote_accepts  # Slow to import.

    try:
        record_if_remote_accepts(checkout, lambda log: _add_renewal(checkout, log, claim))
    except SyncdError as error:  # The step is recorded, so this is no reason to fail.
        again = Call("claim", claim.label, sync=True)
        problem = f"the claim on {claim.label} was not renewed: {error.message}; "
        checkout.warn(Hint(problem, again, " tries again"))


def _add_renewal(checkout: Checkout, log: ChainLog, claim: ContractRecord) -> None:
    head = log.contract_head(claim.chain, claim.contract)
    if not is_claim_open(head, claim.visit) or not head.lease:
        checkout.warn(f"this worktree no longer holds {claim.label}, so it cannot hand it in")
        return
    state = load_chain(checkout, claim.chain).state
    expires = now(head.lease)
    if claim.contract in state.held:
        log.add(claim.chain, claim.contract, "renew", expires=expires)
    elif claim.contract in state.ready:
        log.add(claim.chain, claim.contract, "renew", status=head.working_status, expires=expires)
