"""The walks and the overrides that were recorded on one branch."""

import json
from collections.abc import Sequence
from typing import Any

from syncd.base.replies.reviews import GateReview, Override, WalkReview
from syncd.storage.index.chains.queries import line_of
from syncd.storage.index.database import Database

_DECIDED = {"accept": "accepted", "reject": "rejected", "retry": "gave new tries to"}
# By name too, since a rebase gives the branch other commits, and a walk starts before its first.
_ON_THE_BRANCH = """(json_extract(r.body, '$.branch') IN (SELECT value FROM json_each(?1))
    OR json_extract(r.body, '$.commit') IN (SELECT value FROM json_each(?2)))"""
_WALKS = f"""SELECT w.*, (SELECT count(*) FROM _lines l JOIN records r USING (id)
    WHERE l.walk = w.id AND NOT l.lost AND json_extract(r.body, '$.outcome') = 'failure') AS failures
FROM walks w WHERE NOT w.conflict
AND w.id IN (SELECT l.walk FROM _lines l JOIN records r USING (id) WHERE {_ON_THE_BRANCH})
ORDER BY w.started_at, w.id"""


class BranchRecords:
    def __init__(self, database: Database, names: Sequence[str], commits: Sequence[str]) -> None:
        self._database = database
        self._branch = json.dumps(list(names)), json.dumps(list(commits))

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
            )
            for row in self._database.rows(_WALKS, *self._branch)
        ]

    def of_types(self, *types: str) -> list[dict[str, Any]]:
        clause = f"records r WHERE type IN (SELECT value FROM json_each(?3)) AND {_ON_THE_BRANCH} ORDER BY id"
        return self._database.bodies(clause, *self._branch, json.dumps(types))

    def gates(self) -> list[GateReview]:
        latest = {line_of(record): record for record in self.of_types("evaluation")}
        return [
            GateReview(
                path=record["path"],
                step=record["step"],
                evaluation=record["id"],
                number=record["number"],
                passed={"passed": True, "failed": False}.get(record["status"]),
                summary=record["summary"],
                unverified=False,
            )
            for record in latest.values()
        ]

    def overrides(self) -> list[Override]:
        """People's decisions, walks left unfinished, state that was set by hand during one, and redactions."""
        found = []
        for record in self.of_types("resolve", "contract"):
            if verb := _DECIDED.get(record.get("decision") or record.get("event") or ""):
                path = (
                    record["chain"]
                    if record["type"] == "contract"
                    else (record["walk"] or {}).get("path")
                )
                what = f"{verb} {path}/{record.get('contract') or record.get('step')}"
                found.append(
                    override("resolve", what, record.get("reason") or record.get("note"), record)
                )
        for record in self.of_types("stop", "state"):
            walk, change = record["walk"], record["change"]
            if record["type"] == "stop" and walk:
                what = f"left {walk['path']} unfinished in {record['project']}"
                found.append(override("stop", what, record.get("reason"), record))
            elif (
                walk
                and walk["ended"] in (None, record["time"])
                and (keys := [*change["set"], *change["unset"]])
            ):
                what = f"changed {', '.join(keys)} by hand during {walk['path']} in {record['project']}"
                found.append(override("state", what, None, record))
        # Redacting a failed attempt lets its case run again, so a reviewer must hear of it.
        for record in self.of_types("tombstone"):
            found.append(override("redact", f"redacted {record['file']}", record["reason"], record))
        return found


def override(kind: str, what: str, reason: str | None, record: dict[str, Any]) -> Override:
    return {
        "kind": kind,
        "what": what,
        "reason": reason,
        "author": record["author"],
        "time": record["time"],
    }
