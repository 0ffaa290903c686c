"""How an open page learns that it is out of date."""

import contextlib
import os

from syncd.base.canonical import digest
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import Layout
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_status
from syncd.storage.records.layout import RECORD_REFS


def read_stamp(checkout: Checkout) -> str:
    """Return a text that changes with HEAD and with the records. It reads refs, and no index."""
    store = checkout.store
    refs = [record_ref.ref for record_ref in RECORD_REFS]
    for remote in store.remotes():
        refs += [record_ref.tracking_ref(remote) for record_ref in RECORD_REFS]
    return digest(repr([store.head(), *map(store.ref, refs)]).encode())[:16]


def read_edit_stamp(checkout: Checkout) -> str:
    """Return a text that changes whenever a definition is saved, added or deleted."""
    location = checkout.location
    watched = [CONFIG_FILE, *Layout(checkout.config()).folders()]
    saves: dict[str, tuple[int, int] | None] = {}
    for file in sorted(list_status(location, watched)):
        saves[file] = None
        with contextlib.suppress(OSError):  # It is deleted.
            status = os.stat(os.path.join(location.top, file))
            saves[file] = (status.st_mtime_ns, status.st_size)
    return digest(repr(saves).encode())[:16]
