"""The `rename` command."""

import click

from syncd.cli.console import Console
from syncd.cli.interrupts import termination_as_interrupt
from syncd.cli.options import with_console
from syncd.cli.output.rename import render_rename
from syncd.core.symbols.model import SYMBOL_KINDS
from syncd.operations import registry


@click.command("rename")
@click.argument("old")
@click.argument("new")
@click.option(
    "--kind", type=click.Choice(SYMBOL_KINDS), help="What OLD is, if several things have that name."
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@with_console
def rename_command(console: Console, old: str, new: str, kind: str | None, dry_run: bool) -> None:
    """Give something another name, in every file that uses it.

    OLD is a directive, a helper, a path, a suite, a state key, a step as PATH/STEP, or a contract
    as CHAIN/CONTRACT. Keeps comments and layout. Writes all the files or none, and commits nothing.
    """
    with termination_as_interrupt():  # So that the files are put back.
        renamed = console.call(registry.rename, old=old, new=new, kind=kind, dry_run=dry_run)
    console.emit(renamed, render_rename)
