"""The records of one clone, read from the index: its own, and those that it last fetched."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.base.replies.core import Conflict
from syncd.core.definitions.scopes import Translation
from syncd.storage.git.store import Store
from syncd.storage.index.errors import Moved, is_damage
from syncd.storage.index.evals.backlog import RecordsDatabase
from syncd.storage.index.records.tables import SCHEMA
from syncd.storage.index.scrub import scrub_if_requested
from syncd.storage.index.snapshot_blobs import find_snapshot_blob
from syncd.storage.records.clock import latest_plausible_id, note_id
from syncd.storage.records.layout import RECORDS
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.snapshots import Snapshot, decode_chain, decode_snapshot
from syncd.storage.records.work import WaiverRecord, escape_name

if TYPE_CHECKING:
    from syncd.core.definitions.chains.model import Chain
    from syncd.storage.index.chains.queries import ChainRecords

_HEADS = "_heads h JOIN records r ON r.id = h.record"
_LINES = "_lines l JOIN records r USING (id)"

_PROJECTS = """
SELECT project_id AS name, status, path_id AS path, step_id AS step, updated_at AS time
FROM project_state ORDER BY project_id"""

_WALKS = """
SELECT id, project_id AS project, path_id AS path, status, step_id AS step, started_at, ended_at
FROM walks ORDER BY id DESC"""

# The last record of each run of records that lost to another clone's.
_CONFLICTS = """
SELECT l.project, l.id, h.record, r.author, r.time, r.body
FROM _lines l JOIN records r USING (id) JOIN _heads h USING (project)
WHERE l.lost = 1
  AND NOT EXISTS (SELECT 1 FROM _lines later WHERE later.lost = 1 AND later.previous = l.id)
ORDER BY r.time DESC, l.id"""

# Each whole record that follows a stand-in, with the stand-in's state.
_AFTER_STAND_INS = """
SELECT r.body, json_extract(kept.body, '$.state')
FROM _stand_ins s
JOIN records kept ON kept.id = s.id
JOIN _lines l ON l.project = s.project AND l.sequence = s.sequence + 1 AND l.previous = s.id
JOIN records r ON r.id = l.id
WHERE l.id NOT IN (SELECT id FROM _stand_ins) ORDER BY l.id"""

_LATEST_ID = """
SELECT id FROM records WHERE id < ? AND length(id) = 26 AND id NOT GLOB '*[^0-9a-hjkmnp-tv-z]*'
ORDER BY id DESC LIMIT 1"""


class Leftover(NamedTuple):
    """A record whose state still has the `keys` that a redaction took from the record before."""

    record: ProjectRecord
    keys: list[str]


class SkippedFile(NamedTuple):
    """A file among the records that this release does not understand."""

    file: str
    reason: str


class Records:
    """The index of a clone's records. `more_refs` adds those of a fork."""

    def __init__(self, store: Store, folder: str | None = None, *more_refs: str) -> None:
        folder = folder or store.location.clone_path("index")
        self.database = RecordsDatabase(folder, SCHEMA, self._compile_results)
        self.has_fetched = False
        # Called once results are compiled, which may have found more files to skip.
        self.on_results: Callable[[], None] = lambda: None
        self.tips: list[str | None] | None = None
        self._store = store
        self._more_refs = more_refs
        self._remote = ""  # As of the last refresh.
        self._read_snapshot = lru_cache(maxsize=32)(lambda blob: decode_snapshot(store.read(blob)))
        self._read_chain = lru_cache(maxsize=32)(lambda blob: decode_chain(store.read(blob)))

    @cached_property
    def chains(self) -> "ChainRecords":
        from syncd.storage.index.chains.queries import ChainRecords  # Most walks do without it.

        return ChainRecords(self.database)

    def has_chains(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM _chain_lines LIMIT 1"))

    def refresh(self, remote: str) -> None:
        """Bring the index up to date.

        Damage is mended here, since an operation that has recorded something cannot be run again.
        """
        self._remote = remote
        self._update(with_results=False)

    def prepare_to_index(self) -> None:
        """Load what indexing a walk's record takes, for a caller that has to wait anyway."""
        from syncd.storage.index.records.ingest import warm_up

        warm_up()

    def latest_record(self, project: str) -> ProjectRecord | None:
        """Return the record that says where a project stands. It holds the whole state and walk."""
        return self._find(f"{_HEADS} WHERE h.project = ?", project)

    def latest_firing(self, directive: str) -> ProjectRecord | None:
        """Return the latest record of the directive's firing that started last."""
        clause = f"{_HEADS} WHERE fired = ? AND walk > '' ORDER BY walk DESC LIMIT 1"
        return self._find(clause, directive)

    def list_unfinished(self) -> list[ProjectRecord]:
        """Return the latest record of each project whose walk has not ended."""
        # Every firing is a project, so few are open. `+` makes SQLite use the index of `is_open`.
        return self._select(f"{_HEADS} WHERE is_open = 1 ORDER BY +h.project")

    def list_history(self, project: str, limit: int) -> list[ProjectRecord]:
        """Return a project's records, newest first, without those that lost to another clone's."""
        clause = f"{_LINES} WHERE l.project = ? AND NOT l.lost ORDER BY l.sequence DESC LIMIT ?"
        return self._select(clause, project, limit)

    def list_walk(self, walk: str) -> list[ProjectRecord]:
        """Return a walk's records in order, from its start to its end."""
        clause = f"{_LINES} WHERE l.walk = ? AND NOT +l.lost ORDER BY +l.sequence"
        records = []
        for record in self._select(clause, walk):
            records.append(record)
            if record.walk and record.walk.has_ended:
                break  # A later change of state repeats the walk, and is no part of it.
        return records

    def list_changers(self, file: str, limit: int) -> list[str]:
        """Return the ids of the latest walks and waivers that have a change to a file."""
        sql = "SELECT DISTINCT source FROM _changes WHERE file = ? ORDER BY source DESC LIMIT ?"
        return self.database.column(sql, escape_name(file), limit)

    def has_walked_to(self, file: str, version: str | None) -> bool:
        """Return whether any walk has left a file at this version."""
        sql = "SELECT 1 FROM _changes WHERE file = ? AND version IS ? LIMIT 1"
        return bool(self.database.value(sql, escape_name(file), version))

    def find_waiver(self, waiver: str) -> WaiverRecord | None:
        stored = self.database.body("records r WHERE id = ? AND type = 'waiver'", waiver)
        return WaiverRecord.from_json(stored) if stored else None

    def find_finished_visit(self, project: str, visit: str) -> ProjectRecord | None:
        """Return the record that finished a visit."""
        clause = f"{_LINES} WHERE l.visit = ? AND +l.project = ? AND NOT l.lost"
        return self._find(clause, visit, project)

    def find_lost_record(self, walk: str) -> ProjectRecord | None:
        """Return the last record of this walk that lost to another clone's."""
        clause = f"{_LINES} WHERE l.lost = 1 AND +l.walk = ? ORDER BY l.id DESC LIMIT 1"
        return self._find(clause, walk)

    def list_projects(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self.database.rows(_PROJECTS)]

    def list_walks(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self.database.rows(_WALKS)]

    def pinned_snapshot(self, walk: str) -> str | None:
        """Return the name of the snapshot that a walk was last pinned to."""
        clause = f"{_LINES} WHERE l.walk = ? ORDER BY l.lost, l.sequence DESC LIMIT 1"
        record = self._find(clause, walk)
        return record.walk.snapshot if record and record.walk else None

    def snapshot(self, name: str) -> Snapshot | None:
        """Return the snapshot of a path, unless it is redacted or missing."""
        sql = "SELECT 1 FROM _snapshot_steps WHERE snapshot = ? LIMIT 1"
        if not self.database.value(sql, name):
            return None
        blob = find_snapshot_blob(self.database, name)
        return self._read_snapshot(blob) if blob else None

    def find_translated_scope(self, snapshot: str, step: str) -> Translation | None:
        """Return a step's scope as regular expressions, if it has one that is short."""
        sql = "SELECT scope FROM _snapshot_steps WHERE snapshot = ? AND step_id = ?"
        stored = self.database.value(sql, snapshot, step)
        return json.loads(stored) if stored else None

    def chain(self, name: str | None) -> "Chain | None":
        """Return the chain in a snapshot, unless it is redacted or missing."""
        sql = "SELECT 1 FROM _pinned_contracts WHERE snapshot = ? LIMIT 1"
        if not (name and self.database.value(sql, name)):
            return None
        blob = find_snapshot_blob(self.database, name)
        return self._read_chain(blob) if blob else None

    def blob(self, name: str) -> bytes | None:
        """Return the content of a snapshot of any type, unless it is redacted or missing."""
        blob = find_snapshot_blob(self.database, name)
        return self._store.read(blob) if blob else None

    def conflicts(self) -> list[Conflict]:
        from syncd.storage.index.chains.lines import describe_conflict

        of_projects = [describe_conflict(row) for row in self.database.rows(_CONFLICTS)]
        return of_projects + self.chains.conflicts()

    def find_redacted_leftovers(self) -> list[Leftover]:
        leftovers = []
        for body, state_before in self.database.rows(_AFTER_STAND_INS):
            record = ProjectRecord.from_json(json.loads(body))
            keys = record.state.keys() - json.loads(state_before).keys() - record.change.set.keys()
            if keys:
                leftovers.append(Leftover(record, sorted(keys)))
        return leftovers

    def skipped(self) -> list[SkippedFile]:
        rows = self.database.rows("SELECT file, reason FROM _skipped ORDER BY file")
        return [SkippedFile(*row) for row in rows]

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM records"))

    def _select(self, clause: str, *parameters: object) -> list[ProjectRecord]:
        return [ProjectRecord.from_json(body) for body in self.database.bodies(clause, *parameters)]

    def _find(self, clause: str, *parameters: object) -> ProjectRecord | None:
        return next(iter(self._select(clause, *parameters)), None)

    def _compile_results(self) -> None:
        self._update(with_results=True)
        self.on_results()

    def _update(self, *, with_results: bool) -> None:
        may_discard = True
        while True:
            try:
                self._catch_up(self._remote)
                if with_results:
                    from syncd.storage.index.records.ingest import compile_results

                    with self.database.writing():
                        compile_results(self.database, self._store)
                return
            except Moved:
                continue
            except Exception as error:
                if not (may_discard and is_damage(error)):
                    raise
                may_discard = False
                self.database.discard()

    def _catch_up(self, remote: str) -> None:
        self.database.open()
        self.tips = self._read_tips(remote)
        if self._read_indexed_tips() != self.tips:
            from syncd.storage.index.records.ingest import ingest  # Slow, and seldom needed.

            with self.database.writing():
                # Read again, since another process may have written while this one waited.
                self.tips = self._read_tips(remote)
                ingest(self.database, self._store, self._read_indexed_tips(), self.tips)
        scrub_if_requested(self.database)
        note_id(self.database.value(_LATEST_ID, latest_plausible_id()))

    def _read_indexed_tips(self) -> list[str | None] | None:
        stored = self.database.value("SELECT tips FROM _meta")
        return json.loads(stored) if stored else None

    def _read_tips(self, remote: str) -> list[str | None]:
        own = self._store.ref(RECORDS.ref)
        fetched = self._store.ref(RECORDS.tracking_ref(remote))
        self.has_fetched = fetched is not None
        return [own, fetched, *map(self._store.ref, self._more_refs)]
