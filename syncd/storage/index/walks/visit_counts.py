"""Every walk, with how often it came to each step."""

import json

from syncd.base.replies.reports import ReportedWalk, WalkedStep
from syncd.storage.index.database import Database

# A walk's last record holds all of it. One that lost to another clone's line did not happen to the project.
_WALKS = """
SELECT l.project, json_extract(r.body, '$.walk'), max(l.sequence)
FROM _lines l JOIN records r USING (id) WHERE l.walk IS NOT NULL AND NOT l.lost GROUP BY l.walk ORDER BY l.walk DESC"""


def walks_by_path(database: Database) -> dict[str, list[ReportedWalk]]:
    """The newest first."""
    found: dict[str, list[ReportedWalk]] = {}
    for project, body, _ in database.rows(_WALKS):
        walk = json.loads(body)
        steps = [
            WalkedStep(step=step, visits=progress.get("visits", 0), outcome=progress.get("outcome"))
            for step, progress in walk["steps"].items()
        ]
        found.setdefault(walk["path"], []).append(
            ReportedWalk(
                id=walk["id"],
                project=project,
                status=walk["status"],
                step=walk["step"],
                why=walk["why"],
                started_at=walk["started"],
                ended_at=walk.get("ended"),
                steps=steps,
            )
        )
    return found
