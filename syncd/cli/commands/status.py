"""The `status` command."""

import click

from syncd.cli.console import Console
from syncd.cli.options import project_option, with_console, worktree_option
from syncd.cli.output.status import render_overview
from syncd.operations import registry


@click.command("status")
@project_option
@worktree_option
@with_console
def status_command(console: Console, project: str | None, worktree: bool) -> None:
    """Show walks, what waits for a person, the index and the daemon."""
    overview = console.ask(registry.status, project=project, worktree=worktree)
    console.emit(overview, render_overview)
