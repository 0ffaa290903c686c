"""Questions that pages ask of the logbook. Each reads no more than one page shows."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from syncd.storage.index.database import AMONG
from syncd.storage.index.evals.backlog import RecordsDatabase


class CategoryMeans(NamedTuple):
    """One category in one iteration."""

    iteration: str
    category: str | None
    pass_rate: float | None
    tokens: float | None


class RunScore(NamedTuple):
    status: str
    pass_rate: float | None


class OutputPlace(NamedTuple):
    """An attempt, and where it stands in an iteration. One that ended early has no `output` id."""

    case: str
    baseline: bool
    repeat: int
    output: str | None
    transcript: str | None
    verdicts: list[tuple[str, bool]]  # Each assertion that has one, and whether a judge gave it.
    overruled: int  # How many of those a person has overruled.


class GivenLabel(NamedTuple):
    """A person's latest verdict on one assertion of one output."""

    output: str
    assertion: str
    passed: bool
    author: str
    time: str
    reason: str


def average_categories(
    database: RecordsDatabase, iteration_ids: Sequence[str]
) -> list[CategoryMeans]:
    sql = """SELECT iteration, category, avg(pass_rate), avg(tokens) FROM _runs
        WHERE iteration = ? GROUP BY category"""
    results = database.with_results()
    return [CategoryMeans(*row) for each in iteration_ids for row in results.rows(sql, each)]


def find_scores(database: RecordsDatabase, run_ids: Sequence[str]) -> dict[str, RunScore]:
    sql = f"SELECT id, status, pass_rate FROM _runs WHERE id {AMONG}"
    rows = database.with_results().rows(sql, json.dumps(run_ids))
    return {run: RunScore(status, pass_rate) for run, status, pass_rate in rows}


def find_expected_output(database: RecordsDatabase, run_id: str) -> str | None:
    sql = "SELECT expected_output FROM _runs r JOIN _wordings w ON w.id = wording WHERE r.id = ?"
    expected: str | None = database.with_results().value(sql, run_id)
    return expected


def list_places(database: RecordsDatabase, iteration_id: str) -> list[OutputPlace]:
    """List an iteration's attempts in the order of its cases, each case's baseline last."""
    sql = """SELECT r.case_id, s.baseline, s.repeat, a.output, a.transcript, a.results
        FROM _runs r JOIN _slots s ON s.run_id = r.id JOIN _attempts a ON a.id = s.attempt
        WHERE r.iteration = ? ORDER BY r.position, s.baseline, s.repeat"""
    places = []
    rows = database.with_results().rows(sql, iteration_id)
    for case, baseline, repeat, output, transcript, stored in rows:
        results = json.loads(stored)
        verdicts = [
            (result["assertion"], "judge" in result)
            for result in results
            if result["passed"] is not None
        ]
        overruled = sum("overruled" in result for result in results)
        place = OutputPlace(case, bool(baseline), repeat, output, transcript, verdicts, overruled)
        places.append(place)
    return places


def list_labels(database: RecordsDatabase, output_ids: Sequence[str]) -> list[GivenLabel]:
    """Return the labels that count for these outputs, in the order in which they were first set."""
    sql = f"""SELECT f.output, f.assertion, f.passed, r.author, r.time, f.comment
        FROM _feedback f JOIN records r USING (id) WHERE f.output {AMONG} ORDER BY f.id"""
    latest = {}
    rows = database.with_results().rows(sql, json.dumps(output_ids))
    for output, assertion, passed, *more in rows:
        latest[output, assertion] = GivenLabel(output, assertion, bool(passed), *more)
    return list(latest.values())
