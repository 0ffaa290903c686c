"""Renders an activated directive, and firings."""

from collections.abc import Iterator

from syncd.base.replies.triggers import Automation, Firing
from syncd.cli.output.style import concat, paint, paint_status


def render_activation(automation: Automation) -> Iterator[str]:
    yield f"{automation['name']} is active, as {automation['branch']} has it."
    yield _describe_trigger(automation)
    yield from map(_format_missing, automation["missing"])


def render_firings(firings: list[Firing]) -> Iterator[str]:
    if not firings:
        yield "Nothing fired."
    for firing in firings:
        yield from render_firing(firing)


def render_firing(firing: Firing) -> Iterator[str]:
    if firing["status"] == "planned":
        yield f"{firing['directive']} would run:"
        for step in firing["steps"]:
            when = " (after a failure)" if step["context"] == "error_handler" else ""
            yield f"  {step['step']}{when}: {step['action'] or 'a step for an agent'}"
    else:
        yield concat(f"{firing['project']}: ", paint_status(firing["status"]))
        for step in firing["steps"]:
            if step["status"] != "pending":
                yield f"  {step['step']}: {step['status']}"
    if firing["status"] in ("failed", "in-progress"):
        yield f"  {firing['why']}"
    yield from map(_format_missing, firing["missing"])


def _describe_trigger(automation: Automation) -> str:
    trigger = automation["trigger"] or {}
    if trigger["type"] == "time":
        return f"Next firing: {(automation['next_firing'] or 'never').replace('T', ' ')}"
    if trigger["type"] == "event":
        return f"It fires on `syncd emit {trigger.get('event')}`."
    if trigger["type"] == "condition":
        helper = trigger.get("poll")
        return f"It fires when what {helper} gives turns its condition from false to true."
    return f"It fires on `syncd fire {automation['name']}`."


def _format_missing(problem: str) -> str:
    return concat(paint("missing", fg="yellow", bold=True), f": {problem}")
