"""Settles an attempt at a contract that names no path. Its one conversation holds the claim."""

from collections.abc import Callable

from syncd.agents.driver.copies import describe_undoing, name_aside_ref
from syncd.agents.driver.runnable import Attempt, Result
from syncd.agents.driver.worktrees import Worktree
from syncd.chains.holder import is_claim_open
from syncd.chains.log import append_to_chain
from syncd.chains.status import load_chain
from syncd.core.definitions.litter import is_by_product
from syncd.repo.checkout import Checkout
from syncd.storage.git import own_worktrees
from syncd.storage.records.chain_records import ContractRecord

_RESULTS = {
    "passed": Result("success", "passed"),
    "failed": Result("failure", "failed, and goes back for rework"),
    "escalated": Result("failure", "failed, and is escalated"),
    "waiting": Result("waiting", "handed in, for a person's verdict"),
}


class PlainContract:
    def __init__(self, user: Checkout, worktree: Worktree, mask: Callable[[str], str]) -> None:
        self._user = user
        self._worktree = worktree
        self._mask = mask

    def find_result(self, attempt: Attempt) -> Result | None:
        head = self._find_head(attempt)
        if is_claim_open(head, attempt.assignment.visit):
            return None
        if _is_overtaken(head, attempt):
            return Result(None, "overtaken, as someone else ended its claim", is_overtaken=True)
        return describe_status(head.status)

    def close_attempt(self, attempt: Attempt) -> None:
        head = self._find_head(attempt)
        if not _is_overtaken(head, attempt) and head.commit:
            # A failure hands in no work, but its record has the commit that it was reported at.
            self._set_aside_since(head.commit if head.event == "fail" else head.work, attempt)
        if head.status != "failed":
            self._worktree.remove()

    def fail_attempt(self, attempt: Attempt, note: str) -> None:
        assignment = attempt.assignment
        note = self._mask(note)
        feedback = "The last try ended without a report."
        with append_to_chain(self._user) as log:
            chain = load_chain(self._user, assignment.project)
            contract = chain.require_contract(assignment.step)
            if is_claim_open(log.contract_head(chain.name, contract.id), assignment.visit):
                log.add_failure(chain.name, contract, "fail", feedback, note=note, evaluation=None)

    def abandon_attempt(self, attempt: Attempt, reason: str) -> None:
        self._worktree.release_claims()

    def _find_head(self, attempt: Attempt) -> ContractRecord:
        chains = self._user.records().chains
        return chains.contract_head(attempt.assignment.project, attempt.assignment.step)

    def _set_aside_since(self, reported: str | None, attempt: Attempt) -> None:
        """Take the worktree back to the commit that was reported, and keep what came after it."""
        store = self._worktree.checkout.store
        why = f"after the report of {attempt.label}"
        self._worktree.commit(f"Changes by {attempt.assignment.actor} {why}")
        if reported is None or store.head().commit == reported:
            return
        changed = own_worktrees.list_changed(store.location, reported)
        edited = [file for file in changed if not is_by_product(file)]
        if edited:
            ref = name_aside_ref(attempt.assignment)
            own_worktrees.keep_head(store.location, ref)
            self._user.warn(describe_undoing(edited, why, ref))
        own_worktrees.reset(store.location, reported)


def describe_status(status: str) -> Result:
    """Say what became of a contract that has this status after its hand-in."""
    return _RESULTS.get(status, _RESULTS["failed"])


def _is_overtaken(head: ContractRecord, attempt: Attempt) -> bool:
    return head.visit != attempt.assignment.visit or head.event == "release"
