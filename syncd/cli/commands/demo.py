import textwrap
from collections.abc import Iterator

import click

from syncd.cli.console import Console, joined, paint, with_console
from syncd.cli.interrupts import termination_as_interrupt
from syncd.setup.demo import Event, open_stage
from syncd.setup.demo_scenes import play

_WIDTH = 100


@click.command("demo")
@click.option(
    "--keep", is_flag=True, help="Leave the scratch repository in place, and say where it is."
)
@with_console
def demo_command(console: Console, keep: bool) -> None:
    """Show syncd at work in a scratch repository.

    Needs git, and no network, key or model. Touches nothing of yours. Exits 3 if anything does not go as it says.
    """
    events: list[Event] = []

    def show(event: Event) -> None:
        events.append(event)
        if not console.as_json:
            console.print(_render(events))

    with termination_as_interrupt(), open_stage(show, keep) as stage:
        if keep:
            console.tell(f"The repository is kept in {stage.top}")
        play(stage)
    ending = (
        f"The daemon is stopped, and the repository is {f'in {stage.top}' if keep else 'removed'}."
    )
    console.emit(
        {"events": events, "repository": str(stage.top) if keep else None},
        lambda _: ["", ending, "To begin in a repository of your own: syncd init --starter"],
    )


def _render(events: list[Event]) -> Iterator[str]:
    """The last event. Those before it decide its number and the space above it."""
    event = events[-1]
    if event["kind"] == "scene":
        number = sum(one["kind"] == "scene" for one in events)
        yield joined("\n" * (number > 1), paint(f"{number}. {event['text']}", fg="cyan", bold=True))
    elif event["kind"] == "remark":
        yield "\n" * (events[-2]["kind"] != "scene") + textwrap.fill(event["text"], _WIDTH) + "\n"
    else:
        yield paint(f"    {'$' if event['kind'] == 'command' else '#'} {event['text']}", bold=True)
        lines = event.get("output", "").splitlines()
        shown = lines[: event.get("shown_lines")]
        yield from (f"    {line}".rstrip() for line in shown)
        if len(shown) < len(lines):
            yield paint("    ...", dim=True)
        if event["kind"] == "file":
            yield ""
