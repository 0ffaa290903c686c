import os
import shlex
from collections.abc import Iterator
from functools import partial

import click

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.proposals import ProposalState, Proposed
from syncd.cli.console import Console, with_console
from syncd.cli.output.diagnostics import render_diagnostic


@click.command("propose")
@click.argument("files", nargs=-1, metavar="FILE...")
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
def propose_command(
    console: Console,
    files: tuple[str, ...],
    message: str | None,
    push: bool,
    branch: str | None,
    base: str | None,
    status: bool,
) -> None:
    """Commit definitions on a branch of their own, for review.

    Validates the base with just these files. A folder stands for its uncommitted definitions, and a deleted file for
    its removal. HEAD, the staging area and the work tree stay as they are.
    """
    if status:
        names = [*files, *filter(None, [branch])]
        if len(names) > 1 or push or message is not None or base is not None:
            raise UsageError(
                Code.USAGE,
                "--status takes one branch at most, and changes none",
                "leave out the rest",
            )
        states = console.call("proposals", branch=names[0] if names else None)
        console.emit(states, partial(_render_states, console.location.top))
        return
    if not files or message is None:
        raise UsageError(
            Code.USAGE,
            "a proposal needs files and a message",
            "run `syncd propose FILE... -m MESSAGE`",
        )
    paths = [file and os.path.join(os.path.realpath(console.folder), file) for file in files]
    try:
        result = console.call(
            "propose", files=paths, message=message, push=push, branch=branch, base=base
        )
    except Refusal as refusal:
        for diagnostic in refusal.details.get("diagnostics", ()):
            console.tell(*render_diagnostic(diagnostic), "")
        raise
    console.emit(result, partial(_render_proposed, console.location.top))


def _render_proposed(top: str, result: Proposed) -> Iterator[str]:
    for diagnostic in result["diagnostics"]:
        yield from (*render_diagnostic(diagnostic), "")
    verb = {"created": "Proposed on", "updated": "Updated", "unchanged": "Already proposed on"}[
        result["action"]
    ]
    yield f"{verb} {result['branch']} ({result['commit'][:10]}), for {result['base']}:"
    yield from (f"  {line}" for line in result["changes"] or result["files"])
    if result["remote"] is None:
        yield "Run it again with --push to open the merge request."
        return
    yield f"Pushed to {result['remote']}."
    if request := result["request"]:
        lead = {
            "created": "Opened",
            "found": "Its request is",
            "link": "There is no token, so open the request at",
        }
        yield f"{lead[request['action']]} {request['url']}"
    if result["copies"]:
        yield from _how_to_pull(top, "Once it is merged, git", result["copies"])


def _render_states(top: str, states: list[ProposalState]) -> Iterator[str]:
    for one in states:
        yield f"{one['state']:6}  {one['branch']}  {one['title']}  ({one['url'] or 'from ' + one['source']})"
    if not states:
        yield "There are no proposals."
    if copies := sorted(
        {file for one in states if one["state"] == "merged" for file in one["copies"]}
    ):
        yield from _how_to_pull(top, "git", copies)


def _how_to_pull(top: str, lead: str, copies: list[str]) -> Iterator[str]:
    yield f"{lead} will not pull over your uncommitted copies. Set them aside first:"
    # From the top, since the stash removes a folder that it empties, and the user may be in it.
    yield f"  cd {shlex.quote(top)} && git stash push --include-untracked -- {shlex.join(copies)} && git pull"
