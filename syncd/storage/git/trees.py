"""Work on whole trees that skips equal subtrees, so its cost follows the change and not the size."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from syncd.storage.git.store import FILE, FOLDER, Item, Store

Change = tuple[str, str | None, str | None]

# Another clone may send folders nested deeper than the stack. Those below this are kept, and not looked into.
DEEPEST = 100


def changed_files(
    store: Store, old: str | None, new: str | None, prefix: str = ""
) -> Iterator[Change]:
    """Each file that differs, with its old and new id."""
    if old == new or prefix.count("/") > DEEPEST:
        return
    if old is None:
        yield from _all_files(store, new, prefix, [])
        return
    before, after = store.items(old), store.items(new)
    for name in sorted(
        name for name in before.keys() | after.keys() if before.get(name) != after.get(name)
    ):
        (old_tree, old_blob), (new_tree, new_blob) = (
            _split(before.get(name)),
            _split(after.get(name)),
        )
        if old_blob != new_blob:
            yield prefix + name, old_blob, new_blob
        yield from changed_files(store, old_tree, new_tree, f"{prefix}{name}/")


def _all_files(store: Store, tree: str | None, prefix: str, found: list[Change]) -> list[Change]:
    for name, item in sorted(store.items(tree).items()):
        folder, blob = _split(item)
        if blob:
            found.append((prefix + name, None, blob))
        elif folder and prefix.count("/") < DEEPEST:
            _all_files(store, folder, f"{prefix}{name}/", found)
    return found


def with_files(store: Store, tree: str | None, files: Mapping[str, str]) -> str:
    """A tree that also holds these blobs, by path."""
    changes: dict[str, Item] = {}
    below: dict[str, dict[str, str]] = defaultdict(dict)
    for path, blob in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below[name][rest] = blob
        else:
            changes[name] = Item(FILE, blob)
    present = store.items(tree) if below else {}
    for name, inner in below.items():
        changes[name] = Item(FOLDER, with_files(store, _split(present.get(name))[0], inner))
    return store.write_tree(tree, changes)


def union(store: Store, ours: str, theirs: str, depth: int = 0) -> str:
    """A tree with the files of both. Where they disagree, every clone picks the same: a folder, else the smaller id."""
    if ours == theirs:
        return ours
    present = store.items(ours)
    changes: dict[str, Item] = {}
    for name, other in store.items(theirs).items():
        own = present.get(name)
        if own is None:
            chosen = other
        elif own.mode == other.mode == FOLDER and depth < DEEPEST:
            chosen = Item(FOLDER, union(store, own.id, other.id, depth + 1))
        else:
            chosen = min(own, other, key=lambda item: (item.mode != FOLDER, item.id, item.mode))
        if chosen != own:
            changes[name] = chosen
    return store.write_tree(ours, changes) if changes else ours


def without(store: Store, tree: str, mask: str, folders: Collection[str]) -> str:
    """A tree less the files that `mask` has too, in these of its folders. A folder that is left empty goes."""
    present, masks = store.items(tree), store.items(mask)
    changes = _removals(
        store, present, {name: item for name, item in masks.items() if name in folders}
    )
    return store.write_tree(tree, changes) if changes else tree


def _removals(
    store: Store, present: Mapping[str, Item], masks: Mapping[str, Item], depth: int = 0
) -> dict[str, Item | None]:
    changes: dict[str, Item | None] = {}
    for name in present.keys() & masks.keys() if depth <= DEEPEST else ():
        (folder, blob), (mask, named) = _split(present[name]), _split(masks[name])
        if blob and named:
            changes[name] = None
        elif folder and mask:
            items = store.items(folder)
            if inner := _removals(store, items, store.items(mask), depth + 1):
                is_emptied = len(inner) == len(items) and not any(inner.values())
                changes[name] = (
                    None if is_emptied else Item(FOLDER, store.write_tree(folder, inner))
                )
    return changes


def folder_in(store: Store, tree: str | None, path: str) -> str | None:
    for name in filter(None, path.split("/")):
        tree = _split(store.items(tree).get(name))[0]
    return tree


def has_file(store: Store, tree: str, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return _split(store.items(folder_in(store, tree, folder)).get(name))[1] is not None


def _split(item: Item | None) -> tuple[str | None, str | None]:
    """An item as (tree, blob). Links and submodules are neither."""
    if item is None:
        return None, None
    return (item.id if item.mode == FOLDER else None), (
        item.id if item.mode >> 12 == FILE >> 12 else None
    )
