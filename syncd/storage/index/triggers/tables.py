"""The rows of a directive that is the user's own, or has a trigger."""

from collections.abc import Iterator, Mapping
from typing import Any

from syncd.base.replies.core import Outcome
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import END, Document
from syncd.core.engine.transitions import moves
from syncd.core.engine.trigger_path import generated_path
from syncd.storage.index.database import Table

_BY_FILE = ("file",)
_OUTCOMES: dict[str, Outcome] = {"success": "success", "failure": "failure", "timeout": "failure"}

DEFINED = {
    "_automations": Table("id directive_data has_path:INTEGER file", _BY_FILE),
    "_automation_steps": Table(
        "id path step_id step_order:INTEGER step_action execution_context run file", _BY_FILE
    ),
    "_automation_moves": Table("id step condition_type next_state file", _BY_FILE),
}


def user_rows(
    name: str, directive: Document, helpers: Mapping[str, Document]
) -> Iterator[tuple[str, dict[str, Any]]]:
    yield (
        "_automations",
        {"id": name, "directive_data": directive, "has_path": "trigger" in directive},
    )
    if "trigger" not in directive:
        return
    document, directives = generated_path(name, directive, helpers)
    for order, step in enumerate(build_path(name, document, directives).steps.values(), 1):
        use, helper = (document["firing"]["steps"][step.id][key] for key in ("use", "helper"))
        context, key = use.get("execution_context", "execution"), f"{name}/{step.id}"
        row = {
            "id": key,
            "path": name,
            "step_id": step.id,
            "step_order": order,
            "execution_context": context,
        }
        yield (
            "_automation_steps",
            row
            | {"step_action": use.get("name", directive["description"]), "run": helper.get("run")},
        )
        for condition, outcome in _OUTCOMES.items():
            target = moves(step)[outcome].exits[-1].next
            has_failed = context == "error_handler" or (step.required and outcome == "failure")
            following = ("failed" if has_failed else "completed") if target == END else target
            yield (
                "_automation_moves",
                {
                    "id": f"{key}/{condition}",
                    "step": key,
                    "condition_type": condition,
                    "next_state": following,
                },
            )
