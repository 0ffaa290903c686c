"""Compiles a small commit by validating only what it touches, so that its cost does not grow with the library.

That is sound only while the library has no error, before or after. In any doubt, all of it is validated.
"""

import json
from collections import defaultdict
from itertools import islice

from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.check.read_set import Inputs, changed
from syncd.core.definitions.layout import Layout, Slot
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store
from syncd.storage.index.database import AMONG, Database
from syncd.storage.index.definitions.compile import store_diagnostics, store_entries
from syncd.storage.index.parse_cache import StoredMemo

_MOST_FILES = 200


def patch(database: Database, store: Store, memo: StoredMemo, commit: str) -> bool:
    """False if it has changed nothing, and the whole must be compiled."""
    ((before, config, broken, stored),) = database.rows(
        "SELECT commit_id, config, broken, inputs FROM _meta"
    )
    if not config or json.loads(broken) or not store.has(before):
        return False
    source, inputs = Committed(store, commit), json.loads(stored)
    edited = _edited(Committed(store, before), source, Layout(json.loads(config)), inputs)
    if not edited or any(_names_other_files(database, file) for file in edited):
        return False
    if database.value("SELECT 1 FROM diagnostics WHERE code = 'not-read'"):
        return False  # These are about the library as a whole.
    files, named = _with_dependents(database, edited), defaultdict(list)
    for file, slot in edited.items():
        named[slot.kind, slot.name].append(file)

    def find(kind: str, name: str) -> list[str]:
        rows = database.rows(
            "SELECT file FROM _definitions WHERE name = ? AND kind = ?", name, kind
        )
        return [*named[kind, name], *(row[0] for row in rows)]

    with memo.in_use(is_whole=False):
        catalog = Catalog(source, memo, Part(files, find, source.node))
    diagnostics = catalog.diagnostics()
    if not catalog.entries or any(
        one["severity"] == "error" or one["code"] == "not-read" for one in diagnostics
    ):
        return False
    covered = {
        *files,
        *(entry.file for entry in catalog.entries),
        *(one["file"] for one in diagnostics),
    }
    sql = f"SELECT id, file, key FROM _definitions WHERE file {AMONG}"
    store_entries(database, catalog, database.rows(sql, json.dumps(list(covered))))
    kept = [
        dict(row)
        for row in database.rows("SELECT * FROM diagnostics ORDER BY id")
        if row["file"] not in covered
    ]
    store_diagnostics(database, sorted([*kept, *diagnostics], key=lambda one: one["file"]))
    inputs |= changed(inputs, source) | catalog.inputs
    database.run(
        "UPDATE _meta SET commit_id = ?, inputs = ?", commit, json.dumps(inputs, sort_keys=True)
    )
    return True


def _edited(
    before: Committed, after: Committed, layout: Layout, inputs: Inputs
) -> dict[str, Slot] | None:
    """None unless all that changed is plain files of directives, helpers and paths."""
    folders = [f"{folder}/" for folder in layout.folders()]
    if changed(inputs, after).keys() - folders or not all(map(str.isascii, inputs)):
        return None
    if any(f"{folder}SKILL.md" in inputs for folder in folders):
        return None  # Every file there counts toward that skill.
    edited = {}
    differences = (one for folder in layout.folders() for one in after.differences(before, folder))
    for file, *nodes in islice(differences, _MOST_FILES):
        slot = layout.slot(file)
        if (
            not slot
            or slot.kind == "suite"
            or not file.isascii()
            or any(one and one.kind != "file" for one in nodes)
        ):
            return None
        edited[file] = slot
    return edited if len(edited) < _MOST_FILES else None


def _names_other_files(database: Database, file: str) -> bool:
    """What it no longer names would stay among the inputs."""
    return bool(
        database.value(
            "SELECT 1 FROM _references WHERE file = ? AND +kind IN ('file', 'skill')", file
        )
    )


def _with_dependents(database: Database, edited: dict[str, Slot]) -> set[str]:
    sql = """SELECT d.file, d.kind, d.name FROM _references r JOIN _definitions d USING (file)
        WHERE r.name = ? AND r.kind = ?"""
    files, waiting = set(edited), [(slot.kind, slot.name) for slot in edited.values()]
    seen = set(waiting)
    while waiting:
        kind, name = waiting.pop()
        for file, its_kind, its_name in database.rows(sql, name, kind):
            files.add(file)
            # One directive takes nothing from another but its name, so nothing passes on from there.
            if (its_kind, its_name) not in seen and not kind == its_kind == "directive":
                seen.add((its_kind, its_name))
                waiting.append((its_kind, its_name))
    return files
