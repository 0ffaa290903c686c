"""Work on whole trees. It skips equal subtrees, so its cost follows the change and not the size."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from syncd.core.definitions.source import Search
from syncd.storage.git.objects import FILE, FOLDER, Item, decode_tree
from syncd.storage.git.store import Store

Blobs = Mapping[str, str | None]  # Ids by path. None is a file that is absent.
# A path, and its old and new blob. Not a class, as a rebuild makes one for every record.
Change = tuple[str, str | None, str | None]

# Another clone may send folders nested deeper than the stack. Those are kept, but not looked into.
MAX_DEPTH = 100


def diff_commits(store: Store, old: str | None, new: str | None) -> Iterator[Change]:
    """Yield each file that differs between two commits. None is a commit with no files."""
    old_tree = store.find_tree(old) if old else None
    new_tree = store.find_tree(new) if new else None
    return diff_trees(store, old_tree, new_tree)


def diff_trees(
    store: Store, old: str | None, new: str | None, prefix: str = ""
) -> Iterator[Change]:
    """Yield each file that differs between two trees. Links and submodules are passed over."""
    if old == new or prefix.count("/") > MAX_DEPTH:
        return
    if old is None:
        additions: list[Change] = []
        _collect_additions(store, new, prefix, additions)
        yield from additions
        return
    before = store.items(old)
    after = store.items(new)
    names = [name for name in before.keys() | after.keys() if before.get(name) != after.get(name)]
    for name in sorted(names):
        old_item = before.get(name)
        new_item = after.get(name)
        if _as_blob(old_item) != _as_blob(new_item):
            yield prefix + name, _as_blob(old_item), _as_blob(new_item)
        yield from diff_trees(store, _as_tree(old_item), _as_tree(new_item), f"{prefix}{name}/")


def _collect_additions(
    store: Store, tree: str | None, prefix: str, additions: list[Change]
) -> None:
    for name, item in sorted(store.items(tree).items()):
        if item.is_file:
            additions.append((prefix + name, None, item.id))
        elif item.mode == FOLDER and prefix.count("/") < MAX_DEPTH:
            _collect_additions(store, item.id, f"{prefix}{name}/", additions)


def search_tree(store: Store, tree: str, search: Search, folder: str = "") -> list[str]:
    """Return the paths that a search takes. A folder that it remembers is not read."""

    def look_inside() -> list[str]:
        found = []
        prefix = folder + "/" if folder else ""
        # With `store.items`, a partial clone would go on to fetch the files of every folder.
        for name, item in decode_tree(tree, store.read(tree)).items():
            path = prefix + name
            if item.mode != FOLDER:
                if search.takes(path, is_file=item.is_file):
                    found.append(path)
            elif search.enters(path) and path.count("/") < MAX_DEPTH:
                found += search_tree(store, item.id, search, path)
        return found

    return search.recall(folder, tree, look_inside)


def edit_tree(store: Store, tree: str | None, blobs: Blobs) -> str:
    """Write a tree with these files added, replaced or removed.

    An executable file stays so, and a folder that is left empty goes.
    """
    present = store.items(tree)
    changes: dict[str, Item | None] = {}
    by_folder: dict[str, dict[str, str | None]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, _, rest = path.partition("/")
        if rest:
            by_folder[name][rest] = blob
        elif blob is None:
            changes[name] = None
        else:
            replaced = present.get(name)
            changes[name] = Item(replaced.mode if replaced and replaced.is_file else FILE, blob)
    for name, inner_blobs in by_folder.items():
        subtree = edit_tree(store, _as_tree(present.get(name)), inner_blobs)
        changes[name] = Item(FOLDER, subtree) if store.items(subtree) else None
    return store.write_tree(tree, changes)


def unite_trees(store: Store, ours: str, theirs: str, depth: int = 0) -> str:
    """Write a tree with the files of both."""
    if ours == theirs:
        return ours
    present = store.items(ours)
    changes: dict[str, Item] = {}
    for name, their_item in store.items(theirs).items():
        our_item = present.get(name)
        if our_item is None:
            chosen = their_item
        elif our_item.mode == their_item.mode == FOLDER and depth < MAX_DEPTH:
            chosen = Item(FOLDER, unite_trees(store, our_item.id, their_item.id, depth + 1))
        else:
            chosen = min(our_item, their_item, key=_rank_in_conflict)
        if chosen != our_item:
            changes[name] = chosen
    return store.write_tree(ours, changes) if changes else ours


def _rank_in_conflict(item: Item) -> tuple[bool, str, int]:
    """Rank items so that every clone picks the same: a folder, or else the smaller id."""
    return item.mode != FOLDER, item.id, item.mode


def subtract_tree(store: Store, tree: str, mask: str, folders: Collection[str]) -> str:
    """Write `tree` less the files at the paths that `mask` has, within these top folders.

    A folder that is left empty goes.
    """
    masked = {name: item for name, item in store.items(mask).items() if name in folders}
    changes = _find_removals(store, store.items(tree), masked, depth=0)
    return store.write_tree(tree, changes) if changes else tree


def _find_removals(
    store: Store, present: Mapping[str, Item], masked: Mapping[str, Item], depth: int
) -> dict[str, Item | None]:
    if depth > MAX_DEPTH:
        return {}
    changes: dict[str, Item | None] = {}
    for name in present.keys() & masked.keys():
        item = present[name]
        mask = masked[name]
        if item.is_file and mask.is_file:
            changes[name] = None
        elif item.mode == mask.mode == FOLDER:
            inner_items = store.items(item.id)
            inner_changes = _find_removals(store, inner_items, store.items(mask.id), depth + 1)
            if not inner_changes:
                continue
            if len(inner_changes) == len(inner_items) and not any(inner_changes.values()):
                changes[name] = None
            else:
                changes[name] = Item(FOLDER, store.write_tree(item.id, inner_changes))
    return changes


def find_folder(store: Store, tree: str | None, path: str) -> str | None:
    """Return the tree at `path`, if there is one."""
    for name in path.split("/"):
        if name:
            tree = _as_tree(store.items(tree).get(name))
    return tree


def has_file(store: Store, tree: str, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    item = store.items(find_folder(store, tree, folder)).get(name)
    return item is not None and item.is_file


def _as_tree(item: Item | None) -> str | None:
    return item.id if item and item.mode == FOLDER else None


def _as_blob(item: Item | None) -> str | None:
    return item.id if item and item.is_file else None
