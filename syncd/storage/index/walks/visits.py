"""Reads the finished visits: those of one walk, and their totals for each step."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from syncd.base.replies.reports import StepStatistics
from syncd.storage.index.database import AMONG, Database

_OF_ONE_WALK = "SELECT step_id, seconds, agent FROM visits WHERE walk_id = ? ORDER BY record_id"
_OF_ALL_WALKS = "SELECT path_id, step_id, walk_id, outcome, seconds FROM visits"
_OF_SOME_WALKS = f"{_OF_ALL_WALKS} WHERE walk_id {AMONG}"

# A walk that has stopped is at no step, so the record before says where it was.
_STOPPED = """
SELECT json_extract(r.body, '$.walk.path'), json_extract(before.body, '$.walk.step') AS step
FROM records r
JOIN _lines l USING (id)
JOIN records before ON before.id = l.previous
WHERE r.type IN ('stop', 'done') AND NOT +l.lost
  AND json_extract(r.body, '$.walk.status') = 'stopped' AND step IS NOT NULL"""

_UNFINISHED = """
SELECT json_extract(r.body, '$.walk.path'), json_extract(r.body, '$.walk.step') AS step
FROM _heads h JOIN records r ON r.id = h.record
WHERE h.is_open = 1 AND step IS NOT NULL"""


class Visit(NamedTuple):
    step: str
    seconds: float | None
    agent: str


class StepRate(NamedTuple):
    """How often a step was finished, how often that was a failure, and how long it took."""

    visits: int
    failures: int
    median_seconds: float | None

    @property
    def failure_rate(self) -> float:
        return self.failures / self.visits


class _Ending(NamedTuple):
    walk: str
    outcome: str
    seconds: float | None


def list_visits(database: Database, walk: str) -> list[Visit]:
    return [Visit(*row) for row in database.rows(_OF_ONE_WALK, walk)]


def rate_steps(database: Database, walks: Sequence[str]) -> dict[str, StepRate]:
    """Sum up each step that any of these walks has finished."""
    endings: dict[str, list[_Ending]] = defaultdict(list)
    for _, step, *ending in database.rows(_OF_SOME_WALKS, json.dumps(walks)):
        endings[step].append(_Ending(*ending))
    return {step: _rate_step(found) for step, found in endings.items()}


def total_steps_by_path(database: Database) -> dict[str, list[StepStatistics]]:
    """Sum up each step that any walk has finished, stopped at or is at."""
    endings: dict[tuple[str, str], list[_Ending]] = defaultdict(list)
    for path, step, *ending in database.rows(_OF_ALL_WALKS):
        endings[path, step].append(_Ending(*ending))
    stopped = Counter((path, step) for path, step in database.rows(_STOPPED))
    unfinished = Counter((path, step) for path, step in database.rows(_UNFINISHED))

    totals: dict[str, list[StepStatistics]] = {}
    for place in sorted({*endings, *stopped, *unfinished}):
        path, step = place
        total = _total_step(step, endings[place], stopped[place], unfinished[place])
        totals.setdefault(path, []).append(total)
    return totals


def _rate_step(endings: list[_Ending]) -> StepRate:
    seconds = [ending.seconds for ending in endings if ending.seconds is not None]
    return StepRate(
        visits=len(endings),
        failures=sum(ending.outcome == "failure" for ending in endings),
        median_seconds=round(median(seconds), 3) if seconds else None,
    )


def _total_step(step: str, endings: list[_Ending], stopped: int, unfinished: int) -> StepStatistics:
    rate = _rate_step(endings)
    visits_by_walk = Counter(ending.walk for ending in endings)
    return StepStatistics(
        step=step,
        visits=rate.visits,
        failures=rate.failures,
        walks=len(visits_by_walk),
        looped=sum(visits > 1 for visits in visits_by_walk.values()),
        median_seconds=rate.median_seconds,
        stopped=stopped,
        unfinished=unfinished,
    )
