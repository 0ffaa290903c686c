"""What the page shows of one suite, cut to its share of the page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.base.replies.reports import CaseTrend, SuiteReport
from syncd.base.wording import percent
from syncd.report.charts import Chart, Line, Series, line_chart, sparkline
from syncd.report.trends import (
    NamedCategory,
    SuiteTrend,
    choose_window,
    find_column,
    rank_categories,
)

# What the whole page may hold. Its suites share these equally.
_PAGE_CELLS = 40_000
_PAGE_CASES = 4_000
_PAGE_ITERATIONS = 1_000
_PAGE_FAILURES = 300
_PAGE_TRANSCRIPT_CHARACTERS = 1_000_000

# What one suite gets, however many there are.
_MIN_ITERATIONS = 10
_MIN_CASES = 10
_MAX_CASES = 1_000
_MIN_FAILURES = 3
_MIN_TEXT_LENGTH = 500

_CATEGORY_COLOURS = 8  # the classes c0 to c7 of the stylesheet
_SIGNS = {
    "passed": "✓",
    "error": "!",
    "incomplete": "…",
    "pending": "…",
    "ungraded": "?",
    "absent": "",
}


class Cell(NamedTuple):
    """One case in one iteration."""

    css_class: str
    sign: str
    words: str


class Row(NamedTuple):
    case: CaseTrend
    cells: list[Cell]


class TrendView(NamedTuple):
    iterations: list[Iteration]
    present_column: int  # The place of the present iteration in each series.
    sparkline: Line
    legend: list[Series]
    hidden_categories: int
    rate_chart: Chart | None
    token_chart: Chart | None


class SuiteView(NamedTuple):
    report: SuiteReport
    trend: TrendView
    columns: list[Iteration]
    rows: list[Row]
    max_failures: int
    max_text_length: int


def build_suite_view(suite: SuiteReport, suites_on_page: int) -> SuiteView:
    iterations = suite["iterations"]
    present = find_column(iterations, suite["iteration"])
    max_columns = max(_PAGE_ITERATIONS // suites_on_page, _MIN_ITERATIONS)
    window = choose_window(iterations, suite["iteration"], max_columns)
    columns = iterations[window]
    page_rows = min(_PAGE_CELLS // len(columns), _PAGE_CASES)
    max_cases = min(page_rows // suites_on_page, _MAX_CASES)
    cases = sorted(suite["cases"], key=lambda case: _rank_case(case, present))
    cases = cases[: max(max_cases, _MIN_CASES)]

    max_failures = max(_PAGE_FAILURES // suites_on_page, _MIN_FAILURES)
    shown_runs = suite["failures"][:max_failures] + suite["commented"][:max_failures]
    transcript_parts = sum(len(run["transcript"]) for run in shown_runs)
    max_text_length = _PAGE_TRANSCRIPT_CHARACTERS // suites_on_page // max(transcript_parts, 1)

    return SuiteView(
        report=suite,
        trend=draw_trend(suite, has_tooltips=len(columns) == len(iterations)),
        columns=columns,
        rows=[_build_row(case, columns, window) for case in cases],
        max_failures=max_failures,
        max_text_length=max(max_text_length, _MIN_TEXT_LENGTH),
    )


def draw_trend(suite: SuiteTrend, *, has_tooltips: bool = True) -> TrendView:
    iterations = suite["iterations"]
    present = find_column(iterations, suite["iteration"])
    categories = rank_categories(suite)
    drawn = sorted(categories[:_CATEGORY_COLOURS], key=lambda category: category.name)
    rates = _list_rate_series(iterations, drawn)
    tokens = _list_token_series(iterations, drawn)
    numbers = [iteration["number"] for iteration in iterations]
    return TrendView(
        iterations=iterations,
        present_column=present,
        sparkline=sparkline(rates[0].values[: present + 1]),
        legend=rates,
        hidden_categories=len(categories) - len(drawn),
        rate_chart=line_chart(numbers, rates, percent, maximum=1, has_tooltips=has_tooltips),
        token_chart=line_chart(numbers, tokens, abbreviate_count, has_tooltips=has_tooltips),
    )


def abbreviate_count(value: float) -> str:
    """Write a count in three digits at most, as in 950, 12.3k or 1.5M."""
    for suffix, unit in (("M", 1e6), ("k", 1e3)):
        if value >= unit * 0.9995:  # From there, it rounds up to a whole unit.
            return f"{value / unit:.3g}{suffix}"
    return f"{value:.0f}"


def _list_rate_series(
    iterations: Sequence[Iteration], categories: Sequence[NamedCategory]
) -> list[Series]:
    series = [Series("all cases", "all", [iteration["pass_rate"] for iteration in iterations])]
    baseline = [iteration["baseline_pass_rate"] for iteration in iterations]
    if any(rate is not None for rate in baseline):
        series.append(Series("baseline", "baseline", baseline))
    for colour, (name, trend) in enumerate(categories):
        series.append(Series(name, f"c{colour}", trend["pass_rates"]))
    return series


def _list_token_series(
    iterations: Sequence[Iteration], categories: Sequence[NamedCategory]
) -> list[Series]:
    series = [Series("all cases", "all", [iteration["avg_tokens"] for iteration in iterations])]
    for colour, (name, trend) in enumerate(categories):
        series.append(Series(name, f"c{colour}", trend["avg_tokens"]))
    return series


def _rank_case(case: CaseTrend, present: int) -> tuple[int, float, int]:
    """Put failing cases first, then those that changed most often, and removed ones last."""
    status = case["statuses"][present]
    changes = sum(old != new for old, new in pairwise(case["statuses"]))
    if status == "failed":
        return 0, case["pass_rates"][present] or 0, -changes
    return {"error": 1, "absent": 3}.get(status, 2), 0, -changes


def _build_row(case: CaseTrend, columns: Sequence[Iteration], window: slice) -> Row:
    statuses = case["statuses"][window]
    rates = case["pass_rates"][window]
    cells = [
        build_cell(status, rate or 0, is_redefined=iteration["number"] in case["redefined"])
        for iteration, status, rate in zip(columns, statuses, rates, strict=True)
    ]
    return Row(case, cells)


def build_cell(status: str, pass_rate: float, *, is_redefined: bool = False) -> Cell:
    if status == "failed":
        css_class = "partial" if pass_rate >= 0.5 else "failed"
        sign = percent(pass_rate).removesuffix("%")
        words = f"failed, pass rate {percent(pass_rate)}"
    else:
        css_class = status
        sign = _SIGNS[status]
        words = status
    if is_redefined:
        css_class += " redefined"
    return Cell(css_class, sign, words)
