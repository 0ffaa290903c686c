"""The `run` command."""

from functools import partial
from typing import Any

import click

from syncd.cli.console import Console
from syncd.cli.interrupts import interruptible
from syncd.cli.options import complete_names, project_option, set_option, with_console
from syncd.cli.output.run import render_run
from syncd.cli.run_progress import show_run_progress
from syncd.cli.values import parse_pairs
from syncd.operations import registry


@click.command("run")
@click.argument("path", shell_complete=complete_names("path"))
@click.option(
    "--agent",
    metavar="NAME",
    help="An entry of `agents` in .syncd.yaml, or a client such as claude.",
)
@click.option(
    "--allow-shell", is_flag=True, help="Let that client run any command, as to test and commit."
)
@click.option(
    "--task", metavar="TEXT", help="What is to be done. Leave it out to go on with a walk."
)
@set_option("Give the walk an input. V is a YAML scalar.")
@click.option(
    "--jobs", metavar="N", type=int, default=1, help="For a chain: how many contracts run at once."
)
@click.option(
    "--max-cost", metavar="DOLLARS", type=float, help="Stop once this run has cost so much."
)
@click.option("--timeout", metavar="LENGTH", help="Stop after this long, such as 90, 30m or 2h.")
@project_option
@with_console
def run_command(console: Console, pairs: tuple[str, ...], **arguments: Any) -> None:
    """Have an agent take a task through PATH, unattended.

    Each step gets a fresh conversation. Exits 1 unless the walk completes; run it again to go on.
    """
    with interruptible(console), show_run_progress(console) as listener:
        reply = console.call(registry.run, set=parse_pairs(pairs), _listener=listener, **arguments)
    console.emit(reply, partial(render_run, names_project=arguments["project"] is not None))
    console.fail_if(reply["run"]["ending"] != "completed")
