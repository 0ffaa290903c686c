"""Paths, steps and state contracts, as the toolkit returns them."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Match, Value
from syncd.base.replies.paths import PathRow, PathSummary, StateContract, StepRow
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.paths.build import build_directive, full_steps
from syncd.core.definitions.paths.model import Document
from syncd.core.engine.candidates import STARTING_TYPES, applicable
from syncd.repo.arguments import settle
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import document_of, look_up, require_steps
from syncd.storage.index.definitions.queries import Definitions


def path_row(checkout: Checkout, path: str, *, worktree: bool = False) -> PathRow:
    return _path_row(*find_document(checkout, "path", path, worktree))


def path_summary(checkout: Checkout, path: str, *, worktree: bool = False) -> PathSummary:
    match, document = find_document(checkout, "path", path, worktree)
    return {**_path_row(match, document), "steps": step_rows(match["name"], document)}


def applicable_paths(
    checkout: Checkout, state: Mapping[str, Value], *, worktree: bool = False
) -> list[PathRow]:
    definitions = checkout.definitions(worktree)
    found = applicable(
        definitions.candidates(), settle(state, str), (*STARTING_TYPES, "error_recovery")
    )
    return [_path_row(*_document(definitions, "path", path.name)) for path in found]


def contract(checkout: Checkout, directive: str, *, worktree: bool = False) -> StateContract:
    match, document = find_document(checkout, "directive", directive, worktree)
    return {
        "directive_name": match["name"],
        "requires_state": document.get("requires_state"),
        "produces_state": document.get("produces_state", {}),
        "invalidates_state": document.get("invalidates_state", []),
        "reports_state": document.get("reports_state", {}),
    }


def can_run(
    checkout: Checkout, directive: str, state: Mapping[str, Value], *, worktree: bool = False
) -> bool:
    match, document = find_document(checkout, "directive", directive, worktree)
    return build_directive(match["name"], document).requires.holds(settle(state, str))


def find_document(
    checkout: Checkout, kind: str, name: str, worktree: bool
) -> tuple[Match, Document]:
    """Whoever has just written a definition, and cannot find it, is told why."""
    try:
        return _document(checkout.definitions(worktree), kind, name)
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND or worktree or not _is_in_work_tree(checkout, kind, name):
            raise
        hint = "it is only in the work tree; commit it, or pass worktree=True"
        checkout.warn(f"{refusal.message}: {hint}")
        raise Refusal(Code.NOT_FOUND, refusal.message, hint) from None


def step_rows(name: str, path: Document) -> list[StepRow]:
    return [
        {
            "id": f"{name}/{step['id']}",
            "path_id": name,
            "step_id": step["id"],
            "step_order": order,
            "directive_name": step["directive"],
            "required": step["required"],
            "allows_branch": bool(step.get("branches")),
            "branch_condition": step.get("branches") or None,
            "next_on_success": step.get("next_on_success"),
            "next_on_failure": step.get("next_on_failure"),
            "waits_for": step.get("waits_for"),
            "max_retries": int(step["max_retries"]),
            "max_visits": int(step["max_visits"]),
        }
        for order, step in enumerate(full_steps(path), 1)
    ]


def find_step(rows: list[StepRow], step: int | str) -> StepRow:
    """By its order, its id in either form, or the directive that it alone has."""
    path = rows[0]["path_id"]
    if isinstance(step, int):
        if not 1 <= step <= len(rows):
            raise UsageError(
                Code.BAD_NUMBER,
                f"{path} has no step {step}",
                f"give a number from 1 to {len(rows)}",
            )
        return rows[step - 1]
    found = [row for row in rows if step in (row["step_id"], row["id"])]
    found = found or [row for row in rows if row["directive_name"] == step]
    if len(found) > 1:
        hint = f"name one of {some([row['step_id'] for row in found])}"
        raise Refusal(
            Code.AMBIGUOUS_NAME, f"several steps of {path} have the directive `{step}`", hint
        )
    if not found:
        known = [row["step_id"] for row in rows]
        hint = did_you_mean(step, known, f"its steps are {some(known)}")
        raise Refusal(Code.NOT_FOUND, f"{path} has no step `{step}`", hint)
    return found[0]


def _document(definitions: Definitions, kind: str, name: str) -> tuple[Match, Document]:
    match = look_up(definitions, name, kind)
    document = document_of(definitions, match)
    require_steps(match["name"], document)
    return match, document


def _is_in_work_tree(checkout: Checkout, kind: str, name: str) -> bool:
    from syncd.core.definitions.layout import Layout
    from syncd.storage.git.sources import uncommitted

    layout = Layout(checkout.config())
    files = uncommitted(checkout.location, layout.folders())
    return any(slot and slot[:2] == (kind, name) for slot in map(layout.slot, files))


def _path_row(match: Match, path: Document) -> PathRow:
    steps = full_steps(path)
    return {
        "id": match["name"],
        "name": match["name"],
        "description": path.get("description"),
        "entry_directive": steps[0]["directive"],
        "exit_directive": steps[-1]["directive"],
        "path_type": path.get("path_type", "canonical"),
        "applies_when": path.get("applies_when"),
        "invariant": path.get("invariant"),
        "confidence": float(path.get("confidence", 1)),
        "escalate_to": path.get("escalate_to"),
        "file": match["file"],
    }
