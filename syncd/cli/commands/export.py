"""The `export` command."""

from functools import partial

import click

from syncd.agents.guard.forms import CLIENT_NAMES
from syncd.cli.console import Console
from syncd.cli.options import complete_words, with_console
from syncd.cli.output.export import render_export
from syncd.operations import registry


@click.command("export")
@click.option(
    "--agent",
    "agents",
    metavar="CLIENT",
    multiple=True,
    shell_complete=complete_words(*CLIENT_NAMES),
    help=f"Write for a client ({', '.join(CLIENT_NAMES)}). Repeatable."
    " The default is those under `export` in .syncd.yaml.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file has drifted.")
@with_console
def export_command(console: Console, agents: tuple[str, ...], check: bool) -> None:
    """Write the instructions that each client lacks, in its own format.

    That is rules with their scopes, skills, commands, subagents, and each path as a skill that
    starts it. Never overwrites or removes what a person wrote. Commits nothing.

    Exits 1 if a file had to be left as it is; the rest is still written.
    """
    exported = console.call(registry.export, agents=list(agents), check=check)
    console.emit(exported, partial(render_export, is_check=check))
    console.fail_if(exported["drifted"])
