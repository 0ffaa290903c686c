import shlex
from collections.abc import Iterator

import click

from syncd.base.replies.core import ProjectState
from syncd.cli.console import Console, assignments, project_option, with_console, worktree_option
from syncd.cli.output.walks import render_position
from syncd.core.definitions.state import literal


@click.command("start")
@click.argument("path", required=False)
@click.option(
    "--set",
    "pairs",
    metavar="K=V",
    multiple=True,
    help="Give the walk an input. V is a YAML scalar.",
)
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
def start_command(console: Console, pairs: tuple[str, ...], **arguments: object) -> None:
    """Start a walk of PATH, or of the best path that applies."""
    _show(console, console.ask("start", set=assignments(pairs), **arguments), arguments["project"])


@click.command("next")
@click.option(
    "--from",
    "from_",
    metavar="DIRECTIVE",
    help="With no path: what is on offer after this directive.",
)
@click.option("--confidence", type=float, help="How sure you are of this path, from 0 to 1.")
@project_option
@worktree_option
@with_console
def next_command(console: Console, **arguments: object) -> None:
    """Show what to do now. Changes nothing."""
    _show(console, console.ask("next", **arguments), arguments["project"])


@click.command("done")
@click.argument("step")
@click.option("--set", "pairs", metavar="K=V", multiple=True, help="Report one of the step's keys.")
@click.option(
    "--outcome",
    type=click.Choice(["success", "failure", "skip"]),
    default="success",
    help="How it went.",
)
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
def done_command(console: Console, pairs: tuple[str, ...], **arguments: object) -> None:
    """Finish STEP or CHAIN/CONTRACT, and show what comes next.

    A step out of order, or a missing or mistyped report, is refused and changes nothing. Exits 1 if the work fails
    its gate.
    """
    reply = console.call("done", set=assignments(pairs), **arguments)
    _show(console, reply, arguments["project"])
    evaluation = reply["previous"] and reply["previous"]["evaluation"]
    console.exit_code = int(bool(evaluation) and evaluation["passed"] is False)


@click.command("stop")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
@project_option
@with_console
def stop_command(console: Console, **arguments: object) -> None:
    """End the walk where it stands.

    Keys outside `project.` are dropped. With --project CHAIN, that chain hands out no more work.
    """
    _show(console, console.call("stop", **arguments), arguments["project"])


def _show(console: Console, position: object, project: object) -> None:
    console.emit(position, lambda reply: render_position(reply, names_project=project is not None))


@click.group("state", invoke_without_command=True)
@project_option
@with_console
def state_command(console: Console, project: str | None) -> None:
    """Show the project's state, or change it."""
    if click.get_current_context().invoked_subcommand is None:
        reply = console.call("state", project=project)
        console.emit(reply, _render_state)
        if not reply["state"] and not console.as_json:
            console.tell(f"The project {reply['project']} has no state.")


@state_command.command("set")
@click.argument("pairs", metavar="K=V...", nargs=-1, required=True)
@project_option
@with_console
def set_keys(console: Console, pairs: tuple[str, ...], project: str | None) -> None:
    """Set keys. V is a YAML scalar: true, 3 and '"3"' are a boolean, a number and text.

    A waiting or blocked walk moves on if this mends it.
    """
    _change(console, project, set=assignments(pairs))


@state_command.command("unset")
@click.argument("keys", metavar="K...", nargs=-1, required=True)
@project_option
@with_console
def unset_keys(console: Console, keys: tuple[str, ...], project: str | None) -> None:
    """Remove keys."""
    _change(console, project, unset=keys)


def _change(console: Console, project: str | None, **change: object) -> None:
    parent = click.get_current_context().parent
    if project is None and parent:
        project = parent.params["project"]
    reply = console.call("set_state", project=project, **change)
    console.emit(reply, _render_state)
    if not console.as_json and reply["step"]:
        named = f" --project {shlex.quote(project)}" if project else ""
        needs = (
            f", for {' and '.join(reply['unmet'])}; `syncd next{named}` says how it goes on"
            if reply["unmet"]
            else ""
        )
        console.tell(f"The walk is {reply['status']} at {reply['step']}{needs}.")


def _render_state(reply: ProjectState) -> Iterator[str]:
    return (f"{key} = {literal(value)}" for key, value in reply["state"].items())
