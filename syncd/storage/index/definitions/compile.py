"""Brings the definitions index into line with a source, rewriting only the definitions that changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from syncd.base.canonical import digest
from syncd.base.wording import printable
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.documents import select
from syncd.storage.index.chains.tables import chain_rows
from syncd.storage.index.database import Database, as_json
from syncd.storage.index.definitions import tables
from syncd.storage.index.definitions.tables import Row
from syncd.storage.index.triggers.tables import user_rows
from syncd.storage.records.snapshots import encode_chain_snapshot, encode_snapshot

_BATCH = 500


def store_catalog(database: Database, catalog: Catalog, commit: str | None) -> None:
    store_entries(database, catalog, database.rows("SELECT id, file, key FROM _definitions"))
    _store_findings(database, catalog, commit)


def store_entries(
    database: Database, catalog: Catalog, replaced: Iterable[tuple[int, str, str]]
) -> None:
    """`replaced` has the number, file and key of each stored definition that the catalog speaks for."""
    served = {entry.file: entry for entry in catalog.entries if entry.left_out is None}
    stored = set()
    for number, file, key in replaced:
        if file in served and served[file].key == key:
            stored.add(file)
        else:
            _remove(database, number, file)
    new = [entry for file, entry in served.items() if file not in stored]
    for start in range(0, len(new), _BATCH):
        _add(database, catalog, new[start : start + _BATCH])


def store_diagnostics(database: Database, diagnostics: Iterable[Mapping[str, Any]]) -> None:
    database.run("DELETE FROM diagnostics")
    database.insert(
        "diagnostics", [{**found, "id": number} for number, found in enumerate(diagnostics, 1)]
    )


def _remove(database: Database, number: int, file: str) -> None:
    database.run("DELETE FROM _definitions WHERE id = ?", number)
    database.run("DELETE FROM _search WHERE rowid = ?", number)
    for table in tables.OWNED:
        database.run(f"DELETE FROM {table} WHERE file = ?", file)


def _add(database: Database, catalog: Catalog, entries: list[Entry]) -> None:
    rows: dict[str, list[Row]] = defaultdict(list)
    numbers = count((database.value("SELECT max(id) FROM _definitions") or 0) + 1)
    for number, entry in zip(numbers, entries, strict=False):
        document = catalog.document(entry)
        description = document.get("description", "")
        own = {"file": entry.file, "is_user": entry.is_user}
        identity = {"id": number, "key": entry.key, "kind": entry.kind, "name": entry.name}
        rows["_definitions"].append(
            own | identity | {"description": description, "document": document}
        )
        for table, row in _rows(catalog, entry):
            rows[table].append(row | own)
        keywords = "\n".join([*document.get("keywords", ()), document.get("category", "")])
        database.run(
            "INSERT INTO _search (rowid, name, keywords, description, instructions) VALUES (?, ?, ?, ?, ?)",
            *(number, entry.name, keywords, description, document.get("instructions", "")),
        )
    for table, batch in rows.items():
        database.insert(table, batch)


def _rows(catalog: Catalog, entry: Entry) -> Iterator[tuple[str, Row]]:
    document = catalog.document(entry)
    if entry.kind == "directive":
        yield from tables.directive_rows(entry.name, document)
        if entry.is_user or "trigger" in document:
            yield from user_rows(entry.name, document, catalog.helpers_of(entry))
    elif entry.kind == "helper":
        yield from tables.helper_rows(entry.name, document)
    elif entry.kind == "suite":
        yield from tables.suite_rows(entry.name, document)
    elif is_chain(document):
        directives = catalog.directives_of(entry)
        yield from chain_rows(
            entry.name,
            document,
            directives,
            digest(encode_chain_snapshot(entry.name, document, directives)),
        )
    else:
        snapshot = digest(encode_snapshot(entry.name, document, catalog.directives_of(entry)))
        yield from tables.path_rows(entry.name, document, snapshot)
    for kind, name, _ in entry.references:
        yield (
            "_references",
            {"id": f"{entry.kind}:{entry.name} {kind}:{name}", "kind": kind, "name": name},
        )


def _left_out_waits(catalog: Catalog) -> Iterator[Row]:
    """While a path is broken, an agent must still not set what it will wait for once it is mended."""
    for entry in catalog.entries:
        if entry.kind == "path" and entry.left_out:
            for _, condition in select(catalog.document(entry), "steps.*.waits_for"):
                try:
                    parse_condition(condition)
                except ConditionError:
                    continue
                yield {"path_id": printable(entry.name), "waits_for": as_json(condition)}


def _store_findings(database: Database, catalog: Catalog, commit: str | None) -> None:
    diagnostics = catalog.diagnostics()
    store_diagnostics(database, diagnostics)
    database.run("DELETE FROM _left_out")
    left_out = [
        {"file": entry.file, "kind": entry.kind, "name": entry.name, "reason": entry.left_out}
        for entry in catalog.entries
        if entry.left_out
    ]
    database.insert(
        "_left_out", [{key: printable(text) for key, text in row.items()} for row in left_out]
    )
    database.run("DELETE FROM _left_out_waits")
    database.insert("_left_out_waits", list(_left_out_waits(catalog)))
    meta = {
        "id": 1,
        "commit_id": commit or "",
        "config": as_json(catalog.config if catalog.is_configured else None),
        "broken": sorted({found["file"] for found in diagnostics if found["severity"] == "error"}),
        "inputs": {printable(path): seen for path, seen in sorted(catalog.inputs.items())},
    }
    database.insert("_meta", [meta])
