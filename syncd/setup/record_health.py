"""The checkup of the records, for `doctor`."""

from syncd.base.errors import Fault
from syncd.base.replies.core import Checkup
from syncd.repo.checkout import Checkout
from syncd.setup import checkups
from syncd.storage.git import program
from syncd.storage.git.store import Store
from syncd.storage.records.layout import RECORD_REFS
from syncd.storage.records.merge import require_own_kind


def check_records(checkout: Checkout) -> Checkup:
    checkout.clear_warnings()
    try:
        _require_sound_refs(checkout.store)
        records = checkout.records()
    except Fault as fault:
        return checkups.problem("records", fault.message, fault.hint)
    if checkout.warnings:
        return checkups.warning("records", checkout.warnings[0])
    if program.answer(checkout.location, "var", "GIT_COMMITTER_IDENT") is None:
        message = "git has no identity, so their author is `syncd`"
        return checkups.warning("records", message, "set user.name and user.email")
    return checkups.ok("records", f"{records.count():,}, all readable")


def _require_sound_refs(store: Store) -> None:
    """Read each ref of records or transcripts, which raises Fault if it is damaged."""
    for target in RECORD_REFS:
        require_own_kind(store, target, store.ref(target.ref))
        for remote in store.remotes():
            store.ref(target.tracking_ref(remote))
