"""Brings the records index from one set of tips to another.

The result depends on the set of records alone, not on the order in which they arrived.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from syncd.storage.git.bulk import list_files
from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_trees
from syncd.storage.index.database import Database
from syncd.storage.index.records.loader import Loader, NotAnAppend
from syncd.storage.index.records.tables import SCHEMA
from syncd.storage.index.scrub import request_scrub
from syncd.storage.records.layout import RECORDS, REMOVABLE, TOMBSTONES
from syncd.storage.records.merge import require_own_kind

Tips = Sequence[str | None]

_OWN_TIPS = 2  # Any after these is a fork's, whose tombstones must not hide this clone's records.


def ingest(database: Database, store: Store, old: Tips | None, new: Tips) -> None:
    require_own_kind(store, RECORDS, new[0])
    # Always, since a page that is freed today may hold what is redacted tomorrow.
    database.run("PRAGMA secure_delete = ON")
    if old is None or not _try_to_append(database, store, old, new):
        _rebuild(database, store, new)
    database.insert("_meta", [{"id": 1, "tips": list(new)}])


def _try_to_append(database: Database, store: Store, old: Tips, new: Tips) -> bool:
    with suppress(NotAnAppend):
        files = _list_added_files(database, store, old, new)
        Loader(database, store, is_rebuild=False).load(files)
        return True
    return False


def _rebuild(database: Database, store: Store, tips: Tips) -> None:
    for table in SCHEMA.tables:
        database.run(f"DELETE FROM {table}")
    files = _list_all_files(store, tips)
    redacted = [file.removeprefix(TOMBSTONES) for file in files if file.startswith(TOMBSTONES)]
    for file in redacted:
        if file.startswith(REMOVABLE):
            files.pop(file, None)
    with database.in_bulk():
        Loader(database, store, is_rebuild=True).load(files)
    if redacted:
        request_scrub(database)


def _list_added_files(database: Database, store: Store, old: Tips, new: Tips) -> dict[str, str]:
    """Map each new file to its blob. Raise NotAnAppend if more happened than that."""
    added: dict[str, str] = {}
    for before, after in zip(old, new, strict=True):
        if before and not store.has(before):
            raise NotAnAppend
        old_tree = store.find_tree(before) if before else None
        new_tree = store.find_tree(after) if after else None
        for file, old_blob, blob in diff_trees(store, old_tree, new_tree):
            _note_change(database, added, file, old_blob, blob)
    return added


def _note_change(
    database: Database, added: dict[str, str], file: str, old_blob: str | None, blob: str | None
) -> None:
    if not file.isascii():
        raise NotAnAppend
    tombstone = TOMBSTONES + file
    sql = "SELECT file, blob FROM _files WHERE file IN (?, ?)"
    indexed = dict(database.rows(sql, file, tombstone))
    if tombstone in indexed and file.startswith(REMOVABLE):
        return
    if old_blob or not blob:
        raise NotAnAppend

    known_blob = added.get(file) or indexed.get(file)
    if known_blob == blob:
        return
    if known_blob or file.startswith(TOMBSTONES):
        raise NotAnAppend
    added[file] = blob


def _list_all_files(store: Store, tips: Tips) -> dict[str, str]:
    """Map each file at any of the tips to its blob. Where they differ, the smaller id wins."""
    files: dict[str, str] = {}
    last_tree = None
    for number, tip in enumerate(tips):
        if not tip:
            continue
        tree = store.find_tree(tip)
        listed: Iterable[tuple[str, str | None]]
        if last_tree:
            listed = ((file, blob) for file, _, blob in diff_trees(store, last_tree, tree))
        else:
            listed = list_files(store, tree)
        for file, blob in listed:
            if blob and (number < _OWN_TIPS or not file.startswith(TOMBSTONES)):
                name = file.encode("ascii", "backslashreplace").decode()
                files[name] = min(blob, files.get(name, blob))
        last_tree = tree
    return files
