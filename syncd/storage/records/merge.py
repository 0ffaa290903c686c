"""Merges two histories of records.

The result is the union of their files, less what tombstones name, so it cannot conflict.
"""

import re

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.storage.git import program
from syncd.storage.git.damaged_refs import find_damage
from syncd.storage.git.objects import FOLDER
from syncd.storage.git.store import Store
from syncd.storage.git.trees import unite_trees
from syncd.storage.records.layout import BLOBS, RECORDS, TOMBSTONES, RecordRef
from syncd.storage.records.tombstones import Tombstones, load_tombstones

_SHARD = re.compile(r"[0-9]{4}-[0-9]{2}$|[0-9a-f]{2}$")  # A month, or the start of a hash.


def merge_commits(
    store: Store,
    target: RecordRef,
    remote: str,
    ours: str | None,
    theirs: str | None,
    author: tuple[str, str],
) -> str | None:
    """Return a merge of both commits, which is one of the two where that will do."""
    require_own_kind(store, target, ours)
    tips = list(dict.fromkeys(tip for tip in (ours, theirs) if tip))
    trees = [store.find_tree(tip) for tip in tips if not is_foreign(store, target, tip)]
    if not trees:
        return ours
    tree = unite_trees(store, trees[0], trees[-1])
    # Even a transcript's tombstone lies with the records, as those reach every clone.
    tombstones = Tombstones(store, tree) if target == RECORDS else load_tombstones(store, remote)
    tree = tombstones.remove_from(tree)

    for tip in tips:
        # Descent is not enough, since a later commit may have deleted a file.
        if store.find_tree(tip) == tree and all(_contains(store, tip, other) for other in tips):
            return tip
    message = "Merge records\n" if len(tips) == 2 else "Remove what was redacted\n"
    return store.write_commit(tree, tips, message, author)


def require_own_kind(store: Store, target: RecordRef, tip: str | None) -> None:
    """Raise Fault if the clone's own ref is at a commit of some other branch."""
    if tip is None or not is_foreign(store, target, tip):
        return
    damage = find_damage(store.location, target.ref)  # The remedy is that of any damaged ref.
    if damage:
        message = f"{target.ref} is damaged: its commit has no {target.folder.rstrip('/')}"
        raise Fault(Code.UNREADABLE_REPOSITORY, message, damage.hint)


def is_foreign(store: Store, target: RecordRef, commit: str) -> bool:
    """Return whether a commit is of some other branch, pushed under the name of `target`.

    Its files, once in the union, could never leave it.
    """
    top = store.items(store.find_tree(commit))
    ours = [item for name, item in top.items() if f"{name}/" in (target.folder, BLOBS, TOMBSTONES)]
    if CONFIG_FILE not in top:
        return bool(top) and not ours
    # Code may have a folder of such a name, but hardly one that is sharded as ours are.
    folders = [item.id for item in ours if item.mode == FOLDER]
    return not any(_SHARD.match(name) for folder in folders for name in store.items(folder))


def _contains(store: Store, commit: str, ancestor: str) -> bool:
    if commit == ancestor:
        return True
    result = program.attempt(store.location, "merge-base", "--is-ancestor", ancestor, commit)
    return result.returncode == 0
