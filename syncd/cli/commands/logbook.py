"""The commands on recorded results: compare, failures, blame, feedback and calibrate."""

from typing import Any

import click

from syncd.cli.console import Console
from syncd.cli.options import complete_files, complete_names, subjects_option, with_console
from syncd.cli.output.logbook import (
    render_calibration,
    render_comment,
    render_comparison,
    render_failures,
)
from syncd.cli.values import omit_unset
from syncd.operations import registry


@click.command("compare")
@click.argument("suite", shell_complete=complete_names("suite"))
@click.argument("before", metavar="[A]", required=False)
@click.argument("after", metavar="[B]", required=False)
@subjects_option("Compare this model or agent with the suite's own. Give it twice to compare two.")
@with_console
def compare_command(console: Console, **arguments: Any) -> None:
    """Compare two iterations of SUITE, case by case.

    A and B are numbers, ids or revisions. By default B is the present iteration, and A the one
    before it.
    """
    console.emit(console.call(registry.compare, **arguments), render_comparison)


@click.command("failures")
@click.argument("suite", shell_complete=complete_names("suite"))
@click.option(
    "--iteration",
    metavar="N",
    help="A number, an id or a revision. The default is the present one.",
)
@click.option("--limit", metavar="N", type=int, help="The most runs to show.")
@click.option("--offset", metavar="N", type=int, help="How many runs to pass over.")
@with_console
def failures_command(console: Console, **arguments: Any) -> None:
    """Show the failing runs, with evidence, feedback and transcripts."""
    console.emit(console.call(registry.failures, **omit_unset(arguments)), render_failures)


@click.command("blame")
@click.argument("case", metavar="SUITE/CASE", shell_complete=complete_names("suite", "case"))
@with_console
def blame_command(console: Console, case: str) -> None:
    """Find when a case began to fail, and what changed then."""
    from syncd.cli.output.blame import render_blame

    console.emit(console.call(registry.blame, case=case), render_blame)


@click.command("feedback")
@click.argument("run")
@click.argument("text")
@click.option(
    "--verdict",
    type=click.Choice(["pass", "fail"]),
    help="Your own verdict, which replaces the recorded one.",
)
@click.option(
    "--assertion",
    metavar="N",
    help="Which assertion, by its number or its words, if there are several.",
)
@click.option("--repeat", metavar="N", type=int, help="Which repeat, if there are several.")
@with_console
def feedback_command(console: Console, **arguments: Any) -> None:
    """Comment on a RUN, or overrule one of its verdicts.

    RUN is SUITE/CASE for the present iteration, or SUITE/CASE@ITERATION. With --verdict, TEXT is
    your reason.
    """
    console.emit(console.call(registry.feedback, **arguments), render_comment)


@click.command("calibrate")
@click.argument("labels", required=False, shell_complete=complete_files)
@click.option(
    "--judge", metavar="MODEL", help="Ask this model, even if LABELS has verdicts of its own."
)
@with_console
def calibrate_command(console: Console, labels: str | None, judge: str | None) -> None:
    """Measure how far the judge agrees with people.

    The labels are those given with `syncd feedback --verdict`, or those in the file LABELS: CSV,
    JSON or JSON Lines. Exits 1 if some could not be judged.
    """
    from syncd.cli.interrupts import interruptible
    from syncd.cli.progress import show_progress

    file = None if labels is None else console.resolve_file(labels)
    with interruptible(console), show_progress(console) as listener:
        calibration = console.call(registry.calibrate, labels=file, judge=judge, _listener=listener)
    console.emit(calibration, render_calibration)
    console.fail_if(calibration["errors"])
