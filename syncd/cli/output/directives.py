"""Renders the directive that an agent is to follow."""

import json
from collections.abc import Iterator
from typing import Any

from syncd.cli.output.style import bold, concat

_PROSE_KEYS = ("step_description", "instructions")
_CRITERIA_TITLES = {
    "requirements": "Requirements",
    "constraints": "Constraints",
    "acceptance_criteria": "Acceptance criteria",
}
# Any other key is shown as JSON.
_KEYS_WITH_A_LAYOUT = {
    "name",
    "description",
    *_PROSE_KEYS,
    *_CRITERIA_TITLES,
    "deliverables",
    "edits",
    "independent_of",
    "rework_instructions",
    "roadblocks",
    "helpers",
    "skill",
    "skill_executables",
    "skill_files",
    "skill_folder",
    "skill_front_matter",
}


def render_directive(directive: dict[str, Any], project_flag: str) -> Iterator[str]:
    yield concat(bold(directive["name"]), f": {directive['description'].strip()}")
    for key in _PROSE_KEYS:
        if directive.get(key):
            yield "\n" + directive[key].strip("\n")
    for key, value in directive.items():
        if key not in _KEYS_WITH_A_LAYOUT and value:
            title = key.replace("_", " ").capitalize()
            yield f"\n{title}: {json.dumps(value, ensure_ascii=False)}"
    if "edits" in directive:
        yield f"\nMay change: {', '.join(directive['edits']) or 'no file'}"
    if "independent_of" in directive:
        yield f"\nNot for whoever did: {', '.join(directive['independent_of'])}"
    yield from _render_gate(directive)
    yield from _render_aids(directive, project_flag)


def _render_gate(directive: dict[str, Any]) -> Iterator[str]:
    for key, title in _CRITERIA_TITLES.items():
        if directive.get(key):
            yield f"\n{title}:"
            yield from map(_format_criterion, directive[key])
    if directive.get("deliverables"):
        yield f"\nDeliverables: {', '.join(directive['deliverables'])}"
    if directive.get("rework_instructions"):
        yield f"\nRework:\n{directive['rework_instructions']}"


def _format_criterion(criterion: dict[str, Any]) -> str:
    parts = [criterion.get("title"), criterion.get("description", "").strip()]
    line = f"  {criterion['id']} {': '.join(part for part in parts if part)}"
    if criterion.get("priority"):
        line += f" ({criterion['priority']})"
    if "check" in criterion:
        line += f" ({_describe_check(criterion['check'])})"
    return line


def _describe_check(check: Any) -> str:
    from syncd.core.definitions.suites.assertions import describe_assertion, expand_assertion

    return describe_assertion(expand_assertion(check))


def _render_aids(directive: dict[str, Any], project_flag: str) -> Iterator[str]:
    if directive.get("roadblocks"):
        yield "\nRoadblocks:"
        for roadblock in directive["roadblocks"]:
            yield f"  - {roadblock['issue']}: {roadblock['resolution']}"
    if directive.get("helpers"):
        names = [use if isinstance(use, str) else use["name"] for use in directive["helpers"]]
        yield f"\nHelpers (`syncd show helper:NAME`): {', '.join(dict.fromkeys(names))}"
    if directive.get("skill_folder"):
        yield f"\nThe skill's own paths start from: {directive['skill_folder']}"
    if directive.get("skill_files"):
        command = f"syncd show directive:{directive['name']} --file FILE{project_flag}"
        yield f"\nFiles (`{command}`): {', '.join(directive['skill_files'])}"
