"""A project's position as text, for a person or for an agent with a shell."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from syncd.base.replies.core import Option, Position
from syncd.base.wording import first_line
from syncd.cli.console import joined, paint
from syncd.cli.output.gates import render_criteria, render_evaluation, render_ways_on
from syncd.core.definitions.state import describe, literal

COLOURS = {
    "active": "green",
    "completed": "green",
    "waiting": "yellow",
    "blocked": "red",
    "escalated": "red",
    "passed": "green",
    "failed": "red",
}

_PLACEHOLDERS = {"boolean": "true|false", "number": "NUMBER", "count": "COUNT", "string": "TEXT"}
_SHOWN_APART = (
    "name",
    "description",
    "step_description",
    "instructions",
    "roadblocks",
    "helpers",
    "skill",
    "skill_files",
    *("requirements", "acceptance_criteria", "constraints", "deliverables", "rework_instructions"),
)
_WAYS_ON = {
    "waiting": "Once that is true, `syncd state set KEY=VALUE{project}` moves the walk on.",
    "blocked": "Once what the step needs is true, `syncd state set KEY=VALUE{project}` moves the walk on.",
    "escalated": "Leave it with `syncd start PATH --reason TEXT{project}`, or end it with `syncd stop{project}`.\n"
    "A person can let it go on: syncd resolve {step} --accept|--retry --reason TEXT{project}",
}


def render_position(reply: Position, names_project: bool) -> Iterator[str]:
    status, directive = reply["status"], reply["directive"]
    project = f" --project {shlex.quote(reply['project'])}" if names_project else ""
    is_free = status == "idle" and directive is not None
    if reply.get("repeated"):
        yield "That visit was already done, so nothing was recorded.\n"
    if not is_free:
        yield from _heading(reply, project)
    if (
        (previous := reply["previous"])
        and previous["evaluation"]
        and (status != "stopped" or reply["contract"])
    ):
        yield ""
        yield from render_evaluation(previous["step"], previous["evaluation"])
        if previous["outcome"] == "success" and previous["evaluation"]["passed"] is False:
            yield "A person accepted the work all the same."
    if directive and (is_free or status == "active"):
        yield from _directive(directive, project, gap=not is_free)
    if reply["confirm"]:
        yield paint(
            "\nConfirm with the user before you do this step: its confidence threshold is not met.",
            fg="yellow",
        )
    if reply["options"]:
        yield from _options(reply["options"], is_free)
    elif is_free:
        yield "\nNothing is on offer from here."
    if _is_of_a_chain(reply):
        yield from render_ways_on(reply)
    elif (
        status == "waiting"
        and previous
        and previous["evaluation"]
        and previous["evaluation"]["passed"] is None
    ):
        yield f"\nA person decides: syncd resolve {reply['step']} --accept|--reject --reason TEXT{project}"
    elif status == "active":
        yield from _how_to_finish(reply, project)
    elif status in _WAYS_ON:
        yield "\n" + _WAYS_ON[status].format(project=project, step=reply["step"])
    elif not is_free:
        start = f"`syncd start [PATH] [--set KEY=VALUE]{project}`"
        if reply["options"]:
            yield f"\n{start} begins a walk."
        else:
            yield f"\nNo path applies; {start} says why."
            yield "With no path, `syncd next --from DIRECTIVE` shows what is on offer."


def _is_of_a_chain(reply: Position) -> bool:
    """A chain is its own project, and has a step only together with a contract."""
    return reply["path"] == reply["project"] and bool(reply["contract"] or not reply["step"])


def _heading(reply: Position, project: str) -> Iterator[str]:
    at = f" at {reply['step']}" if reply["step"] else ""
    optional = "" if reply["required"] else " (optional)"
    status = paint(reply["status"], fg=COLOURS.get(reply["status"]), bold=True)
    yield joined(
        f"{reply['path']}: " if reply["path"] else "", status, paint(at, bold=True), optional
    )
    yield from [f"  project: {reply['project']}"] * (reply["project"] != reply["path"])
    yield f"  why:     {reply['why']}"
    if reply["state"]:
        yield f"  state:   {describe(reply['state'])}"
    if (previous := reply["previous"]) and previous["note"]:
        yield f"  note from {previous['step']}: {previous['note']}"
    if reply["outdated"]:
        refresh = f"{reply['path']} --refresh" if _is_of_a_chain(reply) else f"--refresh{project}"
        yield paint(
            f"  outdated: HEAD's definitions differ; `syncd start {refresh}` takes them up",
            fg="yellow",
        )


def _directive(directive: dict[str, Any], project: str, gap: bool) -> Iterator[str]:
    yield joined(
        "\n" * gap, paint(directive["name"], bold=True), f": {directive['description'].strip()}"
    )
    for key in ("step_description", "instructions"):
        if directive.get(key):
            yield "\n" + directive[key].strip("\n")
    for key, value in directive.items():
        if key not in _SHOWN_APART and value:
            yield f"\n{key.replace('_', ' ').capitalize()}: {json.dumps(value, ensure_ascii=False)}"
    yield from render_criteria(directive)
    if directive.get("rework_instructions"):
        yield f"\nRework:\n{directive['rework_instructions']}"
    if roadblocks := directive.get("roadblocks"):
        yield "\nRoadblocks:"
        yield from (f"  - {one['issue']}: {one['resolution']}" for one in roadblocks)
    if helpers := directive.get("helpers"):
        names = dict.fromkeys(use if isinstance(use, str) else use["name"] for use in helpers)
        yield f"\nHelpers (`syncd show helper:NAME`): {', '.join(names)}"
    if files := directive.get("skill_files"):
        yield f"\nFiles (`syncd show directive:{directive['name']} --file FILE{project}`): {', '.join(files)}"


def _options(options: list[Option], is_free: bool) -> Iterator[str]:
    title = None
    for option in options:
        if is_free:
            heading = "On offer" if option.get("holds") else "On offer once these keys say so"
        else:
            heading = "Paths that apply" if "path" in option else "Escalate to (`syncd show NAME`)"
        if heading != title:
            yield f"\n{(title := heading)}:"
        when = f" (when {option['when']})" if "when" in option else ""
        name = paint(option.get("path", option["directive"]), bold=True)
        description = first_line(option["description"])
        yield joined("  ", name, when, f": {description}" if description else "")


def _how_to_finish(reply: Position, project: str) -> Iterator[str]:
    command = f"syncd done {reply['step']}{project}"
    sets, meanings = "", []
    for key, report in reply["report"].items():
        kind = report["type"]
        wanted = "|".join(map(_choice, kind)) if isinstance(kind, list) else _PLACEHOLDERS[kind]
        sets += f" [--set {key}=<{wanted}>]" if "default" in report else f" --set {key}=<{wanted}>"
        notes = [report["description"].strip()] if "description" in report else []
        if notes := notes + (
            [f"(default {literal(report['default'])})"] if "default" in report else []
        ):
            meanings.append(f"    {key}: {' '.join(notes)}")
    yield f"\nWhen it is done:  {command}{sets}"
    yield from meanings
    yield f"If it fails:      {command} --outcome failure --note TEXT"
    if not reply["required"]:
        yield f"To skip it:       {command} --outcome skip"


def _choice(value: Any) -> str:
    return value if isinstance(value, str) else literal(value)
