"""The commands for chains and gates: plan, claim, resolve and coverage."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.chains import Coverage
from syncd.chains import coverage_table
from syncd.cli.console import Console
from syncd.cli.options import (
    complete_names,
    format_option,
    project_option,
    set_option,
    with_console,
)
from syncd.cli.output.chains import render_plan
from syncd.cli.output.tables import render_table
from syncd.cli.output.walks import render_position
from syncd.cli.values import omit_unset, parse_pairs
from syncd.operations import registry


@click.command("plan")
@click.argument("specification", metavar="SPEC", shell_complete=complete_names("directive"))
@click.option("--model", metavar="NAME", help="Have this model group and order the contracts.")
@click.option("--name", metavar="NAME", help="The chain's name. The default is deliver_SPEC.")
@click.option("--dry-run", is_flag=True, help="Print the chain, and write nothing.")
@with_console
def plan_command(console: Console, **arguments: Any) -> None:
    """Write a chain that covers the specification SPEC.

    Reads the work tree, overwrites nothing and commits nothing. What it writes passes `check`.
    """
    console.emit(console.call(registry.plan, **arguments), render_plan)


@click.command("claim")
@click.argument(
    "chain", metavar="CHAIN[/CONTRACT]", shell_complete=complete_names("chain", "contract")
)
@click.option(
    "--agent",
    metavar="NAME",
    help="Who claims it. The default is SYNCD_AGENT, or else this worktree's name.",
)
@click.option("--lease", metavar="TIME", help="For how long: seconds, or a length such as 30m.")
@click.option("--release", is_flag=True, help="Give the contract back.")
@click.option("--sync", is_flag=True, help="Claim it on the remote, so that no other clone can.")
@with_console
def claim_command(console: Console, **arguments: Any) -> None:
    """Take a contract that is ready, and show what it asks for.

    The first claim starts the chain, and claiming again renews the lease. With none ready, the
    status says why. A contract that names a path starts that walk in this worktree.
    """
    console.emit(console.ask(registry.claim, **omit_unset(arguments)), render_position)


@click.command("resolve")
@click.argument("step", shell_complete=complete_names("step", "contract"))
@click.option("--accept", is_flag=True, help="Let the work pass.")
@click.option("--reject", is_flag=True, help="Send the work back.")
@click.option("--retry", is_flag=True, help="Send it back, and forget its failures.")
@click.option(
    "--reason", metavar="TEXT", required=True, help="Why, for the record and for the agent."
)
@set_option("With --accept: one of the step's keys to report.")
@project_option
@with_console
def resolve_command(
    console: Console,
    step: str,
    reason: str,
    pairs: tuple[str, ...],
    project: str | None,
    **flags: bool,
) -> None:
    """Decide on work that is escalated, or waits for a person's verdict.

    STEP is a step of the project's walk, or CHAIN/CONTRACT.
    """
    position = console.call(
        registry.resolve,
        step=step,
        decision=_choose_decision(**flags),
        reason=reason,
        set=parse_pairs(pairs),
        project=project,
    )
    console.emit(position, partial(render_position, names_project=project is not None))


def _choose_decision(
    *, accept: bool, reject: bool, retry: bool
) -> Literal["accept", "reject", "retry"]:
    if [accept, reject, retry].count(True) != 1:
        raise UsageError(
            Code.USAGE, "resolve takes one decision", "give --accept, --reject or --retry"
        )
    if accept:
        return "accept"
    return "reject" if reject else "retry"


@click.command("coverage")
@click.argument("chain", shell_complete=complete_names("chain"))
@format_option("markdown", "json", help_text="How to print it.")
@click.option(
    "--verify", is_flag=True, help="Run every check again at HEAD, and exit 1 if one does not pass."
)
@with_console
def coverage_command(console: Console, chain: str, output_format: str, verify: bool) -> None:
    """Trace each requirement to its criteria, contracts and evidence."""
    if output_format == "json":
        console.as_json = True
    coverage = console.ask(registry.coverage, chain=chain, verify=verify)
    if output_format == "markdown":
        console.emit(coverage, coverage_table.render_markdown)
    else:
        console.emit(coverage, _render_coverage)
    console.fail_if(any(row["verified"] in ("failed", "error") for row in coverage["rows"]))


def _render_coverage(coverage: Coverage) -> Iterator[str]:
    yield coverage_table.summarise_coverage(coverage)
    yield ""
    yield from render_table(coverage_table.build_table(coverage, longest=70))
