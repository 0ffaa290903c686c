"""The rows that each kind of definition puts in the index.

A row starts from the definition as it is written. Keys that name no column are not stored.
"""

from collections.abc import Iterator
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_helpers, expand_steps
from syncd.core.engine.helper_values import is_required
from syncd.storage.index.database import as_json
from syncd.storage.index.definitions.tables import normalize_keyword

Row = dict[str, Any]
Rows = Iterator[tuple[str, Row]]  # Each row comes with the name of its table.

_STATE_KEYS = ("requires_state", "produces_state", "invalidates_state", "reports_state")


def make_directive_rows(name: str, directive: Document) -> Rows:
    row = {
        "keywords": [],
        "roadblocks": [],
        "priority": 0,
        "applies_to": [],
        "always_applies": False,
        "manual_only": False,
        **directive,
        **_encode_keys(directive, "workflow", "available_when", "metadata"),
        "id": name,
        "name": name,
        "parent_directive": directive.get("parent"),
    }
    yield "directives", row

    if any(key in directive for key in _STATE_KEYS):
        row = {"directive_name": name, **_encode_keys(directive, *_STATE_KEYS)}
        yield "directive_state_contracts", row

    yield from _make_interaction_rows(name, directive)
    yield from _make_helper_use_rows(name, directive)
    for number, keyword in enumerate(directive.get("keywords", ())):
        yield "_keywords", {"id": f"{name}/{number}", "keyword": normalize_keyword(keyword)}


def _make_interaction_rows(name: str, directive: Document) -> Rows:
    for number, interaction in enumerate(directive.get("interactions", ()), 1):
        row = {
            "relation": "triggers",
            "priority": 0,
            **interaction,
            "id": f"{name}/{number}",
            "source_directive": name,
            "target_directive": interaction["directive"],
            "condition": as_json(interaction.get("when")),
            "metadata": as_json(interaction.get("metadata")),
        }
        yield "directives_interactions", row


def _make_helper_use_rows(name: str, directive: Document) -> Rows:
    for number, use in enumerate(expand_helpers(directive), 1):
        row = {
            "execution_context": "execution",
            "sequence_order": number,
            "is_required": True,
            **use,
            "id": f"{name}/{number}",
            "directive_id": name,
            "helper_function_id": use["name"],
            "metadata": as_json(use.get("metadata")),
        }
        yield "_directive_helpers", row


def make_path_rows(name: str, path: Document, snapshot: str) -> Rows:
    steps = expand_steps(path)
    row = {
        "path_type": "canonical",
        "confidence": 1.0,
        **path,
        **_encode_keys(path, "applies_when", "invariant", "metadata"),
        "id": name,
        "name": name,
        "path_id": name,
        "path_name": name,
        "entry_directive": steps[0]["directive"],
        "exit_directive": steps[-1]["directive"],
        "snapshot": snapshot,
    }
    yield "directive_paths", row

    for number, step in enumerate(steps, 1):
        row = {
            **step,
            "id": f"{name}/{step['id']}",
            "path_id": name,
            "step_id": step["id"],
            "step_order": number,
            "directive_name": step["directive"],
            "directive_id": step["directive"],
            "allows_branch": bool(step.get("branches")),
            "branch_condition": step.get("branches") or None,
            "waits_for": as_json(step.get("waits_for")),
        }
        yield "directive_path_steps", row

    for call_id, call in path.get("calls", {}).items():
        row = {
            **call,
            "id": f"{name}/{call_id}",
            "path_id": name,
            "call_id": call_id,
            "called_path_id": call["path"],
            "branch_condition": call.get("branches") or None,
        }
        yield "directive_path_calls", row


def make_suite_rows(name: str, suite: Document) -> Rows:
    for case in suite["cases"]:
        row = {
            "assertions": [],
            **case,
            "eval_id": f"{name}/{case['id']}",
            "suite": name,
            "case_id": case["id"],
        }
        yield "_cases", row


def make_helper_rows(name: str, helper: Document) -> Rows:
    row = {
        "parameters": [],
        "implementation_status": "not_implemented",
        **helper,
        "id": name,
        "name": name,
        "purpose": helper["description"],
        "function_signature": _format_signature(name, helper),
        "metadata": as_json(helper.get("metadata")),
    }
    yield "_helper_functions", row


def _encode_keys(document: Document, *keys: str) -> Row:
    return {key: as_json(document.get(key)) for key in keys}


def _format_signature(name: str, helper: Document) -> str:
    parameters = ", ".join(map(_format_parameter, helper.get("parameters", ())))
    signature = f"{name}({parameters})"
    if "return_type" in helper:
        signature += f" -> {helper['return_type']}"
    return signature


def _format_parameter(parameter: Document) -> str:
    text = f"{parameter['name']}: {parameter.get('type', 'string')}"
    if not is_required(parameter):
        default = as_json(parameter.get("default")) or "null"
        text += f" = {default}"
    return text
