"""How a clone's records stand to the remote's, as far as can be told without the network."""

import os
from fnmatch import fnmatchcase

from syncd.storage.git.store import Store
from syncd.storage.git.trees import changed_files
from syncd.storage.records.layout import RECORDS
from syncd.storage.records.tombstones import known_tombstones


def has_remote(store: Store, remote: str) -> bool:
    return bool(store.setting(f"remote.{remote}.url"))


def remote_for_records(store: Store, configured: str | None) -> str:
    """What a remote is called is each clone's own choice, so the clone's setting comes before the repository's."""
    if chosen := store.setting("syncd.remote") or ([configured] if configured else []):
        return chosen[-1]
    if not has_remote(store, "origin") and len(names := store.remotes()) == 1:
        return names[0]
    return "origin"


def doubt_about_history(store: Store, remote: str) -> str | None:
    """For a clone with no tracking branch: why it may lack records that exist."""
    for other in store.remotes():
        if store.ref(RECORDS.tracking_ref(other)) and not os.path.exists(_mark(store, other)):
            return f"{other} has records, and this clone reads {remote}'s; `git config syncd.remote {other}` changes that"
    if _may_have_missed_it(store, remote):
        return f"this clone has not fetched the records of {remote}, so it may lack history; run `syncd sync`"
    return None


def _may_have_missed_it(store: Store, remote: str) -> bool:
    if not has_remote(store, remote) or os.path.exists(_mark(store, remote)):
        return False
    sources = (
        refspec.lstrip("+").partition(":")[0] for refspec in store.setting(f"remote.{remote}.fetch")
    )
    is_covered = any(fnmatchcase(f"refs/heads/{RECORDS.branch}", source) for source in sources)
    # CI checkouts keep the usual refspec, and then fetch one commit by its id.
    return not is_covered or os.path.exists(os.path.join(store.location.common_dir, "shallow"))


def note_asked(store: Store, remote: str) -> None:
    """Remembers that the remote has been asked, since one with no records leaves no tracking branch to show it."""
    os.makedirs(os.path.dirname(_mark(store, remote)), exist_ok=True)
    with open(_mark(store, remote), "ab"):
        pass


def has_unsent(store: Store, remote: str) -> bool:
    ours, theirs = store.ref(RECORDS.ref), store.ref(RECORDS.tracking_ref(remote))
    if ours is None:
        return False
    changes = changed_files(store, store.tree_of(theirs) if theirs else None, store.tree_of(ours))
    tombstones = known_tombstones(store, remote)
    return any(was is None and not tombstones.name(file) for file, was, _ in changes)


def _mark(store: Store, remote: str) -> str:
    return store.location.of_clone("local", "synced", remote.replace("/", "%"))
