"""The `eval` command."""

from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.cli.console import Console
from syncd.cli.interrupts import interruptible
from syncd.cli.options import complete_files, complete_names, subjects_option, with_console
from syncd.cli.output.evals import render_evaluated
from syncd.cli.progress import show_progress
from syncd.operations import registry


@click.command("eval")
@click.argument(
    "suites", nargs=-1, metavar="[SUITE[/CASE]]...", shell_complete=complete_names("suite", "case")
)
@subjects_option("Run this model or agent instead, in a history of its own. Repeatable.")
@click.option(
    "--max-cost",
    metavar="DOLLARS",
    type=float,
    help="Start no case once so much is spent, with the judge. Needs known costs.",
)
@click.option("--rev", metavar="REV", help="Evaluate this revision, not the work tree.")
@click.option(
    "--confirm",
    metavar="BASE",
    help="Measure the merge base with BASE too, and decide what differs by fresh repeats.",
)
@click.option("--force", is_flag=True, help="Run every case again, as a new iteration.")
@click.option(
    "--dry-run", is_flag=True, help="Say what would run, and why. Runs and records nothing."
)
@click.option(
    "--shard",
    metavar="I/N",
    help="Run every Nth case, from the Ith. Shards meet when their clones sync.",
)
@click.option("--note", metavar="TEXT", help="What changed, for the logbook.")
@click.option(
    "--concurrency",
    metavar="N",
    type=int,
    help="How many attempts run at once. The default is the model's.",
)
@click.option(
    "--junit",
    metavar="FILE",
    shell_complete=complete_files,
    help="Also write the results as JUnit XML.",
)
@with_console
def eval_command(console: Console, junit: str | None, **arguments: Any) -> None:
    """Run and record the stale cases of each SUITE, or of all.

    SUITE/CASE runs only that case. Exits 1 on an error, at --max-cost, if a suite is worse than
    before, or if it breaks a limit of its own.
    """
    if junit and arguments["dry_run"]:
        raise UsageError(
            Code.USAGE, "a dry run has no results to write", "leave out --junit or --dry-run"
        )
    with interruptible(console), show_progress(console) as listener:
        result = console.call(registry.eval, _listener=listener, **arguments)
    if junit:
        from syncd.evals.junit import render_junit

        console.save(junit, render_junit(result))
    console.emit(result, render_evaluated)
    console.fail_if(not result["ok"])
