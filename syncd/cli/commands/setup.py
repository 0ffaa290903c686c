"""The commands for getting started: init, demo and doctor."""

from typing import Any

import click

from syncd.agents.guard.forms import CLIENT_NAMES
from syncd.cli.commands.hooks import needs_manual_edit
from syncd.cli.console import Console
from syncd.cli.options import complete_folders, complete_words, with_console
from syncd.cli.output.setup import render_checkups, render_setup
from syncd.operations import registry


@click.command("init")
@click.option("--starter", is_flag=True, help="Add the starter library of directives and paths.")
@click.option(
    "--root",
    metavar="DIR",
    shell_complete=complete_folders,
    help="The folder for directives/, paths/ and evals/, from the repository's top.",
)
@click.option(
    "--agent",
    "agents",
    metavar="CLIENT",
    multiple=True,
    shell_complete=complete_words(*CLIENT_NAMES),
    help=f"Set up a client ({', '.join(CLIENT_NAMES)}): the MCP server, permission to call it,"
    " instructions and hooks. Repeatable.",
)
@click.option(
    "--no-guard", is_flag=True, help="Give those clients none of the guard's hooks, and remove any."
)
@click.option(
    "--ci",
    metavar="FORGE",
    shell_complete=complete_words("github", "gitlab"),
    help="Write a CI job for github or gitlab that reviews each merge request.",
)
@click.option("--ci-shards", metavar="N", type=int, help="Split that job's evals over N machines.")
@click.option("--no-hooks", is_flag=True, help="Do not install the git hooks.")
@click.option("--no-editor", is_flag=True, help="Do not write the schemas or the VS Code settings.")
@with_console
def init_command(
    console: Console, no_hooks: bool, no_editor: bool, no_guard: bool, **arguments: Any
) -> None:
    """Set this repository up: write the files and install the hooks.

    Overwrites nothing of yours and commits nothing, so it is safe to run again. Exits 1 if a hook
    needs a line from you, or a file that --agent or --ci needs could not be edited safely.
    """
    setup = console.call(
        registry.init, hooks=not no_hooks, editor=not no_editor, guard=not no_guard, **arguments
    )
    console.emit_lines(setup, *render_setup(setup, console.folder))
    console.fail_if(setup["left_alone"] or needs_manual_edit(setup["hooks"]))


@click.command("demo")
@click.option(
    "--keep", is_flag=True, help="Leave the scratch repository in place, and say where it is."
)
@with_console
def demo_command(console: Console, keep: bool) -> None:
    """Show syncd at work in a scratch repository.

    Needs git, and no network, key or model. Touches nothing of yours. Exits 3 if anything does not
    go as it says.
    """
    from syncd.cli.interrupts import termination_as_interrupt
    from syncd.cli.output.demo import render_ending, render_last_event
    from syncd.setup.demo import Event, open_stage
    from syncd.setup.demo_scenes import play

    events: list[Event] = []

    def show(event: Event) -> None:
        events.append(event)
        if not console.as_json:
            console.print(render_last_event(events))

    with termination_as_interrupt(), open_stage(show, keep=keep) as stage:
        if keep:
            console.tell(f"The repository is kept in {stage.top}")
        play(stage)
    repository = str(stage.top) if keep else None
    console.emit_lines({"events": events, "repository": repository}, *render_ending(repository))


@click.command("doctor")
@with_console
def doctor_command(console: Console) -> None:
    """Check the set-up, each agent's client and each git hook.

    It sees whether a hook would really run. Exits 1 if it finds a problem.
    """
    checkups = console.call(registry.doctor)
    console.emit(checkups, render_checkups)
    console.fail_if(any(checkup["status"] == "problem" for checkup in checkups))
