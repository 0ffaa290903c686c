"""How a clone's records stand to the remote's, as far as can be told without the network."""

import os
from fnmatch import fnmatchcase

from syncd.base.hints import Call, Hint
from syncd.storage.git.store import Store
from syncd.storage.records.layout import RECORDS


def has_remote(store: Store, remote: str) -> bool:
    return bool(store.setting(f"remote.{remote}.url"))


def choose_records_remote(store: Store, configured: str | None) -> str:
    """Return the remote that records are shared with. `configured` is from .syncd.yaml."""
    # What a remote is called is each clone's own choice, so the clone's setting comes first.
    own_setting = store.setting("syncd.remote")
    if own_setting:
        return own_setting[-1]
    if configured:
        return configured
    if has_remote(store, "origin"):
        return "origin"
    remotes = store.remotes()
    return remotes[0] if len(remotes) == 1 else "origin"


def explain_missing_history(store: Store, remote: str) -> Hint | None:
    """Say why a clone with no tracking branch may lack records that exist, if it may."""
    for other in store.remotes():
        if store.ref(RECORDS.tracking_ref(other)) and not _was_synced(store, other):
            return Hint(
                f"{other} has records, and this clone reads {remote}'s; "
                f"`git config syncd.remote {other}` changes that"
            )
    if has_remote(store, remote) and not _was_synced(store, remote) and _is_narrow(store, remote):
        return Hint(
            f"this clone has not fetched the records of {remote}, so it may lack history; run ",
            Call("sync"),
        )
    return None


def note_synced(store: Store, remote: str) -> None:
    """Remember a sync, since a remote with no records leaves no tracking branch to show it."""
    mark = _mark_file(store, remote)
    os.makedirs(os.path.dirname(mark), exist_ok=True)
    with open(mark, "ab"):
        pass


def _is_narrow(store: Store, remote: str) -> bool:
    """Return whether the clone's own fetches may have left the records out."""
    # CI checkouts keep the usual refspec, and then fetch one commit by its id.
    if os.path.exists(os.path.join(store.location.common_dir, "shallow")):
        return True
    refspecs = store.setting(f"remote.{remote}.fetch")
    patterns = [refspec.lstrip("+").partition(":")[0] for refspec in refspecs]
    return not any(fnmatchcase(f"refs/heads/{RECORDS.branch}", pattern) for pattern in patterns)


def _was_synced(store: Store, remote: str) -> bool:
    return os.path.exists(_mark_file(store, remote))


def _mark_file(store: Store, remote: str) -> str:
    return store.location.clone_path("local", "synced", remote.replace("/", "%"))
