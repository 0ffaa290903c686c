"""How an open page learns that it is out of date."""

from syncd.base.canonical import digest
from syncd.repo.checkout import Checkout
from syncd.storage.records.layout import RECORD_REFS


def read_stamp(checkout: Checkout) -> str:
    """Return a text that changes with HEAD and with the records. It reads refs, and no index."""
    store = checkout.store
    refs = [record_ref.ref for record_ref in RECORD_REFS]
    for remote in store.remotes():
        refs += [record_ref.tracking_ref(remote) for record_ref in RECORD_REFS]
    return digest(repr([store.head(), *map(store.ref, refs)]).encode())[:16]
