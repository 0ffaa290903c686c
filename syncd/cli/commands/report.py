"""The `report` command."""

from functools import partial
from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.cli.console import Console
from syncd.cli.options import complete_files, complete_names, with_console
from syncd.cli.values import omit_unset
from syncd.operations import registry

_MOST_FAILURES_IN_A_TERMINAL = 3


@click.command("report")
@click.argument("suite", required=False, shell_complete=complete_names("suite"))
@click.option(
    "--html",
    metavar="FILE",
    shell_complete=complete_files,
    help="Write one page that works offline.",
)
@click.option(
    "--last", metavar="N", type=int, help="How many of each suite's latest iterations to cover."
)
@click.option(
    "--limit",
    metavar="N",
    type=int,
    help="The most runs in each list of a suite: 10, or 3 in the terminal.",
)
@click.option("--no-transcripts", is_flag=True, help="Leave the transcripts out.")
@with_console
def report_command(
    console: Console, html: str | None, no_transcripts: bool, **arguments: Any
) -> None:
    """Show trends of pass rate and tokens, and the top failures.

    It covers every suite, or only SUITE. The page also has passing outputs, and the present
    iteration beside the one before. It holds transcripts, so look before you share it.
    """
    from syncd.cli.output.report import render_report, render_saved_report

    if html == "":
        raise UsageError(Code.USAGE, "--html needs the name of a file", "as in --html report.html")
    arguments = omit_unset(arguments)
    if html is None and not console.as_json:
        arguments.setdefault("limit", _MOST_FAILURES_IN_A_TERMINAL)
    report = console.call(registry.report, transcripts=not no_transcripts, **arguments)
    if html is None:
        console.emit(report, render_report)
    else:
        from syncd.report.page import render_page

        limit = omit_unset({"limit": arguments.get("limit")})
        details = console.call(registry.report_details, report, **limit)
        console.save(html, render_page(report, details))
        has_outputs = any(suite.has_transcripts for suite in details.values())
        console.emit(report, partial(render_saved_report, file=html, has_outputs=has_outputs))
