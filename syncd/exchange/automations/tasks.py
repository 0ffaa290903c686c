"""A directive as the list of what the system does for it."""

import json
import re
from collections.abc import Callable
from typing import Any

from syncd.base.replies.imports import SystemTask
from syncd.core.definitions.paths.build import full_helpers
from syncd.core.definitions.paths.model import CONTEXTS, Document

_PLACEHOLDER = re.compile(r"\$\$\{[^}]*\}|\$\{([^}]*)\}")


def tasks_of(
    name: str, directive: Document, helper_named: Callable[[str], Document]
) -> list[SystemTask]:
    trigger, own = directive.get("trigger"), directive.get("parameters", {})
    tasks = [_task("trigger", name, directive, trigger)] if trigger else []
    if trigger and "poll" in trigger:
        tasks.append(
            _use({"name": trigger["poll"], "execution_context": "poll"}, own, helper_named)
        )
    uses = full_helpers(directive)
    ordered = sorted(
        enumerate(uses, 1), key=lambda one: (_rank(one[1]), one[1].get("sequence_order", one[0]))
    )
    tasks += (_use(use, own, helper_named) for _, use in ordered)
    if not uses:
        tasks.append(_task("agent", name, directive, own))
        tasks[-1]["context"] = "execution"
    return tasks


def _task(kind: str, name: str, document: Document, parameters: dict[str, Any]) -> SystemTask:
    return {
        "kind": kind,
        "name": name,
        "description": document.get("description", ""),
        "context": None,
        "required": True,
        "parameters": parameters,
        "run": None,
        "implementation_status": None,
        "unsupported": document.get("unsupported", []),
    }


def _rank(use: Document) -> int:
    context = use.get("execution_context")
    return CONTEXTS.index(context) if context in CONTEXTS else 1


def _use(use: Document, own: dict[str, Any], helper_named: Callable[[str], Document]) -> SystemTask:
    helper = helper_named(use["name"])
    declared = helper.get("parameters", [])
    values = {one["name"]: one["default"] for one in declared if "default" in one}
    values |= {one["name"]: own[one["name"]] for one in declared if one["name"] in own}
    values |= _filled(use.get("parameters_mapping", {}), own)
    task = _task(
        next((way for way in ("command", "http") if way in helper.get("run", {})), "agent"),
        "",
        helper,
        values,
    )
    task["name"], task["run"] = use["name"], helper.get("run")
    task["context"], task["required"] = (
        use.get("execution_context", "execution"),
        use.get("is_required", True),
    )
    task["implementation_status"] = helper.get("implementation_status", "not_implemented")
    return task


def _filled(value: Any, own: dict[str, Any]) -> Any:
    """What only a firing knows stays a placeholder."""
    if isinstance(value, dict):
        return {key: _filled(one, own) for key, one in value.items()}
    if isinstance(value, list):
        return [_filled(one, own) for one in value]
    if not isinstance(value, str):
        return value
    if (whole := _PLACEHOLDER.fullmatch(value)) and whole[1] in own:
        return own[whole[1]]
    return _PLACEHOLDER.sub(
        lambda found: _as_text(own[found[1]]) if found[1] in own else found[0], value
    )


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
