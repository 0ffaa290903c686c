"""Reads new records into the index. The result depends on the set of records alone, not on their order."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.storage.git.bulk import all_files, contents
from syncd.storage.git.sizes import TooLarge
from syncd.storage.git.store import Store
from syncd.storage.git.trees import changed_files
from syncd.storage.index.chains.queries import line_of, settle_lines, winner_and_losers
from syncd.storage.index.chains.tables import pinned_rows
from syncd.storage.index.database import Database
from syncd.storage.index.evals.aggregate import Tally
from syncd.storage.index.scrub import note_unswept
from syncd.storage.index.walks.tables import SCHEMA
from syncd.storage.records.decode import (
    CHAIN_TYPES,
    LOGBOOK_TYPES,
    NotUnderstood,
    body_of,
    read_record,
    read_snapshot,
    read_tombstone,
    require_shape,
)
from syncd.storage.records.layout import REMOVABLE, TOMBSTONES
from syncd.storage.records.snapshots import decode_chain, decode_snapshot
from syncd.storage.records.stand_ins import state_after

Tips = Sequence[str | None]
_BATCH = 200
_OWN_TIPS = 2  # Any after these is a fork's, whose tombstones must not hide this clone's records.
_HEAD = """INSERT OR REPLACE INTO _heads SELECT ?, id, ?, json_extract(body, '$.walk.id'),
    json_extract(body, '$.walk.status') NOT IN ('completed', 'stopped') FROM records WHERE id = ?"""


class _NotAnAppend(Exception):
    """Something was changed, removed or written twice, so only starting again gives the one right answer."""


def ingest(database: Database, store: Store, old: Tips | None, new: Tips) -> None:
    # Always, since a page that is freed today may hold what is redacted tomorrow.
    database.run("PRAGMA secure_delete = ON")
    try:
        if old is None:
            raise _NotAnAppend
        _Reader(database, store, is_rebuild=False).read(_appended(database, store, old, new))
    except _NotAnAppend:
        for table in SCHEMA.tables:
            database.run(f"DELETE FROM {table}")
        files = _union(store, new)
        for tombstone in [file for file in files if file.startswith(TOMBSTONES)]:
            if (target := tombstone.removeprefix(TOMBSTONES)).startswith(REMOVABLE):
                files.pop(target, None)
        with database.in_bulk():
            _Reader(database, store, is_rebuild=True).read(files)
        if any(file.startswith(TOMBSTONES) for file in files):
            note_unswept(database)
    database.insert("_meta", [{"id": 1, "tips": list(new)}])


def _tree(store: Store, commit: str | None) -> str | None:
    return store.tree_of(commit) if commit else None


def _appended(database: Database, store: Store, old: Tips, new: Tips) -> dict[str, str]:
    added: dict[str, str] = {}
    for before, after in zip(old, new, strict=True):
        if before and not store.has(before):
            raise _NotAnAppend
        for file, old_blob, blob in changed_files(store, _tree(store, before), _tree(store, after)):
            if not file.isascii():
                raise _NotAnAppend
            indexed = dict(
                database.rows(
                    "SELECT file, blob FROM _files WHERE file IN (?, ?)", file, TOMBSTONES + file
                )
            )
            if TOMBSTONES + file in indexed and file.startswith(REMOVABLE):
                continue
            known = added.get(file) or indexed.get(file)
            if old_blob or not blob or (known is None and file.startswith(TOMBSTONES)):
                raise _NotAnAppend
            if known is None:
                added[file] = blob
            elif known != blob:
                raise _NotAnAppend
    return added


def _union(store: Store, tips: Tips) -> dict[str, str]:
    files: dict[str, str] = {}
    base = None
    for number, tip in enumerate(tips):
        if not tip:
            continue
        tree = store.tree_of(tip)
        listed = (
            ((file, blob) for file, _, blob in changed_files(store, base, tree))
            if base
            else all_files(store, tree)
        )
        for file, blob in listed:
            if blob and (number < _OWN_TIPS or not file.startswith(TOMBSTONES)):
                name = file.encode("ascii", "backslashreplace").decode()
                files[name] = min(blob, files.get(name, blob))
        base = tree
    return files


class _Reader:
    def __init__(self, database: Database, store: Store, is_rebuild: bool) -> None:
        self._database = database
        self._store = store
        self._is_rebuild = is_rebuild
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._cells: dict[str, list[tuple[object, ...]]] = defaultdict(
            list
        )  # for the tables with a row for most files
        self._ids: set[str] = set()
        self._chain_lines: set[str] = set()
        self._unsettled: set[str] = (
            set()
        )  # projects whose stand-ins may have a new record before them
        self._tally = Tally(database, store)
        self._new: dict[str, list[tuple[int, str, str | None]]] = defaultdict(list)

    def read(self, files: dict[str, str]) -> None:
        listed = sorted(files.items())
        for number, content in enumerate(contents(self._store, [blob for _, blob in listed]), 1):
            file, blob = listed[number - 1]
            self._cells["_files"].append((file, blob))
            try:
                if file.startswith("records/"):
                    self._record(read_record(content or self._store.read(blob)))
                elif file.startswith("blobs/"):
                    self._snapshot(file, content or self._store.read(blob))
                elif file.startswith(TOMBSTONES):
                    self._tombstone(read_tombstone(file, content or self._store.read(blob)))
            except NotUnderstood as error:
                self._rows["_skipped"].append({"file": file, "reason": str(error)})
            except TooLarge as error:
                self._rows["_skipped"].append({"file": file, "reason": error.message})
            if number % _BATCH == 0:
                self._flush()
        self._flush()
        for project, added in self._new.items():
            self._settle_project(project, sorted(added))
        self._carry_state()
        self._tally.settle()
        settle_lines(self._database, self._chain_lines)

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            self._database.insert(table, rows)
        for table, cells in self._cells.items():
            self._database.insert_cells(table, cells)
        self._rows.clear()
        self._cells.clear()

    def _tombstone(self, tombstone: dict[str, Any]) -> None:
        self._record(tombstone)
        if kept := tombstone["stand_in"]:
            self._record(kept | {"redacted": tombstone["id"]})
            if kept["type"] not in (*LOGBOOK_TYPES, *CHAIN_TYPES):
                self._rows["_stand_ins"].append(kept)
                self._unsettled.add(kept["project"])

    def _carry_state(self) -> None:
        """Gives each stand-in the state that the records before it still hold."""
        stand_ins = "_stand_ins JOIN records USING (id) WHERE project = ? ORDER BY sequence, id"
        before = """SELECT json_extract(body, '$.state') FROM _lines JOIN records USING (id)
            WHERE id = ? AND project = ? AND sequence < ?"""
        for project in self._unsettled:
            for record in self._database.bodies(stand_ins, project):
                state = self._database.value(
                    before, record["previous"], project, record["sequence"]
                )
                record["state"] = state_after(record, json.loads(state or "{}"))
                self._database.insert("records", [record | {"body": body_of(record)}])

    def _record(self, record: dict[str, Any]) -> None:
        name = record["id"]
        if not self._is_rebuild and (
            name in self._ids or self._database.value("SELECT 1 FROM records WHERE id = ?", name)
        ):
            raise _NotAnAppend
        if name in self._ids:
            raise NotUnderstood("another record has its id")
        self._ids.add(name)
        self._cells["records"].append(
            (name, record["type"], record["time"], record["author"], body_of(record))
        )
        if record["type"] == "tombstone":
            return
        if record["type"] in LOGBOOK_TYPES:
            table, row = self._tally.row_for(record)
            self._rows[table].append(row)
            return
        if record["type"] in CHAIN_TYPES:
            line = line_of(record)
            if record["type"] == "evaluation":
                self._rows["_evaluations"].append(record | {"line": line})
            else:
                self._rows["_chain_lines"].append(
                    {"passes": 0} | record | {"line": line, "lost": False}
                )
                self._chain_lines.add(line)
            return
        project, previous, sequence, walk = (
            record["project"],
            record["previous"],
            record["sequence"],
            record["walk"],
        )
        self._cells["_lines"].append(
            (name, project, previous, sequence, record.get("visit"), walk and walk["id"], 0)
        )
        self._new[project].append((sequence, name, previous))

    def _snapshot(self, file: str, content: bytes) -> None:
        snapshot = read_snapshot(file, content)
        name = file.rpartition("/")[2].removesuffix(".json")
        if snapshot.get("type") == "suite":
            require_shape("logbook#snapshot", snapshot)
            self._tally.snapshots.add(name)
            return
        if snapshot.get("type") not in ("path", "chain"):
            raise NotUnderstood("its type is unknown to this release")
        try:
            is_a_path = snapshot["type"] == "path"
            steps = list(decode_snapshot(content).path.steps.values()) if is_a_path else []
            self._rows["_pinned_contracts"] += (
                [] if is_a_path else pinned_rows(name, decode_chain(content))
            )
            self._rows["_pinned_specifications"] += [
                {"id": f"{name}/{directive}", "document": document}
                for directive, document in snapshot["directives"].items()
                if "acceptance_criteria" in document or "requirements" in document
            ]
        except (LookupError, TypeError, ValueError, AttributeError, StopIteration, ConditionError):
            raise NotUnderstood("it is not a well-formed path") from None
        for order, step in enumerate(steps, 1):
            row = {
                "snapshot": name,
                "step_order": order,
                "step_id": str(step.id),
                "directive_name": step.directive.name,
            }
            self._rows["_snapshot_steps"].append({"id": f"{name}/{order}", **row})

    def _settle_project(self, project: str, added: list[tuple[int, str, str | None]]) -> None:
        """Finds the project's winning line: the longest, and of those the one that ends in the smallest id."""
        database = self._database
        sql = "SELECT l.sequence, l.id FROM _heads h JOIN _lines l ON l.id = h.record WHERE h.project = ?"
        sequence, head = next(iter(database.rows(sql, project)), (0, None))
        for next_sequence, name, previous in added:
            if (next_sequence, previous) != (sequence + 1, head):
                head = self._mark_losers(project)
                self._unsettled.add(project)
                break
            sequence, head = next_sequence, name
        database.run(_HEAD, project, project.partition("@")[0] if "@" in project else None, head)

    def _mark_losers(self, project: str) -> str:
        sql = (
            "SELECT id, previous, sequence FROM _lines WHERE project = ? ORDER BY sequence DESC, id"
        )
        head, losers = winner_and_losers(self._database.rows(sql, project))
        self._database.run("UPDATE _lines SET lost = 0 WHERE project = ? AND lost", project)
        for name in losers:
            self._database.run("UPDATE _lines SET lost = 1 WHERE id = ?", name)
        return head
