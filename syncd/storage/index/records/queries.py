"""The records of one clone: the union of its own ref and what it last fetched."""

import json
from functools import lru_cache
from typing import Any

from syncd.base.replies.core import Conflict
from syncd.core.definitions.chains.model import Chain
from syncd.storage.git.store import Store
from syncd.storage.index.chains.queries import ChainRecords, as_conflict
from syncd.storage.index.database import Database, Moved, is_damage
from syncd.storage.index.scrub import sweep
from syncd.storage.index.walks.tables import SCHEMA, blob_of
from syncd.storage.records.layout import RECORDS, latest_plausible_id, note_id
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.snapshots import Snapshot, decode_chain, decode_snapshot

Record = dict[str, Any]

_CONFLICTS = """
SELECT l.project, l.id, h.record, r.author, r.time, r.body
FROM _lines l JOIN records r USING (id) JOIN _heads h USING (project)
WHERE l.lost = 1 AND NOT EXISTS (SELECT 1 FROM _lines later WHERE later.lost = 1 AND later.previous = l.id)
ORDER BY r.time DESC, l.id"""
_AFTER_STAND_INS = """
SELECT r.body, json_extract(kept.body, '$.state') FROM _stand_ins s JOIN records kept ON kept.id = s.id
JOIN _lines l ON l.project = s.project AND l.sequence = s.sequence + 1 AND l.previous = s.id
JOIN records r ON r.id = l.id WHERE l.id NOT IN (SELECT id FROM _stand_ins) ORDER BY l.id"""
_LATEST = """
SELECT id FROM records WHERE id < ? AND length(id) = 26 AND id NOT GLOB '*[^0-9a-hjkmnp-tv-z]*'
ORDER BY id DESC LIMIT 1"""


class Records:
    def __init__(self, store: Store, folder: str | None = None, *more_refs: str) -> None:
        self.database = Database(folder or store.location.of_clone("index"), "records", SCHEMA)
        self._more_refs = more_refs
        self.chains = ChainRecords(self.database)
        self.has_fetched = False
        self.tips: list[str | None] | None = None
        self._store = store
        self._decoded = lru_cache(maxsize=32)(lambda blob: decode_snapshot(store.read(blob)))
        self._decoded_chain = lru_cache(maxsize=32)(lambda blob: decode_chain(store.read(blob)))

    def refresh(self, remote: str) -> None:
        """Mends the index itself, since an operation that has recorded something cannot be run again."""
        may_discard = True
        while True:
            try:
                return self._catch_up(remote)
            except Moved:
                pass
            except Exception as error:
                if not (may_discard and is_damage(error)):
                    raise
                may_discard = False
                self.database.discard()

    def _catch_up(self, remote: str) -> None:
        self.database.open()
        self.tips = self._tips(remote)
        if self._indexed() != self.tips:
            from syncd.storage.index.records.ingest import ingest

            with self.database.writing():
                self.tips = self._tips(remote)
                ingest(self.database, self._store, self._indexed(), self.tips)
        sweep(self.database)
        note_id(self.database.value(_LATEST, latest_plausible_id()))

    def latest_record(self, project: str) -> ProjectRecord | None:
        head = self.head(project)
        return ProjectRecord.from_json(head) if head else None

    def head(self, project: str) -> Record | None:  # SHIM: use latest_record
        """The last record of the project's winning line. It holds the whole state and walk."""
        return self.database.body(
            "_heads h JOIN records r ON r.id = h.record WHERE h.project = ?", project
        )

    def heads(self) -> list[Record]:
        return self.database.bodies("_heads h JOIN records r ON r.id = h.record ORDER BY h.project")

    def unfinished(self) -> list[Record]:
        """The heads whose walks have not ended. Every firing is a project, so these are a small share."""
        return self.database.bodies(
            "_heads h JOIN records r ON r.id = h.record WHERE is_open = 1 ORDER BY +h.project"
        )

    def last_firing(self, directive: str) -> Record | None:
        """The head of the project of the firing that started last."""
        clause = "_heads h JOIN records r ON r.id = h.record WHERE fired = ? AND walk > '' ORDER BY walk DESC LIMIT 1"
        return self.database.body(clause, directive)

    def finishing(self, project: str, visit: str) -> Record | None:
        clause = (
            "_lines l JOIN records r USING (id) WHERE l.visit = ? AND +l.project = ? AND NOT l.lost"
        )
        return self.database.body(clause, visit, project)

    def line(self, project: str, limit: int) -> list[Record]:
        clause = "_lines l JOIN records r USING (id) WHERE l.project = ? AND NOT l.lost ORDER BY l.sequence DESC LIMIT ?"
        return self.database.bodies(clause, project, limit)

    def snapshot(self, name: str) -> Snapshot | None:
        is_a_path = self.database.value(
            "SELECT 1 FROM _snapshot_steps WHERE snapshot = ? LIMIT 1", name
        )
        return self._decoded(blob) if is_a_path and (blob := blob_of(self.database, name)) else None

    def chain(self, name: str | None) -> Chain | None:
        is_a_chain = self.database.value(
            "SELECT 1 FROM _pinned_contracts WHERE snapshot = ? LIMIT 1", name
        )
        return (
            self._decoded_chain(blob)
            if name and is_a_chain and (blob := blob_of(self.database, name))
            else None
        )

    def blob(self, name: str) -> bytes | None:
        return self._store.read(blob) if (blob := blob_of(self.database, name)) else None

    def walks(self) -> list[dict[str, Any]]:
        columns = "id, project_id AS project, path_id AS path, status, step_id AS step, started_at, ended_at"
        return [
            dict(row) for row in self.database.rows(f"SELECT {columns} FROM walks ORDER BY id DESC")
        ]

    def conflicts(self) -> list[Conflict]:
        return [
            as_conflict(row) for row in self.database.rows(_CONFLICTS)
        ] + self.chains.conflicts()

    def lost_from(self, walk: str) -> Record | None:
        """The last record of this walk that lost to another clone's line."""
        clause = "_lines l JOIN records r USING (id) WHERE l.lost = 1 AND +l.walk = ? ORDER BY l.id DESC LIMIT 1"
        return self.database.body(clause, walk)

    def heirs_of_the_redacted(self) -> list[tuple[Record, list[str]]]:
        """Records whose state still has values that a redaction took from the one before, with their keys."""
        found = []
        for body, kept in self.database.rows(_AFTER_STAND_INS):
            record = json.loads(body)
            if (
                keys := record["state"].keys()
                - json.loads(kept).keys()
                - record["change"]["set"].keys()
            ):
                found.append((record, sorted(keys)))
        return found

    def skipped(self) -> list[tuple[str, str]]:
        return [
            (row[0], row[1])
            for row in self.database.rows("SELECT file, reason FROM _skipped ORDER BY file")
        ]

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM records"))

    def _indexed(self) -> list[str | None] | None:
        stored = self.database.value("SELECT tips FROM _meta")
        return json.loads(stored) if stored else None

    def _tips(self, remote: str) -> list[str | None]:
        tips = [self._store.ref(RECORDS.ref), self._store.ref(RECORDS.tracking_ref(remote))]
        self.has_fetched = tips[1] is not None
        return [*tips, *map(self._store.ref, self._more_refs)]
