"""The `propose` command."""

import os
from functools import partial
from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.cli.console import Console
from syncd.cli.options import complete_files, with_console
from syncd.cli.output.diagnostics import render_diagnostic
from syncd.cli.output.proposals import render_proposal, render_proposal_states
from syncd.operations import registry


@click.command("propose")
@click.argument("files", nargs=-1, metavar="FILE...", shell_complete=complete_files)
@click.option(
    "-m",
    "--message",
    metavar="MESSAGE",
    help="What the change is for. Its first line is the title.",
)
@click.option("--push", is_flag=True, help="Push the branch, and open its merge request.")
@click.option(
    "--branch", metavar="NAME", help="The proposal to make or update, under syncd/proposals/."
)
@click.option(
    "--base", metavar="REV", help="What to start from. The default is the remote's main branch."
)
@click.option(
    "--status", is_flag=True, help="Instead, show how each proposal stands, or the one named."
)
@with_console
def propose_command(console: Console, status: bool, **arguments: Any) -> None:
    """Commit definitions on a branch of their own, for review.

    Takes YAML, and the skills, Markdown and cases that it names. Validates the base with just these
    files. A folder stands for its uncommitted definitions, and a deleted file for its removal.
    HEAD, the staging area and the work tree stay as they are.
    """
    if status:
        _show_proposals(console, **arguments)
    else:
        _propose(console, **arguments)


def _propose(console: Console, files: tuple[str, ...], message: str | None, **options: Any) -> None:
    if not files or message is None:
        hint = "run `syncd propose FILE... -m MESSAGE`"
        raise UsageError(Code.USAGE, "a proposal needs files and a message", hint)
    folder = os.path.realpath(console.folder)
    # An empty name stays empty, so that it is not taken for the folder.
    paths = [os.path.join(folder, file) if file else "" for file in files]
    try:
        proposal = console.call(registry.propose, files=paths, message=message, **options)
    except Refusal as refusal:
        for diagnostic in refusal.details.get("diagnostics", ()):
            console.tell(*render_diagnostic(diagnostic), "")
        raise
    console.emit(proposal, partial(render_proposal, top=console.location.top))


def _show_proposals(
    console: Console,
    *,
    files: tuple[str, ...],
    message: str | None,
    push: bool,
    branch: str | None,
    base: str | None,
) -> None:
    # With --status, an argument names a branch, as --branch does.
    branches = [*files, branch] if branch else [*files]
    if len(branches) > 1 or push or message is not None or base is not None:
        raise UsageError(
            Code.USAGE, "--status takes one branch at most, and changes none", "leave out the rest"
        )
    proposals = console.call(registry.proposals, branch=branches[0] if branches else None)
    console.emit(proposals, partial(render_proposal_states, top=console.location.top))
