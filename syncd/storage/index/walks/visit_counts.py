"""Every walk, with how often it came to each step."""

import json

from syncd.base.replies.reports import ReportedWalk, WalkedStep
from syncd.storage.index.database import Database
from syncd.storage.records.project_record import Walk

# A walk's last record holds all of it. A record that lost to another clone's does not count.
_WALKS = """
SELECT l.project, json_extract(r.body, '$.walk'), max(l.sequence)
FROM _lines l JOIN records r USING (id)
WHERE l.walk IS NOT NULL AND NOT l.lost
GROUP BY l.walk ORDER BY l.walk DESC"""


def list_walks_by_path(database: Database) -> dict[str, list[ReportedWalk]]:
    """List the walks of each path, newest first."""
    walks: dict[str, list[ReportedWalk]] = {}
    for project, stored, _ in database.rows(_WALKS):
        walk = Walk.from_json(json.loads(stored))
        walks.setdefault(walk.path, []).append(_describe_walk(project, walk))
    return walks


def _describe_walk(project: str, walk: Walk) -> ReportedWalk:
    steps = [
        WalkedStep(step=step, visits=progress.total_visits, outcome=progress.outcome)
        for step, progress in walk.progress.items()
    ]
    return ReportedWalk(
        id=walk.id,
        project=project,
        status=walk.status,
        step=walk.step,
        why=walk.why,
        started_at=walk.started,
        ended_at=walk.ended,
        steps=steps,
    )
