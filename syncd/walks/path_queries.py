"""Paths, steps and state contracts, as the toolkit returns them."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Match, Value
from syncd.base.replies.paths import PathRow, PathSummary, StateContract, StepRow
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_directive, expand_steps
from syncd.core.engine.candidates import STARTING_TYPES, rank_applicable
from syncd.repo.arguments import read_values
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import look_up, read_document, require_steps
from syncd.storage.index.definitions.queries import Definitions


def path_row(checkout: Checkout, path: str, *, worktree: bool = False) -> PathRow:
    return _make_path_row(*find_document(checkout, "path", path, worktree=worktree))


def path_summary(checkout: Checkout, path: str, *, worktree: bool = False) -> PathSummary:
    match, document = find_document(checkout, "path", path, worktree=worktree)
    return {**_make_path_row(match, document), "steps": make_step_rows(match["name"], document)}


def applicable_paths(
    checkout: Checkout, state: Mapping[str, Value], *, worktree: bool = False
) -> list[PathRow]:
    """List the paths that apply in a state, the best first."""
    definitions = checkout.definitions(worktree)
    types = (*STARTING_TYPES, "error_recovery")
    paths = rank_applicable(definitions.candidates(), read_values(state, str), types)
    return [_make_path_row(*_load_document(definitions, "path", path.name)) for path in paths]


def contract(checkout: Checkout, directive: str, *, worktree: bool = False) -> StateContract:
    """Return what a directive requires of the state, and what it does to it."""
    match, document = find_document(checkout, "directive", directive, worktree=worktree)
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
    """Return whether a state meets a directive's `requires_state`."""
    match, document = find_document(checkout, "directive", directive, worktree=worktree)
    return build_directive(match["name"], document).requires.holds(read_values(state, str))


def find_document(
    checkout: Checkout, kind: str, name: str, *, worktree: bool
) -> tuple[Match, Document]:
    """Look a definition up. If it is written but not committed, the refusal says so."""
    try:
        return _load_document(checkout.definitions(worktree), kind, name)
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND or worktree or not _is_uncommitted(checkout, kind, name):
            raise
        hint = "it is only in the work tree; commit it, or pass worktree=True"
        checkout.warn(f"{refusal.message}: {hint}")
        raise refusal.with_hint(hint) from None


def make_step_rows(name: str, path: Document) -> list[StepRow]:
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
        for order, step in enumerate(expand_steps(path), 1)
    ]


def find_step(rows: list[StepRow], step: int | str) -> StepRow:
    """Find a step by its number, by STEP or PATH/STEP, or by a directive that only it has."""
    path = rows[0]["path_id"]
    if isinstance(step, int):
        if not 1 <= step <= len(rows):
            hint = f"give a number from 1 to {len(rows)}"
            raise UsageError(Code.BAD_NUMBER, f"{path} has no step {step}", hint)
        return rows[step - 1]

    by_id = [row for row in rows if step in (row["step_id"], row["id"])]
    matches = by_id or [row for row in rows if row["directive_name"] == step]
    if len(matches) > 1:
        message = f"several steps of {path} have the directive `{step}`"
        hint = f"name one of {some([row['step_id'] for row in matches])}"
        raise Refusal(Code.AMBIGUOUS_NAME, message, hint)
    if not matches:
        known = [row["step_id"] for row in rows]
        hint = did_you_mean(step, known, f"its steps are {some(known)}")
        raise Refusal(Code.NOT_FOUND, f"{path} has no step `{step}`", hint)
    return matches[0]


def _load_document(definitions: Definitions, kind: str, name: str) -> tuple[Match, Document]:
    match = look_up(definitions, name, kind)
    document = read_document(definitions, match)
    require_steps(match["name"], document)
    return match, document


def _is_uncommitted(checkout: Checkout, kind: str, name: str) -> bool:
    # These are slow to import, and only a name that was not found needs them.
    from syncd.core.definitions.layout import Layout
    from syncd.storage.git.status import list_uncommitted

    layout = Layout(checkout.config())
    slots = map(layout.slot, list_uncommitted(checkout.location, layout.folders()))
    return any(slot and slot.kind == kind and slot.name == name for slot in slots)


def _make_path_row(match: Match, path: Document) -> PathRow:
    steps = expand_steps(path)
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
