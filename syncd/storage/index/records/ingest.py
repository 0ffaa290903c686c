"""Brings the records index from one set of tips to another.

The result depends on the set of records alone, not on the order in which they arrived.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress

from syncd.core.formats.schema import is_valid
from syncd.storage.git.bulk import list_files
from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_trees
from syncd.storage.index.database import Database
from syncd.storage.index.evals.backlog import compile_backlog
from syncd.storage.index.records.loader import Loader, NotAnAppend
from syncd.storage.index.records.tables import SCHEMA
from syncd.storage.index.scrub import request_scrub
from syncd.storage.records.layout import RECORDS, REMOVABLE, TOMBSTONES
from syncd.storage.records.merge import require_own_kind

Tips = Sequence[str | None]

_OWN_TIPS = 2  # Any after these is a fork's, whose tombstones must not hide this clone's records.
# A rebuild holds this many files' names at a time, so its memory does not grow with the records.
_FILES_AT_ONCE = 10_000

# Where two tips differ in a file, the smaller id wins.
_ADD_FILE = """
INSERT INTO _files VALUES (?, ?)
ON CONFLICT (file) DO UPDATE SET blob = min(blob, excluded.blob)"""


def warm_up() -> None:
    """Load the validator of records, which is most of the cost of indexing one."""
    is_valid("record", {})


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
        in_order = sorted(files.items())
        database.insert_cells("_files", in_order)
        Loader(database, store, is_rebuild=False).load([in_order])
        return True
    return False


def _rebuild(database: Database, store: Store, tips: Tips) -> None:
    # Another process may be reading the results, and must not find them gone.
    had_results = database.value("SELECT 1 FROM _iteration_records LIMIT 1")
    for table in SCHEMA.tables:
        database.run(f"DELETE FROM {table}")
    with database.in_bulk():
        for file, blob in _list_all_files(store, tips):
            database.run(_ADD_FILE, file, blob)
        tombstones = database.rows("SELECT file FROM _files WHERE file GLOB ?", TOMBSTONES + "*")
        for (tombstone,) in tombstones:
            redacted = tombstone.removeprefix(TOMBSTONES)
            if redacted.startswith(REMOVABLE):
                database.run("DELETE FROM _files WHERE file = ?", redacted)

        files = database.run("SELECT file, blob FROM _files ORDER BY file")
        with closing(files):
            batches = iter(lambda: files.fetchmany(_FILES_AT_ONCE), [])
            Loader(database, store, is_rebuild=True).load(batches)
        if had_results:
            compile_backlog(database, store)
    if tombstones:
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


def _list_all_files(store: Store, tips: Tips) -> Iterator[tuple[str, str]]:
    """Yield each file at any of the tips, with its blob. A file may come more than once."""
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
                yield file.encode("ascii", "backslashreplace").decode(), blob
        last_tree = tree
