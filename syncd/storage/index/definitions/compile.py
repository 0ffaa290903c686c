"""Brings the definitions index into line with a catalog, rewriting only what changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from syncd.base.canonical import digest
from syncd.base.wording import printable
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.documents import Document, select
from syncd.storage.index.chains.rows import make_chain_rows
from syncd.storage.index.checksums import compute_checksum
from syncd.storage.index.database import Database, as_json
from syncd.storage.index.definitions.rows import (
    Row,
    Rows,
    make_directive_rows,
    make_helper_rows,
    make_path_rows,
    make_suite_rows,
)
from syncd.storage.index.definitions.search_rows import add_to_search, remove_from_search
from syncd.storage.index.definitions.tables import TABLES_BY_FILE
from syncd.storage.index.triggers.rows import make_trigger_rows
from syncd.storage.records.snapshots import encode_chain_snapshot, encode_snapshot

_BATCH_SIZE = 500


def store_catalog(database: Database, catalog: Catalog, commit: str | None) -> None:
    """Make the index hold all of `catalog`, and nothing else."""
    store_entries(database, catalog, database.rows("SELECT id, file, key FROM _definitions"))
    diagnostics = catalog.diagnostics()
    store_diagnostics(database, diagnostics)
    _store_left_out(database, catalog)
    broken = {problem["file"] for problem in diagnostics if problem["severity"] == "error"}
    config = as_json(catalog.config if catalog.is_configured else None)
    meta = {
        "id": 1,
        "commit_id": commit or "",
        "config": config,
        "checksum": compute_checksum(config),
        "broken": sorted(broken),
        "inputs": {printable(path): seen for path, seen in sorted(catalog.inputs.items())},
        "found_hash": catalog.found_hash,
    }
    database.run("DELETE FROM _included_names")
    database.insert("_included_names", [{"name": name} for name in catalog.include_claims])
    database.insert("_meta", [meta])


def store_entries(database: Database, catalog: Catalog, replaced: Iterable[Row]) -> None:
    """Store the catalog's sound definitions in place of `replaced`, rows of `_definitions`."""
    to_add = {entry.file: entry for entry in catalog.entries if entry.left_out is None}
    for row in replaced:
        entry = to_add.get(row["file"])
        if entry is not None and entry.key == row["key"]:
            del to_add[entry.file]
        else:
            _remove_definition(database, row["id"], row["file"])
    entries = list(to_add.values())
    for start in range(0, len(entries), _BATCH_SIZE):
        _add_definitions(database, catalog, entries[start : start + _BATCH_SIZE])


def store_diagnostics(database: Database, diagnostics: Iterable[Mapping[str, Any]]) -> None:
    rows = [{**diagnostic, "id": number} for number, diagnostic in enumerate(diagnostics, 1)]
    database.run("DELETE FROM diagnostics")
    database.insert("diagnostics", rows)


def _remove_definition(database: Database, row_id: int, file: str) -> None:
    database.run("DELETE FROM _definitions WHERE id = ?", row_id)
    remove_from_search(database, row_id)
    for table in TABLES_BY_FILE:
        database.run(f"DELETE FROM {table} WHERE file = ?", file)


def _add_definitions(database: Database, catalog: Catalog, entries: list[Entry]) -> None:
    rows_by_table: dict[str, list[Row]] = defaultdict(list)
    last_id = database.value("SELECT max(id) FROM _definitions") or 0
    for row_id, entry in enumerate(entries, last_id + 1):
        document = catalog.document(entry)
        text = as_json(document)
        definition = {
            "id": row_id,
            "file": entry.file,
            "key": entry.key,
            "kind": entry.kind,
            "name": entry.name,
            "description": document.get("description", ""),
            "document": text,
            "checksum": compute_checksum(entry.kind, entry.name, text),
        }
        rows_by_table["_definitions"].append(definition)
        origin = {"file": entry.file, "is_user": entry.is_user}
        for table, row in (
            *_make_content_rows(catalog, entry, document),
            *_make_reference_rows(entry),
        ):
            rows_by_table[table].append(row | origin)
        add_to_search(database, row_id, entry.name, document)
    for table, rows in rows_by_table.items():
        database.insert(table, rows)


def _make_content_rows(catalog: Catalog, entry: Entry, document: Document) -> Rows:
    name = entry.name
    if entry.kind == "directive":
        yield from make_directive_rows(name, document)
        if entry.is_user or "trigger" in document:
            yield from make_trigger_rows(name, document, catalog.load_helpers(entry))
    elif entry.kind == "helper":
        yield from make_helper_rows(name, document)
    elif entry.kind == "suite":
        yield from make_suite_rows(name, document)
    elif is_chain(document):
        directives = catalog.load_directives(entry)
        snapshot = digest(encode_chain_snapshot(name, document, directives))
        yield from make_chain_rows(name, document, directives, snapshot)
    else:
        snapshot = digest(encode_snapshot(name, document, catalog.load_directives(entry)))
        yield from make_path_rows(name, document, snapshot)


def _make_reference_rows(entry: Entry) -> Rows:
    for kind, name, _ in entry.references:
        row = {"id": f"{entry.kind}:{entry.name} {kind}:{name}", "kind": kind, "name": name}
        yield "_references", row


def _store_left_out(database: Database, catalog: Catalog) -> None:
    rows = [
        {
            "file": printable(entry.file),
            "kind": entry.kind,
            "name": printable(entry.name),
            "reason": printable(entry.left_out),
        }
        for entry in catalog.entries
        if entry.left_out
    ]
    database.run("DELETE FROM _left_out")
    database.insert("_left_out", rows)
    database.run("DELETE FROM _left_out_waits")
    database.insert("_left_out_waits", list(_make_left_out_wait_rows(catalog)))


def _make_left_out_wait_rows(catalog: Catalog) -> Iterator[Row]:
    """Yield what broken paths will wait for once they are mended. An agent must not set it."""
    for entry in catalog.entries:
        if entry.kind != "path" or not entry.left_out:
            continue
        for _, condition in select(catalog.document(entry), "steps.*.waits_for"):
            try:
                parse_condition(condition)
            except ConditionError:
                continue
            yield {"path_id": printable(entry.name), "waits_for": as_json(condition)}
