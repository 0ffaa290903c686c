"""What the page shows of one suite, cut to its share of the page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.base.replies.reports import CaseTrend, SuiteReport
from syncd.base.wording import percent
from syncd.report.charts import Chart, Line, Series, line_chart, sparkline
from syncd.report.trends import named_categories

# These four are for the whole page, and its suites share them.
_CELLS = 40_000
_ITERATION_ROWS = 1_000
_FAILURES = 300
_TRANSCRIPT_CHARACTERS = 1_000_000

_COLOURS = 8
_SIGNS = {
    "passed": "✓",
    "error": "!",
    "incomplete": "…",
    "pending": "…",
    "ungraded": "?",
    "absent": "",
}


class Cell(NamedTuple):
    look: str
    sign: str


class Row(NamedTuple):
    case: CaseTrend
    cells: list[Cell]


class SuiteView(NamedTuple):
    data: SuiteReport
    spark: Line
    legend: list[Series]
    undrawn: int
    rates: Chart | None
    tokens: Chart | None
    columns: list[Iteration]
    rows: list[Row]
    most_failures: int
    longest_text: int


def suite_view(suite: SuiteReport, suites: int) -> SuiteView:
    iterations = suite["iterations"]
    numbers = [one["number"] for one in iterations]
    rates = [Series("all cases", "all", [one["pass_rate"] for one in iterations])]
    tokens = [Series("all cases", "all", [one["avg_tokens"] for one in iterations])]
    if any(one["baseline_pass_rate"] is not None for one in iterations):
        rates.append(
            Series("baseline", "baseline", [one["baseline_pass_rate"] for one in iterations])
        )
    categories = named_categories(suite["categories"])
    for number, (name, trend) in enumerate(sorted(categories[:_COLOURS], key=lambda pair: pair[0])):
        rates.append(Series(name, f"c{number}", trend["pass_rates"]))
        tokens.append(Series(name, f"c{number}", trend["avg_tokens"]))
    columns = iterations[-max(_ITERATION_ROWS // suites, 10) :]
    cases = sorted(suite["cases"], key=_urgency)[
        : max(min(_CELLS // suites // len(columns), 1_000), 10)
    ]
    has_tips = len(columns) == len(iterations)
    most_failures = max(_FAILURES // suites, 3)
    parts = sum(len(one["transcript"]) for one in suite["failures"][:most_failures])
    return SuiteView(
        suite,
        sparkline(rates[0].values),
        rates,
        max(len(categories) - _COLOURS, 0),
        line_chart(numbers, rates, percent, 1, has_tips),
        line_chart(numbers, tokens, amount, None, has_tips),
        columns,
        [Row(case, [*_cells(case, columns)]) for case in cases],
        most_failures,
        max(_TRANSCRIPT_CHARACTERS // suites // max(parts, 1), 500),
    )


def amount(value: float) -> str:
    for unit, size in (("M", 1e6), ("k", 1e3)):
        if value >= size * 0.9995:
            return f"{value / size:.3g}{unit}"
    return f"{value:.0f}"


def _urgency(case: CaseTrend) -> tuple[int, float, int]:
    """Failing first, then those that changed most often, and removed cases last."""
    rank = {"failed": 0, "error": 1, "absent": 3}.get(case["statuses"][-1], 2)
    changes = sum(old != new for old, new in pairwise(case["statuses"]))
    return rank, (case["pass_rates"][-1] or 0) if rank == 0 else 0, -changes


def _cells(case: CaseTrend, columns: Sequence[Iteration]) -> Iterator[Cell]:
    first = -len(columns)
    for iteration, status, rate in zip(
        columns, case["statuses"][first:], case["pass_rates"][first:], strict=True
    ):
        look = "partial" if status == "failed" and (rate or 0) >= 0.5 else status
        sign = percent(rate or 0).removesuffix("%") if status == "failed" else _SIGNS[status]
        yield Cell(look + " redefined" * (iteration["number"] in case["redefined"]), sign)
