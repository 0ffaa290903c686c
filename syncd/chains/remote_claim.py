"""Record a claim only if the remote takes it first, so that of racing clones exactly one wins."""

from collections.abc import Callable
from typing import TypeVar

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.chains.log import ChainLog
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import read_push_setting
from syncd.repo.sync.sync import sync
from syncd.storage.git.remotes import Remote
from syncd.storage.records.layout import RECORD_REFS, RECORDS
from syncd.storage.records.sync import MOST_TRIES, Pusher

Result = TypeVar("Result")

_TIMEOUT_SECONDS = 60


def record_if_remote_accepts(checkout: Checkout, decide: Callable[[ChainLog], Result]) -> Result:
    """Push the records that `decide` adds, and keep them only if the push succeeds.

    Whenever another clone gets in first, `decide` runs again on the newer records.
    """
    remote = Remote(checkout.location, checkout.remote(), _TIMEOUT_SECONDS)
    _require_pushable(checkout, remote)
    pusher = Pusher(checkout.store, remote, RECORDS)
    for attempt in range(MOST_TRIES):
        sync(checkout, timeout=_TIMEOUT_SECONDS)
        with checkout.journal() as journal:
            remote_tip = checkout.store.ref(RECORDS.tracking_ref(remote.name))
            journal.absorb(RECORDS)
            log = ChainLog(checkout, journal)
            result = decide(log)
            if not log.records:
                return result
            # No ref has this commit, so if the push is refused it leaves no trace.
            commit = journal.propose(log.commit_message, log.records, log.blobs)
        if pusher.push(commit, remote_tip, attempt) is not None:
            with checkout.journal() as journal:
                journal.absorb(RECORDS, commit)
            return result
    raise pusher.busy_error()


def _require_pushable(checkout: Checkout, remote: Remote) -> None:
    # Records that are pushed before any other branch become a forge's default branch.
    record_branches = {record_ref.branch for record_ref in RECORD_REFS}
    if read_push_setting(checkout) == "none" or remote.branches().keys() <= record_branches:
        raise Refusal(
            Code.CANNOT_AGREE,
            f"this clone cannot push records to {remote.name}, so it cannot claim there",
            "push a branch to it, and see that records.push is not none",
        )
