"""Whether this clone has records that the remote lacked at the last fetch."""

from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_commits
from syncd.storage.records.layout import RECORDS
from syncd.storage.records.tombstones import load_tombstones


def has_unsent(store: Store, remote: str) -> bool:
    ours = store.ref(RECORDS.ref)
    if ours is None:
        return False
    changes = diff_commits(store, store.ref(RECORDS.tracking_ref(remote)), ours)
    tombstones = load_tombstones(store, remote)
    return any(old is None and not tombstones.covers(file) for file, old, _ in changes)
