"""Renders the report for a terminal: trends, the top failures, walks and chains."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.base.replies.reports import PathReport, Report, ReportedFailure, SuiteReport
from syncd.base.wording import counted, one_line, percent, some
from syncd.chains.coverage_table import summarise_coverage
from syncd.cli.output.evals import (
    render_failed_assertions,
    summarise_comparison,
    summarise_iteration,
)
from syncd.cli.output.style import bold, concat, paint
from syncd.core.render.phrases import author_name
from syncd.report.step_findings import list_findings
from syncd.report.trends import choose_window, rank_categories

_MOST_COLUMNS = 8
_MOST_CATEGORIES = 8
_NO_SUITES = (
    "No results yet. Add a suite under evals/, or run `syncd init --starter`; then `syncd eval`."
)


class _Trend(NamedTuple):
    """A row of the table of trends, with a value for each iteration."""

    name: str
    values: Sequence[float | None]
    format_value: Callable[[float], str]


def render_report(report: Report) -> Iterator[str]:
    paragraphs = [list(_render_suite(suite)) for suite in report["suites"]]
    paragraphs.append([line for path in report["paths"] for line in _render_path(path)])
    paragraphs.append([summarise_coverage(chain["coverage"]) for chain in report["chains"]])
    if report["unevaluated"]:
        suites = some(report["unevaluated"])
        paragraphs.append([f"No results yet for {suites}; `syncd eval` makes them."])
    elif not report["suites"]:
        paragraphs.append([_NO_SUITES])

    for number, paragraph in enumerate(filter(None, paragraphs)):
        if number > 0:
            yield ""
        yield from paragraph


def render_saved_report(report: Report, file: str, *, has_outputs: bool) -> Iterator[str]:
    counts = {
        "suite": len(report["suites"]),
        "path": len(report["paths"]),
        "chain": len(report["chains"]),
    }
    contents = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    yield f"Wrote {file}: {contents or 'no results yet'}."
    runs = [run for suite in report["suites"] for run in suite["failures"] + suite["commented"]]
    if has_outputs or any(run["transcript"] for run in runs):
        yield "It holds transcripts; --no-transcripts leaves them out."


def _render_suite(suite: SuiteReport) -> Iterator[str]:
    name = suite["suite"]
    yield concat(bold(name), f": {summarise_iteration(suite['iteration'])}")
    if not suite["current"] and not suite["iteration"]["imported"]:
        warning = f"  The files have changed since; `syncd eval {name}` brings it up to date."
        yield paint(warning, fg="yellow")
    elif not suite["iteration"]["complete"] and not suite["iteration"]["imported"]:
        yield paint(f"  It is incomplete; `syncd eval {name}` runs the rest.", fg="yellow")
    if suite["comparison"]:
        yield concat("  ", summarise_comparison(suite["comparison"]))
    yield from _render_trends(suite)
    for run in suite["failures"]:
        yield from _render_failure(run)
    left_out = suite["total_failures"] - len(suite["failures"])
    if left_out:
        yield f"  {left_out:,} more failing; `syncd failures {name}` has them all"
    for run in suite["commented"]:
        yield f"  {run['status']} {run['case']}"
        yield from _render_feedback(run)
    left_out = suite["total_commented"] - len(suite["commented"])
    if left_out:
        yield f"  {left_out:,} more with feedback; `syncd failures {name}` has them all"


def _render_trends(suite: SuiteReport) -> Iterator[str]:
    window = choose_window(suite["iterations"], suite["iteration"], _MOST_COLUMNS)
    iterations = suite["iterations"][window]
    rows = [["iteration", *map(_format_column_title, iterations)]]
    for trend in _collect_trends(suite):
        values = trend.values[window]
        if any(value is not None for value in values):
            cells = ["-" if value is None else trend.format_value(value) for value in values]
            rows.append([trend.name, *cells])

    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(name_width), *map(str.rjust, cells, widths)])
    categories = len(rank_categories(suite))
    if categories > _MOST_CATEGORIES:
        yield f"  These are the {_MOST_CATEGORIES} weakest of {categories:,} categories."
    if not all(iteration["complete"] for iteration in iterations):
        yield "  * incomplete"


def _format_column_title(iteration: Iteration) -> str:
    mark = "" if iteration["complete"] else "*"
    return f"{iteration['number']}{mark}"


def _collect_trends(suite: SuiteReport) -> Iterator[_Trend]:
    iterations = suite["iterations"]
    weakest = rank_categories(suite)[:_MOST_CATEGORIES]

    yield _Trend("pass rate", [iteration["pass_rate"] for iteration in iterations], percent)
    for name, category in weakest:
        yield _Trend(f"  {one_line(name, 24)}", category["pass_rates"], percent)
    yield _Trend("baseline", [iteration["baseline_pass_rate"] for iteration in iterations], percent)

    tokens = [iteration["avg_tokens"] for iteration in iterations]
    yield _Trend("tokens a case", tokens, _format_tokens)
    for name, category in weakest:
        yield _Trend(f"  {one_line(name, 24)}", category["avg_tokens"], _format_tokens)


def _format_tokens(tokens: float) -> str:
    return f"{tokens:,.0f}"


def _render_failure(run: ReportedFailure) -> Iterator[str]:
    label = "error" if run["error"] else "fail"
    detail = one_line(run["error"]) if run["error"] else percent(run["pass_rate"] or 0)
    yield concat("  ", paint(label, fg="red"), f" {run['case']}: {detail}")
    yield from render_failed_assertions(run, "    ")
    yield from _render_feedback(run)
    for part in run["transcript"]:
        if part["name"] == "output":
            yield f"    output: {one_line(part['text'])}"
            yield f"    transcript: {run['transcript_ref']}"


def _render_feedback(run: ReportedFailure) -> Iterator[str]:
    for comment in run["feedback"][-2:]:
        yield f"    feedback from {author_name(comment['author'])}: {one_line(comment['comment'])}"


def _render_path(path: PathReport) -> Iterator[str]:
    if path["walks"]:
        yield _summarise_walks(path)
    for finding in list_findings(path["step_statistics"]):
        yield f"  {finding.label}: {one_line(finding.text, 400)}"


def _summarise_walks(path: PathReport) -> str:
    statuses = Counter(walk["status"] for walk in path["walks"])
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    if path["total_walks"] > len(path["walks"]):
        counts = f"of the last {len(path['walks'])}, {counts}"
    return concat(bold(path["path"]), f": {counted(path['total_walks'], 'walk')}: {counts}")
