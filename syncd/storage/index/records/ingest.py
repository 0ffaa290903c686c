"""Brings the records index from one set of tips to another.

The result depends on the set of records alone, not on the order in which they arrived.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress

from syncd.core.formats.schema import is_valid
from syncd.storage.git.bulk import list_files
from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_trees
from syncd.storage.index.database import Database
from syncd.storage.index.evals.backlog import compile_backlog
from syncd.storage.index.records.loader import EMPTY_BODY, Loader, NotAnAppend
from syncd.storage.index.records.tables import SCHEMA
from syncd.storage.index.scrub import request_scrub
from syncd.storage.records.layout import RECORDS, REMOVABLE, TOMBSTONES
from syncd.storage.records.merge import require_own_kind

Tips = Sequence[str | None]

_OWN_TIPS = 2  # Any after these is a fork's, whose tombstones must not hide this clone's records.
# A rebuild holds this many files' names at a time, so its memory does not grow with the records.
_FILES_AT_ONCE = 10_000
_FEWEST_TO_SKIM = 2_000  # Fewer files are read in a tenth of a second.

_ALL_FILES = "SELECT file, blob FROM _files ORDER BY file"
_UNREAD_FILES = """
SELECT file, blob FROM _files
WHERE file IN (SELECT value FROM _unread_files, json_each(files)) ORDER BY file"""
_ANY_RESULTS = "SELECT 1 FROM _iteration_records UNION ALL SELECT 1 FROM _attempts LIMIT 1"
_COUNT_SKIPPED = "SELECT count(*) FROM _skipped"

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
    if old is None or not any(old) or not _try_to_append(database, store, old, new):
        _rebuild(database, store, new)
    database.insert("_meta", [{"id": 1, "tips": list(new)}])


def compile_results(database: Database, store: Store) -> None:
    """Read what a rebuild left unread, and fill the tables of eval results."""
    database.run("PRAGMA secure_delete = ON")  # As in `ingest`.
    with database.in_bulk():
        if database.value("SELECT 1 FROM _unread_files LIMIT 1"):
            tips = json.loads(database.value("SELECT tips FROM _meta"))
            _load_unread_files(database, store, tips)
        compile_backlog(database, store)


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
    had_results = database.value(_ANY_RESULTS)
    _load_afresh(database, store, tips, may_skim=not had_results)
    if had_results:
        with database.in_bulk():
            compile_backlog(database, store)


def _load_afresh(database: Database, store: Store, tips: Tips, *, may_skim: bool) -> None:
    from syncd.storage.index.records.skim import Skimmer  # An append has no use for it.

    for table in SCHEMA.tables.keys() - {"_meta"}:
        database.run(f"DELETE FROM {table}")
    with database.in_bulk():
        database.run_many(_ADD_FILE, _list_all_files(store, tips))
        tombstones = database.rows("SELECT file FROM _files WHERE file GLOB ?", TOMBSTONES + "*")
        for (tombstone,) in tombstones:
            redacted = tombstone.removeprefix(TOMBSTONES)
            if redacted.startswith(REMOVABLE):
                database.run("DELETE FROM _files WHERE file = ?", redacted)

        is_large = database.value("SELECT count(*) FROM _files") >= _FEWEST_TO_SKIM
        if may_skim and is_large:
            _load_selected(database, Skimmer(database, store), _ALL_FILES)
        else:
            _load_selected(database, Loader(database, store, is_rebuild=True), _ALL_FILES)
    if tombstones:
        request_scrub(database)


def _load_unread_files(database: Database, store: Store, tips: Tips) -> None:
    skipped_before = database.value(_COUNT_SKIPPED)
    database.run("DELETE FROM records WHERE type = 'attempt' AND body = ?", EMPTY_BODY)
    _load_selected(database, Loader(database, store, is_rebuild=True), _UNREAD_FILES)
    database.run("DELETE FROM _unread_files")
    if database.value(_COUNT_SKIPPED) != skipped_before:
        # A malformed attempt has no right to its id, which another file may have been refused.
        _load_afresh(database, store, tips, may_skim=False)


def _load_selected(database: Database, loader: Loader, query: str) -> None:
    with closing(database.run(query)) as files:
        files.row_factory = None  # Tuples are quicker.
        loader.load(iter(lambda: files.fetchmany(_FILES_AT_ONCE), []))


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
