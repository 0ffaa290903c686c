from collections.abc import Iterator
from typing import Any

import click

from syncd.base.replies.triggers import Automation, Firing
from syncd.cli.console import Console, assignments, joined, paint, with_console
from syncd.cli.output.walks import COLOURS


@click.command("activate")
@click.argument("name")
@click.option(
    "--branch",
    metavar="BRANCH",
    help="The branch to follow, such as origin/main. The default is this one.",
)
@with_console
def activate_command(console: Console, **arguments: Any) -> None:
    """Have this clone fire the directive NAME.

    It follows one branch, whatever is checked out. Prints the next firing, and anything that is missing.
    """
    console.emit(console.call("activate", **arguments), _render_activated)


def _render_activated(found: Automation) -> Iterator[str]:
    trigger = found["trigger"] or {}
    yield f"{found['name']} is active, as {found['branch']} has it."
    yield {
        "time": f"Next firing: {(found['next_firing'] or 'never').replace('T', ' ')}",
        "event": f"It fires on `syncd emit {trigger.get('event')}`.",
        "condition": f"It fires when what {trigger.get('poll')} gives turns its condition from false to true.",
        "manual": f"It fires on `syncd fire {found['name']}`.",
    }[trigger["type"]]
    yield from _render_missing(found["missing"])


def _render_missing(missing: list[str]) -> Iterator[str]:
    yield from (joined(paint("missing", fg="yellow", bold=True), f": {one}") for one in missing)


@click.command("deactivate")
@click.argument("name")
@with_console
def deactivate_command(console: Console, name: str) -> None:
    """Pause the directive NAME in this clone."""
    console.emit(
        console.call("deactivate", name=name), lambda _: [f"{name} no longer fires in this clone."]
    )


@click.command("fire")
@click.argument("name")
@click.option(
    "--set",
    "pairs",
    metavar="K=V",
    multiple=True,
    help="One of its parameters, or of an event's values.",
)
@click.option("--dry-run", is_flag=True, help="Show what would run, and run nothing.")
@with_console
def fire_command(console: Console, pairs: tuple[str, ...], **arguments: Any) -> None:
    """Fire the directive NAME now, whatever its trigger.

    Exits 1 if the firing fails.
    """
    firing = console.call("fire", set=assignments(pairs), **arguments)
    console.emit(firing, render_firing)
    console.exit_code = int(firing["status"] == "failed")


@click.command("emit")
@click.argument("event")
@click.option("--set", "pairs", metavar="K=V", multiple=True, help="One of the event's values.")
@with_console
def emit_command(console: Console, event: str, pairs: tuple[str, ...]) -> None:
    """Fire the active directives that wait for EVENT.

    The daemon runs them if there is one. Otherwise they run here, and it exits 1 if one fails.
    """
    firings = console.call("emit", event=event, set=assignments(pairs))
    console.emit(
        firings,
        lambda _: (
            [line for firing in firings for line in render_firing(firing)] or ["Nothing fired."]
        ),
    )
    console.exit_code = int(any(firing["status"] == "failed" for firing in firings))


def render_firing(firing: Firing) -> Iterator[str]:
    is_planned = firing["status"] == "planned"
    status = paint(firing["status"], fg=COLOURS.get(firing["status"]))
    yield (
        f"{firing['directive']} would run:"
        if is_planned
        else joined(f"{firing['project']}: ", status)
    )
    for step in firing["steps"]:
        if is_planned:
            when = " (after a failure)" * (step["context"] == "error_handler")
            yield f"  {step['step']}{when}: {step['action'] or 'a step for an agent'}"
        elif step["status"] != "pending":
            yield f"  {step['step']}: {step['status']}"
    yield from [f"  {firing['why']}"] * (firing["status"] in ("failed", "in-progress"))
    yield from _render_missing(firing["missing"])
