import os
from collections.abc import Iterator
from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.evals import Evaluated
from syncd.cli.console import Console, with_console
from syncd.cli.interrupts import interruptible
from syncd.cli.output.evals import render_plan, render_suite
from syncd.cli.output.progress import progress_bar


@click.command("eval")
@click.argument("suites", nargs=-1, metavar="[SUITE]...")
@click.option("--rev", metavar="REV", help="Evaluate this revision, not the work tree.")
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
@click.option("--junit", metavar="FILE", help="Also write the results as JUnit XML.")
@with_console
def eval_command(console: Console, junit: str | None, **arguments: Any) -> None:
    """Run the stale cases of each SUITE, or of all, and record the results.

    Exits 1 on an error, or if a suite is worse than its iteration before.
    """
    if junit and arguments["dry_run"]:
        raise UsageError(
            Code.USAGE, "a dry run has no results to write", "leave out --junit or --dry-run"
        )
    with interruptible(console), progress_bar(console) as progress:
        result = console.call("eval", _progress=progress, **arguments)
    console.exit_code = int(not result["ok"])
    if junit:
        from syncd.evals.junit import as_junit

        console.save(os.path.join(console.folder, junit), as_junit(result))
    console.emit(result, _render)


def _render(result: Evaluated) -> Iterator[str]:
    for suite in result["suites"]:
        yield from render_plan(suite) if result["dry_run"] else render_suite(suite)
