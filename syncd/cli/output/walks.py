"""Renders a project's position and state, for a person or for an agent with a shell."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from syncd.base import hints
from syncd.base.wording import first_line
from syncd.cli.output.directives import render_directive
from syncd.cli.output.style import bold, concat, paint, paint_status
from syncd.core.definitions.state import describe_state, format_literal

if TYPE_CHECKING:
    from syncd.base.replies.core import Option, Position, ProjectState

_PLACEHOLDERS = {"boolean": "true|false", "number": "NUMBER", "count": "COUNT", "string": "TEXT"}
_CONFIRM = "Confirm with the user before you do this step: its confidence threshold is not met."


def format_project_flag(project: str | None) -> str:
    """Return what a suggested command must end with to act on the project that the user named."""
    return f" {hints.Option('project', project)}" if project else ""


def render_state(reply: ProjectState) -> Iterator[str]:
    for key, value in reply["state"].items():
        yield f"{key} = {format_literal(value)}"


def describe_walk(reply: ProjectState, project: str | None) -> str:
    sentence = f"The walk is {reply['status']} at {reply['step']}"
    if reply["unmet"]:
        command = f"syncd next{format_project_flag(project)}"
        sentence += f", for {' and '.join(reply['unmet'])}; `{command}` says how it goes on"
    return sentence + "."


def render_position(position: Position, *, names_project: bool = False) -> Iterator[str]:
    """Render where a project stands, what to do there, and the commands that go on from it."""
    project_flag = format_project_flag(position["project"]) if names_project else ""
    directive = position["directive"]
    # `next --from DIRECTIVE` shows a directive outside any walk.
    is_off_path = position["status"] == "idle" and directive is not None

    if position.get("repeated"):
        yield "That visit was already done, so nothing was recorded.\n"
    if not is_off_path:
        yield from _render_heading(position, project_flag)
    yield from _render_last_evaluation(position)
    if _is_for_contract(position):
        from syncd.cli.output.chains import render_brief

        yield from render_brief(position, project_flag)
    if directive and is_off_path:
        yield from render_directive(directive, project_flag)
    elif directive and position["status"] == "active":
        yield ""
        yield from render_directive(directive, project_flag)
    if position["confirm"]:
        yield paint(f"\n{_CONFIRM}", fg="yellow")

    if is_off_path:
        yield from _render_offers(position["options"])
    else:
        yield from _render_options(position["options"])
        yield from _render_advice(position, project_flag)


def render_standing(position: Position, *, names_project: bool = False) -> Iterator[str]:
    """Render where a project stands and its last evaluation, with no step and no advice."""
    project_flag = format_project_flag(position["project"]) if names_project else ""
    yield from _render_heading(position, project_flag)
    yield from _render_last_evaluation(position)


def _is_for_contract(position: Position) -> bool:
    """Return whether a reply is about the walk of a contract that names a path."""
    return "brief" in (position["contract"] or {})


def _is_chain(position: Position) -> bool:
    # A chain is its own project, and has a step only together with a contract.
    if position["path"] != position["project"]:
        return False
    return bool(position["contract"]) or not position["step"]


def _render_heading(position: Position, project_flag: str) -> Iterator[str]:
    path = f"{position['path']}: " if position["path"] else ""
    step = f" at {position['step']}" if position["step"] else ""
    optional = "" if position["required"] else " (optional)"
    yield concat(path, paint_status(position["status"], bold=True), bold(step), optional)

    if position["project"] != position["path"]:
        yield f"  project: {position['project']}"
    yield f"  why:     {position['why']}"
    if position["state"]:
        yield f"  state:   {describe_state(position['state'])}"
    previous = position["previous"]
    if previous and previous["note"]:
        note = previous["note"].replace("\n", "\n    ")
        yield f"  note from {previous['step']}: {note}"
    if position["outdated"]:
        if _is_chain(position):
            command = f"syncd start {position['path']} --refresh"
        else:
            command = f"syncd start --refresh{project_flag}"
        warning = f"  outdated: HEAD's definitions differ; `{command}` takes them up"
        yield paint(warning, fg="yellow")


def _render_last_evaluation(position: Position) -> Iterator[str]:
    previous = position["previous"]
    if not previous or not previous["evaluation"]:
        return
    if position["status"] == "stopped" and not position["contract"]:
        return
    from syncd.cli.output.gates import render_evaluation

    yield ""
    yield from render_evaluation(previous["step"], previous["evaluation"])
    if previous["outcome"] == "success" and previous["evaluation"]["passed"] is False:
        yield "A person accepted the work all the same."


def _render_offers(options: list[Option]) -> Iterator[str]:
    if not options:
        yield "\nNothing is on offer from here."
    for holds, group in groupby(options, lambda option: bool(option.get("holds"))):
        yield "\nOn offer:" if holds else "\nOn offer once these keys say so:"
        yield from map(_format_option, group)


def _render_options(options: list[Option]) -> Iterator[str]:
    for is_path, group in groupby(options, lambda option: "path" in option):
        yield "\nPaths that apply:" if is_path else "\nEscalate to (`syncd show NAME`):"
        yield from map(_format_option, group)


def _format_option(option: Option) -> str:
    name = option.get("path", option["directive"])
    when = f" (when {option['when']})" if "when" in option else ""
    description = first_line(option["description"])
    return concat("  ", bold(name), when, f": {description}" if description else "")


def _render_advice(position: Position, project_flag: str) -> Iterator[str]:
    """Render the commands that go on from here."""
    status = position["status"]
    set_state = f"`syncd state set KEY=VALUE{project_flag}`"
    start = f"`syncd start [PATH] [--set KEY=VALUE]{project_flag}`"
    resolve = f"syncd resolve {position['step']}"
    reason = f"--reason TEXT{project_flag}"

    if _is_chain(position):
        from syncd.cli.output.chains import render_chain_advice

        yield from render_chain_advice(position)
    elif _is_for_contract(position) and position["step"] is None:
        from syncd.cli.output.chains import render_hand_in

        yield from render_hand_in(position)
    elif status == "active":
        yield from _render_how_to_finish(position, project_flag)
    elif status == "waiting" and _awaits_verdict(position):
        yield f"\nA person decides: {resolve} --accept|--reject {reason}"
    elif status == "waiting":
        yield f"\nOnce that is true, {set_state} moves the walk on."
    elif status == "blocked":
        yield f"\nOnce what the step needs is true, {set_state} moves the walk on."
    elif status == "escalated":
        stop = f"`syncd stop{project_flag}`"
        yield f"\nLeave it with `syncd start PATH {reason}`, or end it with {stop}."
        yield f"A person can let it go on: {resolve} --accept|--retry {reason}"
    elif position["options"]:
        yield f"\n{start} begins a walk."
    else:
        yield f"\nNo path applies; {start} says why."
        yield "With no path, `syncd next --from DIRECTIVE` shows what is on offer."


def _awaits_verdict(position: Position) -> bool:
    previous = position["previous"]
    return bool(previous and previous["evaluation"] and previous["evaluation"]["passed"] is None)


def _render_how_to_finish(position: Position, project_flag: str) -> Iterator[str]:
    command = f"syncd done {position['step']}{project_flag}"
    reports = position["report"]
    flags = [_format_set_flag(key, report) for key, report in reports.items()]
    yield f"\nWhen it is done:  {' '.join([command, *flags])}"
    for key, report in reports.items():
        notes = []
        if "description" in report:
            notes.append(report["description"].strip())
        if "default" in report:
            notes.append(f"(default {format_literal(report['default'])})")
        if notes:
            yield f"    {key}: {' '.join(notes)}"
    yield f"If it fails:      {command} --outcome failure --note TEXT"
    if not position["required"]:
        yield f"To skip it:       {command} --outcome skip"


def _format_set_flag(key: str, report: dict[str, Any]) -> str:
    if isinstance(report["type"], list):
        choices = [
            value if isinstance(value, str) else format_literal(value) for value in report["type"]
        ]
        placeholder = "|".join(choices)
    else:
        placeholder = _PLACEHOLDERS[report["type"]]
    flag = f"--set {key}=<{placeholder}>"
    return f"[{flag}]" if "default" in report else flag
