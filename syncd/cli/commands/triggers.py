"""The commands for directives that have a trigger: activate, deactivate, fire and emit."""

import click

from syncd.cli.console import Console
from syncd.cli.options import complete_names, set_option, with_console
from syncd.cli.output.triggers import render_activation, render_firing, render_firings
from syncd.cli.values import parse_pairs
from syncd.operations import registry

_name_argument = click.argument("name", shell_complete=complete_names("directive"))


@click.command("activate")
@_name_argument
@click.option(
    "--branch",
    metavar="BRANCH",
    help="The branch to follow, such as origin/main. The default is this one.",
)
@with_console
def activate_command(console: Console, name: str, branch: str | None) -> None:
    """Have this clone fire the directive NAME.

    It follows one branch, whatever is checked out. Prints the next firing, and anything that is
    missing.
    """
    console.emit(console.call(registry.activate, name=name, branch=branch), render_activation)


@click.command("deactivate")
@_name_argument
@with_console
def deactivate_command(console: Console, name: str) -> None:
    """Pause the directive NAME in this clone."""
    automation = console.call(registry.deactivate, name=name)
    console.emit_lines(automation, f"{name} no longer fires in this clone.")


@click.command("fire")
@_name_argument
@set_option("One of its parameters, or of an event's values.")
@click.option("--dry-run", is_flag=True, help="Show what would run, and run nothing.")
@with_console
def fire_command(console: Console, name: str, pairs: tuple[str, ...], dry_run: bool) -> None:
    """Fire the directive NAME now, whatever its trigger.

    Exits 1 if the firing fails.
    """
    firing = console.call(registry.fire, name=name, set=parse_pairs(pairs), dry_run=dry_run)
    console.emit(firing, render_firing)
    console.fail_if(firing["status"] == "failed")


@click.command("emit")
@click.argument("event")
@set_option("One of the event's values.")
@with_console
def emit_command(console: Console, event: str, pairs: tuple[str, ...]) -> None:
    """Fire the active directives that wait for EVENT.

    The daemon runs them if there is one. Otherwise they run here, and it exits 1 if one fails.
    """
    firings = console.call(registry.emit, event=event, set=parse_pairs(pairs))
    console.emit(firings, render_firings)
    console.fail_if(any(firing["status"] == "failed" for firing in firings))
