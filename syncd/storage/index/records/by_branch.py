"""The walks, evaluations and other records that were made on one branch."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.base.replies.reviews import WalkReview
from syncd.storage.git.branches import Branch
from syncd.storage.index.database import Database
from syncd.storage.records.chain_records import EvaluationRecord

# By name too, since a rebase gives the branch other commits, and a walk starts before its first.
_ON_THE_BRANCH = """(
  (json_extract(r.body, '$.branch') IN (SELECT value FROM json_each(?1)) AND r.id > ?3)
  OR json_extract(r.body, '$.commit') IN (SELECT value FROM json_each(?2))
  OR r.id IN (
    SELECT id FROM _lines WHERE walk IN (SELECT value FROM json_each(?4))
    UNION ALL
    SELECT id FROM _evaluations
    WHERE substr(line, 1, instr(line, '/') - 1) IN (SELECT value FROM json_each(?4))))"""

_OF_TYPES = f"""
records r WHERE type IN (SELECT value FROM json_each(?5)) AND {_ON_THE_BRANCH} ORDER BY id"""

# A change of state repeats the project's latest walk, even one that ended long before.
_IN_A_WALK = """
_lines l JOIN records r USING (id)
WHERE (r.type != 'state' OR coalesce(json_extract(r.body, '$.walk.ended'), r.time) = r.time)"""

_WALK_IDS = f"SELECT l.walk FROM {_IN_A_WALK} AND {_ON_THE_BRANCH}"

_WALKS = f"""
SELECT w.*, (
  SELECT count(*) FROM _lines l JOIN records r USING (id)
  WHERE l.walk = w.id AND NOT l.lost AND json_extract(r.body, '$.outcome') = 'failure'
) AS failures
FROM walks w
WHERE NOT w.conflict AND w.id IN ({_WALK_IDS})
ORDER BY w.started_at, w.id"""

# With min(), SQLite takes the other columns from the row that has the least value.
_WALK_PINS = f"""
SELECT
  json_extract(r.body, '$.walk.path'), l.project, l.walk,
  json_extract(r.body, '$.walk.snapshot') AS snapshot, json_extract(r.body, '$.commit'), r.time,
  min(l.sequence)
FROM _lines l JOIN records r USING (id)
WHERE NOT l.lost AND l.walk IN ({_WALK_IDS})
GROUP BY l.walk, snapshot ORDER BY r.id"""

# The pins that the branch made, and those that held when it worked on a contract.
_CHAIN_PINS = f"""
WITH used (snapshot) AS (
  SELECT CASE r.type
    WHEN 'contract' THEN (
      SELECT snapshot FROM _chain_lines
      WHERE line = json_extract(r.body, '$.chain') AND id < r.id AND NOT lost
      ORDER BY id DESC LIMIT 1)
    ELSE json_extract(r.body, '$.snapshot')
  END
  FROM records r
  WHERE r.type IN ('chain', 'contract', 'evaluation')
    AND json_extract(r.body, '$.stopped') IS NOT 1 AND {_ON_THE_BRANCH})
SELECT l.line, l.line, NULL, l.snapshot, json_extract(r.body, '$.commit'), r.time, min(r.id)
FROM _chain_lines l JOIN records r USING (id)
WHERE l.snapshot IN used GROUP BY l.line, l.snapshot ORDER BY r.id"""


class Pin(NamedTuple):
    """A snapshot that a walk or a chain took up, with HEAD and the time when it first did."""

    path: str
    project: str
    walk: str | None
    snapshot: str
    commit: str | None
    time: str


class BranchRecords:
    """The records made under a branch's names or at its commits, and those of other `walks`."""

    def __init__(self, database: Database, branch: Branch, walks: Sequence[str] = ()) -> None:
        self._database = database
        self._parameters = (
            json.dumps(branch.names),
            json.dumps(branch.commits),
            branch.named_since,
            json.dumps(list(walks)),
        )

    def list_walk_ids(self) -> list[str]:
        rows = self._database.rows(f"{_WALK_IDS} GROUP BY 1 ORDER BY 1", *self._parameters)
        return [walk for (walk,) in rows if walk]

    def walks(self) -> list[WalkReview]:
        return [
            WalkReview(
                id=row["id"],
                project=row["project_id"],
                path=row["path_id"],
                status=row["status"],
                step=row["step_id"],
                why=row["why"],
                author=row["author"] or "",
                time=row["started_at"],
                failures=row["failures"],
                unverified=False,
                covers=[],
                fault=None,
                steps=[],
            )
            for row in self._database.rows(_WALKS, *self._parameters)
        ]

    def pins(self) -> list[Pin]:
        """List all that the branch's walks and chains were pinned to, at any point of their way."""
        return [
            Pin(*row[:-1])
            for query in (_WALK_PINS, _CHAIN_PINS)
            for row in self._database.rows(query, *self._parameters)
        ]

    def evaluations(self) -> list[EvaluationRecord]:
        """List the evaluations of steps and contracts, oldest first."""
        return [EvaluationRecord.from_json(stored) for stored in self.select("evaluation")]

    def select(self, *types: str) -> list[dict[str, Any]]:
        """List the branch's records of these types as they are stored, oldest first."""
        return self._database.bodies(_OF_TYPES, *self._parameters, json.dumps(types))

    def find(self, record_id: str | None) -> dict[str, Any] | None:
        """Return a record that one of the branch's names, wherever it was made."""
        return self._database.body("records r WHERE id = ?", record_id)
