"""The rows that an automation adds to the definitions index."""

from collections.abc import Iterator, Mapping
from typing import Any

from syncd.base.replies.core import Outcome
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Step
from syncd.core.engine.transitions import moves
from syncd.core.engine.trigger_path import generate_path

Row = dict[str, Any]

_OUTCOME_BY_CONDITION: dict[str, Outcome] = {
    "success": "success",
    "failure": "failure",
    "timeout": "failure",
}


def make_trigger_rows(
    name: str, directive: Document, helpers: Mapping[str, Document]
) -> Iterator[tuple[str, Row]]:
    """Yield each row of a directive, with the name of its table."""
    has_trigger = "trigger" in directive
    yield "_automations", {"id": name, "directive_data": directive, "has_path": has_trigger}
    if not has_trigger:
        return

    document, directives = generate_path(name, directive, helpers)
    path = build_path(name, document, directives)
    for order, step in enumerate(path.steps.values(), 1):
        entry = document["firing"]["steps"][step.id]
        context = entry["use"].get("execution_context", "execution")
        row = {
            "id": f"{name}/{step.id}",
            "path": name,
            "step_id": step.id,
            "step_order": order,
            "execution_context": context,
            "step_action": entry["use"].get("name", directive["description"]),
            "run": entry["helper"].get("run"),
        }
        yield "_automation_steps", row
        for condition, outcome in _OUTCOME_BY_CONDITION.items():
            move = {
                "id": f"{row['id']}/{condition}",
                "step": row["id"],
                "condition_type": condition,
                "next_state": _find_next_state(step, context, outcome),
            }
            yield "_automation_moves", move


def _find_next_state(step: Step, context: str, outcome: Outcome) -> str:
    """Return the step that follows an outcome, or else how the firing ends."""
    target = moves(step)[outcome].exits[-1].next
    if target != END:
        return target
    has_failed = context == "error_handler" or (step.required and outcome == "failure")
    return "failed" if has_failed else "completed"
