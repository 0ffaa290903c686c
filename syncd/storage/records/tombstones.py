"""What tombstones keep out.

`tombstones/FILE` names FILE by its path alone, so all clones agree without parsing it.
"""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.storage.git.store import Store
from syncd.storage.git.trees import find_folder, has_file, subtract_tree
from syncd.storage.records.layout import BLOBS, RECORDS, REMOVABLE, TOMBSTONES

_REMOVABLE_NAMES = [folder.rstrip("/") for folder in REMOVABLE]


class Tombstones:
    """The tombstones in some trees of records."""

    def __init__(self, store: Store, *trees: str) -> None:
        self._store = store
        roots = (find_folder(store, tree, TOMBSTONES) for tree in trees)
        self._roots = {root for root in roots if root}

    def covers(self, file: str) -> bool:
        """Return whether a tombstone names this file."""
        if not file.startswith(REMOVABLE):
            return False
        return any(has_file(self._store, root, file) for root in self._roots)

    def reaches(self, folder: str) -> bool:
        """Return whether a tombstone names anything in this folder."""
        return any(find_folder(self._store, root, folder) for root in self._roots)

    def remove_from(self, tree: str) -> str:
        """Write `tree` without the files that the tombstones name."""
        for root in self._roots:
            tree = subtract_tree(self._store, tree, root, _REMOVABLE_NAMES)
        return tree


def load_tombstones(store: Store, remote: str) -> Tombstones:
    """Return the clone's own tombstones, and those that it has only fetched."""
    tips = (store.ref(RECORDS.ref), store.ref(RECORDS.tracking_ref(remote)))
    return Tombstones(store, *(store.find_tree(tip) for tip in tips if tip))


def drop_redacted(store: Store, remote: str, contents: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """Return the files that may be written, of these new ones. Refuses a redacted snapshot."""
    # Only a file that is named by its content can be made again after it was redacted.
    if all(file.startswith((RECORDS.folder, TOMBSTONES)) for file in contents):
        return contents
    tombstones = load_tombstones(store, remote)
    redacted = {file for file in contents if tombstones.covers(file)}
    # A record can do without its transcript, but nothing could read one without its snapshot.
    if any(file.startswith(BLOBS) for file in redacted):
        raise redacted_snapshot_error()
    return {file: content for file, content in contents.items() if file not in redacted}


def redacted_snapshot_error() -> Refusal:
    return Refusal(
        Code.REDACTED,
        "a snapshot of exactly these definitions was redacted, so they cannot be recorded again",
        "pull the commit that takes out what leaked, or make one, and try again",
    )
