"""A directive as the list of what the system does for it."""

import json
import re
from collections.abc import Callable
from typing import Any

from syncd.base.replies.imports import SystemTask
from syncd.core.definitions.constants import CONTEXTS
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_helpers
from syncd.exchange.automations.placeholders import PLACEHOLDER, map_texts


def list_tasks(
    name: str, directive: Document, find_helper: Callable[[str], Document]
) -> list[SystemTask]:
    """Return the trigger, and then the helpers in the order in which they run."""
    parameters = directive.get("parameters", {})
    trigger = directive.get("trigger")
    tasks = []
    if trigger:
        tasks.append(_build_task("trigger", name, directive, trigger))
        if "poll" in trigger:
            poll = {"name": trigger["poll"], "execution_context": "poll"}
            tasks.append(_build_helper_task(poll, find_helper(poll["name"]), parameters))
    uses = _order_uses(expand_helpers(directive))
    for use in uses:
        tasks.append(_build_helper_task(use, find_helper(use["name"]), parameters))
    if not uses:
        tasks.append(_build_task("agent", name, directive, parameters, context="execution"))
    return tasks


def _order_uses(uses: list[Document]) -> list[Document]:
    def rank(index: int) -> tuple[int, float]:
        context = uses[index].get("execution_context")
        stage = CONTEXTS.index(context if context in CONTEXTS else "execution")
        return stage, uses[index].get("sequence_order", index + 1)

    return [uses[index] for index in sorted(range(len(uses)), key=rank)]


def _build_task(
    kind: str, name: str, document: Document, parameters: dict[str, Any], context: str | None = None
) -> SystemTask:
    return {
        "kind": kind,
        "name": name,
        "description": document.get("description", ""),
        "context": context,
        "required": True,
        "parameters": parameters,
        "run": None,
        "implementation_status": None,
        "unsupported": document.get("unsupported", []),
    }


def _build_helper_task(use: Document, helper: Document, parameters: dict[str, Any]) -> SystemTask:
    kind = next((kind for kind in ("command", "http") if kind in helper.get("run", {})), "agent")
    values = _collect_values(use, helper, parameters)
    task = _build_task(kind, use["name"], helper, values, use.get("execution_context", "execution"))
    task["required"] = use.get("is_required", True)
    task["run"] = helper.get("run")
    task["implementation_status"] = helper.get("implementation_status", "not_implemented")
    return task


def _collect_values(use: Document, helper: Document, parameters: dict[str, Any]) -> dict[str, Any]:
    """Return a helper's values: its defaults, under the directive's, under the use's mapping."""
    declared = helper.get("parameters", [])
    names = [parameter["name"] for parameter in declared]
    values = {item["name"]: item["default"] for item in declared if "default" in item}
    values |= {name: parameters[name] for name in names if name in parameters}
    values |= map_texts(use.get("parameters_mapping", {}), lambda text: _fill(text, parameters))
    return values


def _fill(text: str, parameters: dict[str, Any]) -> Any:
    """Fill in the directive's parameters. What only a firing knows stays a placeholder."""
    sole = PLACEHOLDER.fullmatch(text)
    if sole and sole[1] in parameters:
        return parameters[sole[1]]

    def format_value(match: re.Match[str]) -> str:
        value = parameters.get(match[1], match[0])
        return value if isinstance(value, str) else json.dumps(value)

    return PLACEHOLDER.sub(format_value, text)
