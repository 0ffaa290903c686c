"""Renders the demo's events as they happen."""

import textwrap
from collections.abc import Iterator

from syncd.cli.output.style import bold, paint
from syncd.setup.demo import Event

_WIDTH = 100


def render_last_event(events: list[Event]) -> Iterator[str]:
    """Render the last event. Those before it decide its number and the space above it."""
    event = events[-1]
    if event["kind"] == "scene":
        number = [earlier["kind"] for earlier in events].count("scene")
        if number > 1:
            yield ""
        yield paint(f"{number}. {event['text']}", fg="cyan", bold=True)
    elif event["kind"] == "remark":
        if events[-2]["kind"] != "scene":
            yield ""
        yield textwrap.fill(event["text"], _WIDTH)
        yield ""
    elif event["kind"] == "command":
        yield bold(f"    $ {event['text']}")
        yield from _render_output(event)
    else:
        yield bold(f"    # {event['text']}")
        yield from _render_output(event)
        yield ""


def render_ending(kept_repository: str | None) -> Iterator[str]:
    fate = f"in {kept_repository}" if kept_repository else "removed"
    yield f"\nThe daemon is stopped, and the repository is {fate}."
    yield "To begin in a repository of your own: syncd init --starter"


def _render_output(event: Event) -> Iterator[str]:
    lines = event.get("output", "").splitlines()
    shown = lines[: event.get("shown_lines")]
    for line in shown:
        yield f"    {line}".rstrip()
    if len(shown) < len(lines):
        yield paint("    ...", dim=True)
