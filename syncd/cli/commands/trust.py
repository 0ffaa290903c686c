"""The `trust` command."""

import sys

import click

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.evals import Approval
from syncd.cli.console import Console
from syncd.cli.options import with_console
from syncd.cli.output.trust import render_approvals, render_requests
from syncd.operations import registry


@click.command("trust")
@click.option("--yes", is_flag=True, help="Approve them all without asking.")
@click.option("--rev", metavar="REV", help="Those of this revision, not of the work tree.")
@click.option(
    "--list", "only_list", is_flag=True, help="List them all, approved or not, and change nothing."
)
@click.option("--revoke", is_flag=True, help="Withdraw every approval in this clone.")
@with_console
def trust_command(
    console: Console, yes: bool, rev: str | None, only_list: bool, revoke: bool
) -> None:
    """Approve the commands and endpoints that the definitions name.

    None is used in this clone until you do. A change to one, or to a file that it depends on,
    needs approval again.
    """
    if [yes, only_list, revoke].count(True) > 1:
        raise UsageError(
            Code.USAGE, "--yes, --list and --revoke exclude each other", "give one of them"
        )
    approvals = console.call(registry.trust, rev=rev, revoke=revoke)
    pending = [approval for approval in approvals if not approval["approved"]]
    if revoke:
        console.emit_lines(approvals, "Withdrew every approval in this clone.")
    elif not approvals:
        console.emit_lines(approvals, "The definitions name no command or endpoint.")
    elif only_list:
        console.emit(approvals, render_approvals)
    elif not pending:
        console.emit_lines(approvals, "All that the definitions name is approved.")
    else:
        console.tell(*render_requests(pending))
        if not yes:
            _require_consent(pending)
        _approve(console, pending, rev)


def _require_consent(pending: list[Approval]) -> None:
    question = f"Let syncd use {'this' if len(pending) == 1 else 'these'} as you?"
    if not (sys.stdin.isatty() and click.confirm(question, err=True)):
        hint = Hint(Call("trust", yes=True), " approves these without asking")
        raise Refusal(Code.UNTRUSTED, "nothing was approved", hint)


def _approve(console: Console, pending: list[Approval], rev: str | None) -> None:
    ids = [approval["id"] for approval in pending]
    approvals = console.call(registry.trust, rev=rev, approve=ids)
    granted = [approval for approval in approvals if approval["approved"] and approval["id"] in ids]
    console.emit_lines(approvals, f"Approved {len(granted):,} for this clone.")
