import sys
from collections.abc import Iterator

import click

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Approval
from syncd.base.wording import counted, some
from syncd.cli.console import Console, plain, with_console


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

    None is used in this clone until you do. A change to one, or to a file that it depends on, needs approval again.
    """
    if yes + only_list + revoke > 1:
        raise UsageError(
            Code.USAGE, "--yes, --list and --revoke exclude each other", "give one of them"
        )
    listed: list[Approval] = console.call("trust", rev=rev, revoke=revoke)
    waiting = [one for one in listed if not one["approved"]]
    if revoke:
        console.emit(listed, lambda _: ["Withdrew every approval in this clone."])
    elif not listed:
        console.emit(listed, lambda _: ["The definitions name no command or endpoint."])
    elif only_list:
        console.emit(
            listed, lambda _: (line for one in listed for line in _render(one, with_status=True))
        )
    elif not waiting:
        console.emit(listed, lambda _: ["All that the definitions name is approved."])
    else:
        console.tell(*(line for one in waiting for line in _render(one)))
        if not (yes or _is_confirmed(len(waiting))):
            raise Refusal(
                Code.UNTRUSTED,
                "nothing was approved",
                "`syncd trust --yes` approves these without asking",
            )
        listed = console.call("trust", rev=rev, approve=[one["id"] for one in waiting])
        approved = sum(
            one["approved"] and one["id"] in {asked["id"] for asked in waiting} for one in listed
        )
        console.emit(listed, lambda _: [f"Approved {approved:,} for this clone."])


def _is_confirmed(count: int) -> bool:
    return sys.stdin.isatty() and click.confirm(
        f"Let syncd use {'this' if count == 1 else 'these'} as you?", err=True
    )


def _render(one: Approval, with_status: bool = False) -> Iterator[str]:
    def flat(text: str) -> str:
        """A line break in an argument must not pass for another entry."""
        return plain(text).replace("\n", "\\n")

    status = ("approved      " if one["approved"] else "not approved  ") if with_status else ""
    yield f"{status}{one['kind']}: {flat(one['what'])}"
    yield f"    used by {some(one['used_by'])}"
    if one["inputs"]:
        yield f"    depends on {counted(len(one['inputs']), 'file')}: {flat(some(one['inputs']))}"
    if one["changed"]:
        yield f"    changed since you approved it: {flat(some(one['changed']))}"
