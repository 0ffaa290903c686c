from collections.abc import Iterator
from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.chains import Coverage, PlannedChain
from syncd.base.wording import counted, some
from syncd.chains import coverage_table as matrix
from syncd.cli.console import Console, assignments, project_option, with_console
from syncd.cli.output.tables import table
from syncd.cli.output.walks import render_position


@click.command("plan")
@click.argument("specification", metavar="SPEC")
@click.option("--model", metavar="NAME", help="Have this model group and order the contracts.")
@click.option("--name", metavar="NAME", help="The chain's name. The default is deliver_SPEC.")
@click.option("--dry-run", is_flag=True, help="Print the chain, and write nothing.")
@with_console
def plan_command(console: Console, **arguments: Any) -> None:
    """Write a chain that covers the specification SPEC.

    Reads the work tree, overwrites nothing and commits nothing. What it writes passes `check`.
    """
    console.emit(console.call("plan", **arguments), _render_plan)


def _render_plan(plan: PlannedChain) -> Iterator[str]:
    if plan["written"]:
        yield f"Wrote {plan['file']}, with {counted(len(plan['contracts']), 'contract')}: {some(plan['contracts'])}."
        yield f"Read it and commit it; then `syncd claim {plan['chain']}` starts it."
    else:
        yield plan["text"].rstrip("\n")


@click.command("claim")
@click.argument("chain", metavar="CHAIN[/CONTRACT]")
@click.option(
    "--agent",
    metavar="NAME",
    help="Who claims it. The default is SYNCD_AGENT, or else this worktree's name.",
)
@click.option(
    "--lease", metavar="TIME", default="1h", help="For how long: seconds, or a length such as 30m."
)
@click.option("--release", is_flag=True, help="Give the contract back.")
@click.option("--sync", is_flag=True, help="Claim it on the remote, so that no other clone can.")
@with_console
def claim_command(console: Console, **arguments: Any) -> None:
    """Take a contract that is ready, and show what it asks for.

    The first claim starts the chain, and claiming again renews the lease. With none ready, the status says why.
    """
    console.emit(
        console.ask("claim", **arguments), lambda reply: render_position(reply, names_project=False)
    )


@click.command("resolve")
@click.argument("step")
@click.option("--accept", is_flag=True, help="Let the work pass.")
@click.option("--reject", is_flag=True, help="Send the work back.")
@click.option("--retry", is_flag=True, help="Send it back, and forget its failures.")
@click.option(
    "--reason", metavar="TEXT", required=True, help="Why, for the record and for the agent."
)
@click.option(
    "--set",
    "pairs",
    metavar="K=V",
    multiple=True,
    help="With --accept: one of the step's keys to report.",
)
@project_option
@with_console
def resolve_command(
    console: Console,
    step: str,
    reason: str,
    pairs: tuple[str, ...],
    project: str | None,
    **decisions: bool,
) -> None:
    """Decide on work that is escalated, or waits for a person's verdict.

    STEP is a step of the project's walk, or CHAIN/CONTRACT.
    """
    chosen = [name for name, is_given in decisions.items() if is_given]
    if len(chosen) != 1:
        raise UsageError(
            Code.USAGE, "resolve takes one decision", "give --accept, --reject or --retry"
        )
    reply = console.call(
        "resolve",
        step=step,
        decision=chosen[0],
        reason=reason,
        set=assignments(pairs),
        project=project,
    )
    console.emit(reply, lambda _: render_position(reply, names_project=project is not None))


@click.command("coverage")
@click.argument("chain")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="How to print it.",
)
@click.option(
    "--verify", is_flag=True, help="Run every check again at HEAD, and exit 1 if one does not pass."
)
@with_console
def coverage_command(console: Console, form: str, **arguments: Any) -> None:
    """Trace each requirement to its criteria, contracts and evidence."""
    console.as_json |= form == "json"
    result: Coverage = console.ask("coverage", **arguments)
    console.emit(result, matrix.as_markdown if form == "markdown" else _render_coverage)
    console.exit_code = int(any(row["verified"] in ("failed", "error") for row in result["rows"]))


def _render_coverage(result: Coverage) -> Iterator[str]:
    yield matrix.headline(result) + "\n"
    yield from table(matrix.cells(result, longest=70))
