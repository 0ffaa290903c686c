"""The commands that walk a path: start, next, done, stop and state."""

from typing import Any

import click

from syncd.cli.console import Console
from syncd.cli.options import (
    complete_names,
    project_option,
    set_option,
    with_console,
    worktree_option,
)
from syncd.cli.output.walks import describe_walk, render_state
from syncd.cli.plain.walks import emit_position, run_done, run_next
from syncd.cli.values import parse_pairs
from syncd.operations import registry


@click.command("start")
@click.argument("path", required=False, shell_complete=complete_names("path"))
@set_option("Give the walk an input. V is a YAML scalar.")
@click.option(
    "--reason",
    metavar="TEXT",
    help="Why an unfinished walk is left for this one. Its state is kept.",
)
@click.option(
    "--refresh",
    is_flag=True,
    help="Pin the current walk to today's definitions, and keep its place.",
)
@project_option
@worktree_option
@with_console
def start_command(console: Console, pairs: tuple[str, ...], **arguments: Any) -> None:
    """Start a walk of PATH, or of the best path that applies."""
    position = console.ask(registry.start, set=parse_pairs(pairs), **arguments)
    emit_position(console, position, arguments["project"])


@click.command("next")
@click.option(
    "--from",
    "from_",
    metavar="DIRECTIVE",
    shell_complete=complete_names("directive"),
    help="With no path: what is on offer after this directive.",
)
@click.option("--confidence", type=float, help="How sure you are of this path, from 0 to 1.")
@project_option
@worktree_option
@with_console
def next_command(console: Console, **arguments: Any) -> None:
    """Show what to do now. Changes nothing."""
    run_next(console, **arguments)


@click.command("done")
@click.argument("step", shell_complete=complete_names("step", "contract"))
@set_option("Report one of the step's keys.")
@click.option("--outcome", type=click.Choice(["success", "failure", "skip"]), help="How it went.")
@click.option("--note", metavar="TEXT", help="Words for the next step.")
@click.option(
    "--visit",
    metavar="ID",
    help="The visit from the reply before. It makes a repeated call harmless.",
)
@click.option(
    "--agent",
    metavar="NAME",
    help="For a contract: who claimed it, if that was in another worktree.",
)
@project_option
@with_console
def done_command(console: Console, **arguments: Any) -> None:
    """Finish STEP or CHAIN/CONTRACT, and show what comes next.

    A step out of order, or a missing or mistyped report, is refused and changes nothing. Exits 1
    if the work fails its gate.
    """
    run_done(console, **arguments)


@click.command("stop")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
@project_option
@with_console
def stop_command(console: Console, reason: str | None, project: str | None) -> None:
    """End the walk where it stands.

    Keys outside `project.` are dropped. With --project CHAIN, that chain hands out no more work.
    """
    position = console.call(registry.stop, reason=reason, project=project)
    emit_position(console, position, project)


@click.group("state", invoke_without_command=True)
@project_option
@with_console
def state_command(console: Console, project: str | None) -> None:
    """Show the project's state, or change it."""
    if click.get_current_context().invoked_subcommand is not None:
        return
    reply = console.call(registry.state, project=project)
    console.emit(reply, render_state)
    if not reply["state"]:
        console.remark(f"The project {reply['project']} has no state.")


@state_command.command("set")
@click.argument("pairs", metavar="K=V...", nargs=-1, required=True)
@project_option
@with_console
def set_command(console: Console, pairs: tuple[str, ...], project: str | None) -> None:
    """Set keys. V is a YAML scalar: true, 3 and '"3"' are a boolean, a number and text.

    A waiting or blocked walk moves on if this mends it.
    """
    _change_state(console, project, set=parse_pairs(pairs))


@state_command.command("unset")
@click.argument("keys", metavar="K...", nargs=-1, required=True)
@project_option
@with_console
def unset_command(console: Console, keys: tuple[str, ...], project: str | None) -> None:
    """Remove keys."""
    _change_state(console, project, unset=keys)


def _change_state(console: Console, project: str | None, **change: Any) -> None:
    group = click.get_current_context().parent
    if project is None and group:  # As in `syncd state --project NAME set K=V`.
        project = group.params["project"]
    reply = console.call(registry.set_state, project=project, **change)
    console.emit(reply, render_state)
    if reply["step"]:
        console.remark(describe_walk(reply, project))
