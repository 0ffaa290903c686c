"""Loads the files of a records ref into the index's tables.

It works on validated JSON, not on typed records, since a rebuild reads a great many.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.definitions.scopes import Scope, Translation, build_scope
from syncd.storage.git.bulk import read_blobs
from syncd.storage.git.sizes import TooLarge
from syncd.storage.git.store import Store
from syncd.storage.index.chains.lines import name_line, rank_records, settle_lines
from syncd.storage.index.database import Database
from syncd.storage.records.decode import (
    CHAIN_TYPES,
    LOGBOOK_TYPES,
    NotUnderstood,
    encode_body,
    read_record,
    read_snapshot,
    read_tombstone,
    require_shape,
)
from syncd.storage.records.layout import BLOBS, RECORDS, TOMBSTONES
from syncd.storage.records.snapshots import (
    CHAIN_SNAPSHOTS,
    PATH_SNAPSHOTS,
    decode_chain,
    decode_snapshot,
)
from syncd.storage.records.stand_ins import derive_state

JsonObject = dict[str, Any]

Link = tuple[int, str, str | None]  # A record's sequence, its id, and the id of the one before.

EMPTY_BODY = "{}"  # Of a record that skim.py has left unread.

_BATCH_SIZE = 200
_MOST_TRANSLATED = 100  # Patterns of one step. The guard translates a longer scope itself.
_READ_FOLDERS = (RECORDS.folder, BLOBS, TOMBSTONES)

_SET_HEAD = """
INSERT OR REPLACE INTO _heads
SELECT ?, id, ?, json_extract(body, '$.walk.id'),
  json_extract(body, '$.walk.status') NOT IN ('completed', 'stopped')
FROM records WHERE id = ?"""

_HEAD = "SELECT l.sequence, l.id FROM _heads h JOIN _lines l ON l.id = h.record WHERE h.project = ?"

# Of a project's forks the longest wins, and of those the one that ends in the smallest id.
_BEST_FIRST = """
SELECT id, previous, sequence FROM _lines WHERE project = ? ORDER BY sequence DESC, id"""

_STAND_INS = "_stand_ins JOIN records USING (id) WHERE project = ? ORDER BY sequence, id"

_STATE_BEFORE = """
SELECT json_extract(body, '$.state') FROM _lines JOIN records USING (id)
WHERE id = ? AND project = ? AND sequence < ?"""


class NotAnAppend(Exception):
    """Something was changed, removed or written twice, so the index must be rebuilt."""


class Loader:
    """Loads one set of files, and then settles where each project and chain stands."""

    def __init__(self, database: Database, store: Store, *, is_rebuild: bool) -> None:
        self._database = database
        self._store = store
        self._is_rebuild = is_rebuild
        # What is still to be inserted, by table. Tables with a row for most files take tuples,
        # which are quicker.
        self._rows: dict[str, list[JsonObject]] = defaultdict(list)
        self._cells: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._ids: set[str] = set()  # Of the records among those.
        # Files come nearly in the order of their ids, so few have to be looked up.
        self._greatest_id: str = database.value("SELECT max(id) FROM records") or ""
        self._links: dict[str, list[Link]] = defaultdict(list)  # by project
        self._forked_projects: set[str] = set()
        self._chain_lines: set[str] = set()
        # The projects whose stand-ins may have a new record before them.
        self._projects_to_recompute: set[str] = set()

    def load(self, batches: Iterable[Sequence[tuple[str, str]]]) -> None:
        """Load files and their blobs, which come in the order of their names."""
        for batch in batches:
            self._load_batch(batch)
        for project in self._forked_projects:
            self._set_head(project, self._settle_forks(project))
        for project in self._projects_to_recompute | self._forked_projects:
            self._recompute_stand_ins(project)
        settle_lines(self._database, self._chain_lines)

    def _load_batch(self, batch: Sequence[tuple[str, str]]) -> None:
        contents = read_blobs(self._store, [blob for _, blob in batch])
        for count, ((file, blob), content) in enumerate(zip(batch, contents, strict=True), 1):
            self._add_file(file, blob, content)
            if count % _BATCH_SIZE == 0:
                self._flush()
        self._flush()
        for project, links in self._links.items():
            if project not in self._forked_projects:
                self._advance_project(project, sorted(links))
        self._links.clear()

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            self._database.insert(table, rows)
        for table, cells in self._cells.items():
            self._database.insert_cells(table, cells)
        self._rows.clear()
        self._cells.clear()
        self._ids.clear()

    def _add_file(self, file: str, blob: str, content: bytes | None) -> None:
        try:
            if file.startswith(_READ_FOLDERS):
                self._add_content(file, content or self._store.read(blob))
        except NotUnderstood as error:
            self._rows["_skipped"].append({"file": file, "reason": str(error)})
        except TooLarge as error:
            self._rows["_skipped"].append({"file": file, "reason": error.message})

    def _add_content(self, file: str, content: bytes) -> None:
        if file.startswith(RECORDS.folder):
            self._add_record(read_record(content))
        elif file.startswith(BLOBS):
            self._add_snapshot(file, content)
        else:
            self._add_tombstone(read_tombstone(file, content))

    def _add_tombstone(self, tombstone: JsonObject) -> None:
        self._add_record(tombstone)
        stand_in = tombstone["stand_in"]
        if not stand_in:
            return
        self._add_record(stand_in | {"redacted": tombstone["id"]})
        if stand_in["type"] not in (*LOGBOOK_TYPES, *CHAIN_TYPES, "waiver"):
            self._rows["_stand_ins"].append(stand_in)
            self._projects_to_recompute.add(stand_in["project"])

    def _add_record(self, record: JsonObject) -> None:
        self._claim_id(record["id"])
        kind = record["type"]
        cells = (record["id"], kind, record["time"], record["author"], encode_body(record))
        self._cells["records"].append(cells)
        if kind in LOGBOOK_TYPES:
            self._cells["_record_backlog"].append((record["id"],))
        elif kind == "evaluation":
            self._add_evaluation(record)
        elif kind in CHAIN_TYPES:
            line = name_line(record)
            self._rows["_chain_lines"].append({"passes": 0, **record, "line": line, "lost": False})
            self._chain_lines.add(line)
        elif kind == "waiver":
            self._add_changes(record, record["id"])
        elif kind != "tombstone":
            self._add_project_record(record)

    def _add_evaluation(self, record: JsonObject) -> None:
        from syncd.core.engine.gate_verdict import find_best_score  # Most steps have no gate.

        best_score = find_best_score(record["criteria_results"])
        row = record | {"line": name_line(record), "best_score": best_score}
        self._rows["_evaluations"].append(row)

    def _claim_id(self, record_id: str) -> None:
        if self._try_to_claim(record_id):
            return
        if self._is_rebuild:
            raise NotUnderstood("another record has its id")
        raise NotAnAppend

    def _try_to_claim(self, record_id: str) -> bool:
        if record_id > self._greatest_id:
            self._greatest_id = record_id
        elif record_id in self._ids or self._is_indexed(record_id):
            return False
        self._ids.add(record_id)
        return True

    def _is_indexed(self, record_id: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM records WHERE id = ?", record_id))

    def _add_project_record(self, record: JsonObject) -> None:
        project = record["project"]
        previous = record["previous"]
        sequence = record["sequence"]
        walk_id = record["walk"] and record["walk"]["id"]
        cells = (record["id"], project, previous, sequence, record.get("visit"), walk_id, 0)
        self._cells["_lines"].append(cells)
        self._links[project].append((sequence, record["id"], previous))
        if walk_id == record["id"]:
            self._cells["_starts"].append((walk_id, record["walk"]["path"]))
        if walk_id and "work" in record:
            self._add_changes(record, walk_id)

    def _add_changes(self, record: JsonObject, source: str) -> None:
        for file, change in record["work"].get("changes", {}).items():
            cells = (f"{record['id']}/{file}", file, source, change["after"])
            self._cells["_changes"].append(cells)

    def _add_snapshot(self, file: str, content: bytes) -> None:
        from syncd.storage.index.chains.rows import make_pinned_rows  # A step adds no snapshot.

        snapshot = read_snapshot(file, content)
        name = file.rpartition("/")[2].removesuffix(".json")
        kind = snapshot.get("type")
        if kind == "suite":
            require_shape("logbook#snapshot", snapshot)
            self._cells["_snapshot_backlog"].append((name,))
            return
        if kind not in (*PATH_SNAPSHOTS, *CHAIN_SNAPSHOTS):
            raise NotUnderstood("its type is unknown to this release")

        steps = []
        try:
            if kind in PATH_SNAPSHOTS:
                steps = _make_step_rows(name, content)
            else:
                chain = decode_chain(content)
                self._rows["_pinned_contracts"] += make_pinned_rows(name, chain)
            self._rows["_pinned_specifications"] += _make_specification_rows(name, snapshot)
        except (LookupError, TypeError, ValueError, AttributeError, StopIteration, ConditionError):
            raise NotUnderstood("it is not a well-formed path") from None
        self._rows["_snapshot_steps"] += steps

    def _advance_project(self, project: str, new_links: list[Link]) -> None:
        """Store a project's latest record, or note a fork if the new ones do not follow on."""
        rows = self._database.rows(_HEAD, project)
        head_sequence, head = rows[0] if rows else (0, None)
        for sequence, record_id, previous in new_links:
            if sequence != head_sequence + 1 or previous != head:
                self._forked_projects.add(project)
                return
            head_sequence = sequence
            head = record_id
        self._set_head(project, head)

    def _set_head(self, project: str, head: str | None) -> None:
        directive, is_firing, _ = project.partition("@")
        self._database.run(_SET_HEAD, project, directive if is_firing else None, head)

    def _settle_forks(self, project: str) -> str:
        """Mark the records that lost, and return the last of those that won."""
        winner, losers = rank_records(self._database.rows(_BEST_FIRST, project))
        self._database.run("UPDATE _lines SET lost = 0 WHERE project = ? AND lost", project)
        for record_id in losers:
            self._database.run("UPDATE _lines SET lost = 1 WHERE id = ?", record_id)
        return winner

    def _recompute_stand_ins(self, project: str) -> None:
        """Give each stand-in the state that the records before it still hold."""
        database = self._database
        for record in database.bodies(_STAND_INS, project):
            before = database.value(_STATE_BEFORE, record["previous"], project, record["sequence"])
            record["state"] = derive_state(record, json.loads(before or "{}"))
            database.insert("records", [record | {"body": encode_body(record)}])


def _make_step_rows(name: str, content: bytes) -> list[JsonObject]:
    snapshot = decode_snapshot(content)
    scopes = {
        step["id"]: build_scope(step, snapshot.directives)
        for step in expand_steps(snapshot.document)
    }
    return [
        {
            "id": f"{name}/{order}",
            "snapshot": name,
            "step_order": order,
            "step_id": str(step.id),
            "directive_name": step.directive.name,
            "scope": _translate_if_short(scopes[step.id]),
        }
        for order, step in enumerate(snapshot.path.steps.values(), 1)
    ]


def _translate_if_short(scope: Scope) -> Translation | None:
    if scope.patterns is None or len(scope.patterns) > _MOST_TRANSLATED:
        return None
    return scope.translate()


def _make_specification_rows(name: str, snapshot: JsonObject) -> list[JsonObject]:
    return [
        {"id": f"{name}/{directive}", "document": document}
        for directive, document in snapshot["directives"].items()
        if "acceptance_criteria" in document or "requirements" in document
    ]
