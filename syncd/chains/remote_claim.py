"""Records something only if the remote takes it first, so that of clones that race, exactly one wins."""

from collections.abc import Callable
from typing import TypeVar

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.chains.log import ChainLog
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import push_setting
from syncd.repo.sync.sync import sync
from syncd.storage.git.remotes import Remote
from syncd.storage.records.layout import RECORDS, SHELVES
from syncd.storage.records.sync import MOST_TRIES, Pusher

Decision = TypeVar("Decision")

_SECONDS = 60


def record_if_remote_accepts(
    checkout: Checkout, decide: Callable[[ChainLog], Decision]
) -> Decision:
    """`decide` runs again on the newer records whenever another clone gets in first."""
    remote = Remote(checkout.location, checkout.remote(), _SECONDS)
    if push_setting(checkout) == "none" or not remote.branches().keys() - {
        shelf.branch for shelf in SHELVES
    }:
        hint = "push a branch to it, and see that records.push is not none"
        raise Refusal(
            Code.CANNOT_AGREE,
            f"this clone cannot push records to {remote.name}, so it cannot claim there",
            hint,
        )
    pusher = Pusher(checkout.store, remote, RECORDS)
    for attempt in range(MOST_TRIES):
        sync(checkout, timeout=_SECONDS)
        with checkout.journal() as journal:
            seen = checkout.store.ref(RECORDS.tracking_ref(remote.name))
            journal.absorb(RECORDS)
            added = ChainLog(checkout, journal)
            decision = decide(added)
            if not added.records:
                return decision
            # No ref has it, so if the push is refused it has never been.
            commit = journal.propose(added.message, added.records, added.blobs)
        if pusher.push(commit, seen, attempt) is not None:
            with checkout.journal() as journal:
                journal.absorb(RECORDS, commit)
            return decision
    raise pusher.gave_up()
