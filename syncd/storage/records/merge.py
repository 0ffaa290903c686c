"""Merges two histories of records: the union of their files, less what tombstones name. It cannot conflict."""

import re

from syncd.core.definitions.layout import CONFIG_FILE
from syncd.storage.git import program
from syncd.storage.git.store import FOLDER, Store
from syncd.storage.git.trees import union
from syncd.storage.records.layout import BLOBS, RECORDS, TOMBSTONES, RecordRef
from syncd.storage.records.tombstones import Tombstones, known_tombstones

_SHARD = re.compile(r"[0-9]{4}-[0-9]{2}$|[0-9a-f]{2}$")


def merged(
    store: Store,
    shelf: RecordRef,
    remote: str,
    ours: str | None,
    theirs: str | None,
    author: tuple[str, str],
) -> str | None:
    """A commit that descends from both and holds that set of files. It is one of the two where that will do."""
    tips = list(dict.fromkeys(filter(None, (ours, theirs))))
    trees = [store.tree_of(tip) for tip in tips if not is_foreign(store, shelf, tip)]
    if not trees:
        return ours
    tree = union(store, trees[0], trees[-1])
    # Tombstones lie with the records, which reach every clone, whatever shelf they name.
    tree = (
        Tombstones(store, tree) if shelf == RECORDS else known_tombstones(store, remote)
    ).applied_to(tree)
    # The tree is compared too, since a later commit may have deleted a file.
    for later, earlier in zip(tips, reversed(tips), strict=True):
        if store.tree_of(later) == tree and (
            later == earlier or _is_ancestor(store, earlier, later)
        ):
            return later
    return store.write_commit(
        tree, tips, "Merge records\n" if tips[1:] else "Remove what was redacted\n", author
    )


def is_foreign(store: Store, shelf: RecordRef, commit: str) -> bool:
    """Whether it is some other branch under this name. Its files, once in the union, could never leave it."""
    top = store.items(store.tree_of(commit))
    known = [top[name] for name in top if f"{name}/" in (shelf.folder, BLOBS, TOMBSTONES)]
    if CONFIG_FILE in top:
        # Code may have a folder of such a name, but hardly one that is sharded as ours are.
        return not any(
            _SHARD.match(name)
            for one in known
            if one.mode == FOLDER
            for name in store.items(one.id)
        )
    return bool(top) and not known


def _is_ancestor(store: Store, earlier: str, later: str) -> bool:
    return (
        program.attempt(store.location, "merge-base", "--is-ancestor", earlier, later).returncode
        == 0
    )
