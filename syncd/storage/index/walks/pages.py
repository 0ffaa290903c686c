"""Reads walks a page at a time, at a cost that does not grow with the number of walks."""

import json
from collections import Counter
from typing import NamedTuple

from syncd.storage.index.database import Database
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.work import Work

_LATEST_OF_PATH = "SELECT id FROM _starts WHERE path = ? ORDER BY id DESC LIMIT ?"

_LAST_RECORDS = """
(SELECT id AS walk FROM _starts WHERE {condition} ORDER BY id DESC LIMIT ?2 OFFSET ?3) page
CROSS JOIN records r ON r.id = (
  SELECT id FROM _lines WHERE walk = page.walk ORDER BY lost, sequence DESC, id LIMIT 1)
ORDER BY page.walk DESC"""

# A walk that lost wholly to another clone's has only lost records. A change of state after the end
# repeats the walk, and is no part of it.
_RECORDS = """
_lines l CROSS JOIN records r USING (id)
WHERE l.walk = ?1 AND +l.lost = (SELECT min(+lost) FROM _lines WHERE walk = ?1)
  AND (r.type != 'state' OR coalesce(json_extract(r.body, '$.walk.ended'), r.time) = r.time)"""

_WORK = f"""
SELECT json_extract(r.body, '$.work') AS work FROM {_RECORDS} AND work IS NOT NULL
ORDER BY +l.sequence"""

_UNFINISHED = """
_heads h JOIN records r ON r.id = h.record
WHERE h.is_open = 1 AND json_extract(r.body, '$.walk.path') = ?"""

_PLACES = f"""
SELECT json_extract(r.body, '$.walk.step'), json_extract(r.body, '$.walk.status'), count(*)
FROM {_UNFINISHED} GROUP BY 1, 2"""

# A contract names only the first of its walks. Those that restart it begin before its claim ends.
_CONTRACT = """
_contract_heads h JOIN records r ON r.id = h.record
WHERE h.worktree = ? AND json_extract(r.body, '$.walk') <= ?
  AND (h.expires IS NOT NULL OR r.time >= ?)
ORDER BY json_extract(r.body, '$.walk') DESC LIMIT 1"""

_WALKS_SINCE = """
SELECT id FROM _starts CROSS JOIN _lines l USING (id)
WHERE path = ? AND id >= ? AND l.project = ? ORDER BY id LIMIT 20"""


class WalkEnds(NamedTuple):
    """The first record of a walk, which a redaction may have removed, and its latest."""

    first: ProjectRecord | None
    last: ProjectRecord


class WalkPages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count_walks(self, path: str | None) -> int:
        sql = f"SELECT count(*) FROM _starts WHERE {_match_path(path)}"
        return int(self._database.value(sql, path))

    def count_walks_by_path(self) -> dict[str, int]:
        return dict(self._database.rows("SELECT path, count(*) FROM _starts GROUP BY path"))

    def list_walk_ids(self, path: str, limit: int) -> list[str]:
        """List the walks of a path, newest first."""
        return self._database.column(_LATEST_OF_PATH, path, limit)

    def list_last_records(
        self, path: str | None, limit: int, offset: int = 0
    ) -> list[ProjectRecord]:
        """Return the last record of each walk of a path, or of any path, newest first."""
        clause = _LAST_RECORDS.format(condition=_match_path(path))
        bodies = self._database.bodies(clause, path, limit, offset)
        return list(map(ProjectRecord.from_json, bodies))

    def list_unfinished(self, path: str, limit: int) -> list[ProjectRecord]:
        """Return the latest record of each unfinished walk of a path, newest first."""
        bodies = self._database.bodies(
            f"{_UNFINISHED} ORDER BY +h.record DESC LIMIT ?", path, limit
        )
        return list(map(ProjectRecord.from_json, bodies))

    def count_unfinished(self, path: str) -> dict[str, Counter[str]]:
        """Count a path's unfinished walks, by step and then by status."""
        places: dict[str, Counter[str]] = {}
        for step, status, count in self._database.rows(_PLACES, path):
            places.setdefault(step, Counter())[status] = count
        return places

    def find_contract(self, project: str, walk: Walk) -> ContractRecord | None:
        """Return the contract whose latest claim a walk is for."""
        stored = self._database.body(_CONTRACT, project, walk.id, walk.started)
        return ContractRecord.from_json(stored) if stored else None

    def list_contracts_walks(self, head: ContractRecord, path: str | None) -> list[ProjectRecord]:
        """Return the latest record of each walk for a contract's latest claim, newest first."""
        records = []
        for (walk,) in self._database.rows(_WALKS_SINCE, path, head.walk, head.worktree):
            [last] = self.list_records(walk, 1)
            owner = self.find_contract(last.project, last.walk) if last.walk else None
            if owner is None or owner.id != head.id:
                break
            records.append(last)
        return records[::-1]

    def find_ends(self, walk: str) -> WalkEnds | None:
        latest = self.list_records(walk, 1)
        if not latest:
            return None
        first = self._database.body("records WHERE id = ? AND type = 'start'", walk)
        return WalkEnds(ProjectRecord.from_json(first) if first else None, latest[0])

    def count_records(self, walk: str) -> int:
        return int(self._database.value(f"SELECT count(*) FROM {_RECORDS}", walk))

    def list_records(self, walk: str, limit: int, offset: int = 0) -> list[ProjectRecord]:
        """List a walk's records, newest first."""
        clause = f"{_RECORDS} ORDER BY +l.sequence DESC LIMIT ?2 OFFSET ?3"
        bodies = self._database.bodies(clause, walk, limit, offset)
        return list(map(ProjectRecord.from_json, bodies))

    def is_lost(self, record: str) -> bool:
        """Return whether another clone's records won over this one."""
        return bool(self._database.value("SELECT lost FROM _lines WHERE id = ?", record))

    def sum_work(self, walk: str) -> Work:
        """Return all that a walk did to the files."""
        total = Work()
        for (stored,) in self._database.rows(_WORK, walk):
            total = total.followed_by(Work.from_json(json.loads(stored)))
        return total


def _match_path(path: str | None) -> str:
    # With both cases in one condition, SQLite would not use the index.
    return "?1 IS NULL" if path is None else "path = ?1"
