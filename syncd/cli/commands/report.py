import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.reports import PathReport, Report, ReportedFailure, SuiteReport
from syncd.base.wording import counted, one_line, percent, some
from syncd.chains.coverage_table import headline
from syncd.cli.console import Console, joined, paint, with_console
from syncd.cli.output.evals import figures, named, render_failed_assertions, verdict_line
from syncd.core.render.phrases import person

_MOST_COLUMNS = 8
_MOST_CATEGORIES = 8
_MOST_FAILURES = 3


@click.command("report")
@click.argument("suite", required=False)
@click.option("--html", metavar="FILE", help="Write one page that works offline.")
@click.option(
    "--last", metavar="N", default=100, help="How many of each suite's latest iterations to cover."
)
@click.option(
    "--limit",
    metavar="N",
    type=int,
    help="The most failures for a suite: 10, or 3 in the terminal.",
)
@click.option("--no-transcripts", is_flag=True, help="Leave the transcripts out.")
@with_console
def report_command(
    console: Console, html: str | None, limit: int | None, no_transcripts: bool, **arguments: Any
) -> None:
    """Show trends of pass rate and tokens, and the top failures.

    It covers every suite, or only SUITE. The page holds the failures' transcripts, so look before you share it.
    """
    if html == "":
        raise UsageError(Code.USAGE, "--html needs the name of a file", "as in --html report.html")
    if limit is not None or not (html or console.as_json):
        arguments["limit"] = _MOST_FAILURES if limit is None else limit
    report = console.call("report", transcripts=not no_transcripts, **arguments)
    if html is None:
        console.emit(report, _render)
        return
    from syncd.report.page import page

    console.save(os.path.join(console.folder, html), page(report))
    console.emit(report, lambda _: _render_saved(report, html))


def _render_saved(report: Report, file: str) -> Iterator[str]:
    sizes = {
        "suite": len(report["suites"]),
        "path": len(report["paths"]),
        "chain": len(report["chains"]),
    }
    yield f"Wrote {file}: {', '.join(counted(size, noun) for noun, size in sizes.items() if size) or 'no results yet'}."
    if any(run["transcript"] for suite in report["suites"] for run in suite["failures"]):
        yield "It holds transcripts; --no-transcripts leaves them out."


def _render(report: Report) -> Iterator[str]:
    blocks = [[*_render_suite(suite)] for suite in report["suites"]]
    if walked := [_walks(path) for path in report["paths"] if path["walks"]]:
        blocks.append(walked)
    if report["chains"]:
        blocks.append([headline(chain["coverage"]) for chain in report["chains"]])
    if report["unevaluated"]:
        blocks.append(
            [f"No results yet for {some(report['unevaluated'])}; `syncd eval` makes them."]
        )
    elif not report["suites"]:
        blocks.append(
            [
                "No results yet. Add a suite under evals/, or run `syncd init --starter`; then `syncd eval`."
            ]
        )
    for number, block in enumerate(blocks):
        yield from [""] * bool(number) + block


def _render_suite(suite: SuiteReport) -> Iterator[str]:
    now = suite["iteration"]
    yield joined(paint(suite["suite"], bold=True), f": {named(now)}: {figures(now)}")
    if not suite["current"] and not now["imported"]:
        yield paint(
            f"  The files have changed since; `syncd eval {suite['suite']}` brings it up to date.",
            fg="yellow",
        )
    if suite["comparison"]:
        yield joined("  ", *verdict_line(suite["comparison"]))
    yield from _render_trends(suite)
    for run in suite["failures"]:
        yield from _render_failure(run)
    if more := suite["total_failures"] - len(suite["failures"]):
        yield f"  {more:,} more failing; `syncd failures {suite['suite']}` has them all"


def _render_trends(suite: SuiteReport) -> Iterator[str]:
    from syncd.report.trends import named_categories

    shown = suite["iterations"][-_MOST_COLUMNS:]
    ranked = named_categories(suite["categories"])
    categories = [(f"  {one_line(name, 24)}", trend) for name, trend in ranked[:_MOST_CATEGORIES]]
    rows = [["iteration", *(f"{one['number']}{'' if one['complete'] else '*'}" for one in shown)]]

    def add(name: str, values: Sequence[float | None], word: Callable[[float], str]) -> None:
        if any(value is not None for value in values[-_MOST_COLUMNS:]):
            rows.append(
                [
                    name,
                    *("-" if value is None else word(value) for value in values[-_MOST_COLUMNS:]),
                ]
            )

    add("pass rate", [one["pass_rate"] for one in shown], percent)
    for name, trend in categories:
        add(name, trend["pass_rates"], percent)
    add("baseline", [one["baseline_pass_rate"] for one in shown], percent)
    add("tokens a case", [one["avg_tokens"] for one in shown], "{:,.0f}".format)
    for name, trend in categories:
        add(name, trend["avg_tokens"], "{:,.0f}".format)
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])
    if len(ranked) > _MOST_CATEGORIES:
        yield f"  These are the {_MOST_CATEGORIES} weakest of {len(ranked):,} categories."
    if not all(one["complete"] for one in shown):
        yield "  * incomplete"


def _render_failure(run: ReportedFailure) -> Iterator[str]:
    word, detail = (
        ("error", one_line(run["error"]))
        if run["error"]
        else ("fail", percent(run["pass_rate"] or 0))
    )
    yield joined("  ", paint(word, fg="red"), f" {run['case']}: {detail}")
    yield from render_failed_assertions(run, "    ")
    for comment in run["feedback"][-2:]:
        yield f"    feedback from {person(comment['author'])}: {one_line(comment['comment'])}"
    for part in run["transcript"]:
        if part["name"] == "output":
            yield f"    output: {one_line(part['text'])}"
            yield f"    transcript: {run['transcript_ref']}"


def _walks(path: PathReport) -> str:
    statuses = Counter(walk["status"] for walk in path["walks"])
    which = f"of the last {len(path['walks'])}, " * (path["total_walks"] > len(path["walks"]))
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    return joined(
        paint(path["path"], bold=True), f": {counted(path['total_walks'], 'walk')}: {which}{counts}"
    )
