"""From the runs of each iteration to a series for each case and each category."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

from syncd.base.replies.evals import Iteration, Run
from syncd.base.replies.reports import CaseTrend, CategoryTrend
from syncd.core.engine.scores.pairs import is_redefined
from syncd.core.engine.scores.rates import mean

NO_CATEGORY = "no category"


class Trends(NamedTuple):
    categories: list[CategoryTrend]  # by name, and last the cases that have none
    cases: list[CaseTrend]


class SuiteTrend(TypedDict):
    """The part of a suite's report that its charts need."""

    iteration: Iteration
    iterations: list[Iteration]
    categories: list[CategoryTrend]


class NamedCategory(NamedTuple):
    name: str
    trend: CategoryTrend


def build_trends(iterations: Sequence[Iteration], load_runs: Callable[[str], list[Run]]) -> Trends:
    """Load one iteration's runs at a time, as all of them together can be large."""
    builder = _TrendBuilder(len(iterations))
    for column, iteration in enumerate(iterations):
        runs = load_runs(iteration["id"])
        for run in runs:
            builder.add_run(column, iteration["number"], run)
        builder.add_categories(column, runs)
    categories = sorted(
        builder.categories.values(),
        key=lambda trend: (not trend["category"], trend["category"] or ""),
    )
    return Trends(categories, list(builder.cases.values()))


def build_empty_trend(category: str | None, columns: int) -> CategoryTrend:
    return CategoryTrend(
        category=category, pass_rates=[None] * columns, avg_tokens=[None] * columns
    )


def find_column(iterations: Sequence[Iteration], present: Iteration) -> int:
    """Return the place of the present iteration. Other branches' may come after it."""
    return [iteration["id"] for iteration in iterations].index(present["id"])


def choose_window(iterations: Sequence[Iteration], present: Iteration, size: int) -> slice:
    """Choose the latest iterations, or those up to the present one if it is not among them."""
    column = find_column(iterations, present)
    end = len(iterations) if column >= len(iterations) - size else column + 1
    return slice(max(end - size, 0), end)


def rank_categories(suite: SuiteTrend) -> list[NamedCategory]:
    """Name the categories, the weakest at present first. A lone one only repeats the suite."""
    if len(suite["categories"]) < 2:
        return []
    column = find_column(suite["iterations"], suite["iteration"])

    def present_rate(trend: CategoryTrend) -> float:
        rate = trend["pass_rates"][column]
        return math.inf if rate is None else rate

    ranked = sorted(suite["categories"], key=present_rate)
    return [NamedCategory(trend["category"] or NO_CATEGORY, trend) for trend in ranked]


class _TrendBuilder:
    """Series with a column for each iteration, which are filled in order."""

    def __init__(self, columns: int) -> None:
        self.cases: dict[str, CaseTrend] = {}
        self.categories: dict[str | None, CategoryTrend] = {}
        self._columns = columns
        self._previous_runs: dict[str, Run] = {}

    def add_run(self, column: int, iteration_number: int, run: Run) -> None:
        name = run["case"]
        if name not in self.cases:
            self.cases[name] = CaseTrend(
                case=name,
                category=None,
                statuses=["absent"] * self._columns,
                pass_rates=[None] * self._columns,
                redefined=[],
            )
        trend = self.cases[name]
        trend["category"] = run["category"]
        trend["statuses"][column] = run["status"]
        trend["pass_rates"][column] = run["pass_rate"]

        previous = self._previous_runs.get(name)
        if previous and is_redefined(previous, run):
            trend["redefined"].append(iteration_number)
        # An imported run with no totals says nothing of its case, and must not hide a later change.
        if previous is None or run["definition"] or run["assertions_total"]:
            self._previous_runs[name] = run

    def add_categories(self, column: int, runs: Sequence[Run]) -> None:
        runs_by_category = defaultdict(list)
        for run in runs:
            runs_by_category[run["category"]].append(run)
        for category, members in runs_by_category.items():
            if category not in self.categories:
                self.categories[category] = build_empty_trend(category, self._columns)
            trend = self.categories[category]
            trend["pass_rates"][column] = mean(run["pass_rate"] for run in members)
            trend["avg_tokens"][column] = mean(run["token_count"] for run in members)
