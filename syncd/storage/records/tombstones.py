"""What tombstones keep out. `tombstones/FILE` names FILE by its path alone, so all clones agree without parsing it."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.storage.git.store import Store
from syncd.storage.git.trees import folder_in, has_file, without
from syncd.storage.records.layout import BLOBS, RECORDS, REMOVABLE, TOMBSTONES


class Tombstones:
    """Those in some trees of records."""

    def __init__(self, store: Store, *trees: str) -> None:
        self._store = store
        self._roots = {root for tree in trees if (root := folder_in(store, tree, TOMBSTONES))}

    def name(self, file: str) -> bool:
        return file.startswith(REMOVABLE) and any(
            has_file(self._store, root, file) for root in self._roots
        )

    def reach(self, folder: str) -> bool:
        return any(folder_in(self._store, root, folder) for root in self._roots)

    def applied_to(self, tree: str) -> str:
        for root in self._roots:
            tree = without(self._store, tree, root, [folder.rstrip("/") for folder in REMOVABLE])
        return tree


def known_tombstones(store: Store, remote: str) -> Tombstones:
    """The clone's own, and those that it has only fetched."""
    tips = (store.ref(RECORDS.ref), store.ref(RECORDS.tracking_ref(remote)))
    return Tombstones(store, *(store.tree_of(tip) for tip in tips if tip))


def redacted_before() -> Refusal:
    message = (
        "a snapshot of exactly these definitions was redacted, so they cannot be recorded again"
    )
    return Refusal(
        Code.REDACTED,
        message,
        "pull the commit that takes out what leaked, or make one, and try again",
    )


def admitted(store: Store, remote: str, contents: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """The files that may be written. One that is named by its content can be made again after it was redacted."""
    if all(file.startswith((RECORDS.folder, TOMBSTONES)) for file in contents):
        return contents
    tombstones = known_tombstones(store, remote)
    barred = set(filter(tombstones.name, contents))
    # A record can do without its transcript, but nothing could read one whose snapshot is missing.
    if any(file.startswith(BLOBS) for file in barred):
        raise redacted_before()
    return {file: content for file, content in contents.items() if file not in barred}
