"""A suite at one iteration, read so that a long history costs a page little."""

from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Iteration, Run
from syncd.base.replies.reports import CategoryTrend
from syncd.report.prompts import choose_title
from syncd.report.suite_view import Cell, TrendView, build_cell, draw_trend
from syncd.report.trends import NO_CATEGORY, SuiteTrend, build_empty_trend, choose_window
from syncd.storage.index.evals.backlog import RecordsDatabase
from syncd.storage.index.evals.browse import RunScore, average_categories, find_scores
from syncd.storage.index.evals.tables import run_id

_CHARTED_ITERATIONS = 100
_ABSENT = RunScore("absent", None)


class CaseFilter(NamedTuple):
    """What a reader looks for. An empty field lets every case through."""

    words: str = ""
    status: str = ""  # A run's, or `regressed`, `improved` or `commented`.
    category: str = ""


class CaseRow(NamedTuple):
    run: Run
    title: str
    cells: list[Cell]  # One for each iteration that is shown beside it.


def load_trend(
    database: RecordsDatabase, iterations: list[Iteration], shown: Iteration
) -> TrendView:
    charted = iterations[choose_window(iterations, shown, _CHARTED_ITERATIONS)]
    columns = {iteration["id"]: column for column, iteration in enumerate(charted)}
    trends: dict[str | None, CategoryTrend] = {}
    for means in average_categories(database, list(columns)):
        if means.category not in trends:
            trends[means.category] = build_empty_trend(means.category, len(charted))
        trends[means.category]["pass_rates"][columns[means.iteration]] = means.pass_rate
        trends[means.category]["avg_tokens"][columns[means.iteration]] = means.tokens
    categories = list(trends.values())
    return draw_trend(SuiteTrend(iteration=shown, iterations=charted, categories=categories))


def group_cases(
    runs: Sequence[Run], comparison: Comparison | None, commented: set[str]
) -> dict[str, set[str]]:
    """Return the cases that each `status` of a filter stands for, leaving out those with none."""
    groups: dict[str, set[str]] = {}
    for run in sorted(runs, key=lambda run: run["status"]):
        groups.setdefault(run["status"], set()).add(run["case"])
    if comparison:
        groups["regressed"] = set(comparison["regressed"])
        groups["improved"] = set(comparison["improved"])
    groups["commented"] = commented
    return {status: cases for status, cases in groups.items() if cases}


def filter_runs(runs: list[Run], wanted: CaseFilter, groups: dict[str, set[str]]) -> list[Run]:
    if wanted.status:
        runs = [run for run in runs if run["case"] in groups.get(wanted.status, ())]
    if wanted.category:
        runs = [run for run in runs if (run["category"] or NO_CATEGORY) == wanted.category]
    for word in wanted.words.casefold().split():
        runs = [run for run in runs if word in f"{run['case']} {run['prompt'] or ''}".casefold()]
    return runs


def load_rows(
    database: RecordsDatabase, runs: Sequence[Run], columns: Sequence[Iteration]
) -> list[CaseRow]:
    """Give each run the scores that its case's id has in these iterations."""

    def list_run_ids(run: Run) -> list[str]:
        return [run_id(column["suite"], run["case"], column["id"]) for column in columns]

    scores = find_scores(database, [name for run in runs for name in list_run_ids(run)])
    rows = []
    for run in runs:
        history = [scores.get(name, _ABSENT) for name in list_run_ids(run)]
        cells = [build_cell(score.status, score.pass_rate or 0) for score in history]
        rows.append(CaseRow(run, choose_title(run), cells))
    return rows
