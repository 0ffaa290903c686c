"""Where a walk would go, and how far one has come. The walk's own rules decide, and nothing is recorded."""

from collections.abc import Mapping
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.base.replies.paths import NextStep, ProjectStep, StepRow
from syncd.base.wording import some
from syncd.core.definitions.conditions.model import keys_of, settled
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import END, Path, Step
from syncd.core.definitions.state import State
from syncd.core.engine import walk as walking
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk import Progress, WalkState
from syncd.repo.arguments import settle, settle_report
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import path_documents
from syncd.walks.path_queries import find_document, find_step, step_rows
from syncd.walks.position import load_snapshot, progress_of, state_of, step_statuses, unfinished


def step_after(
    checkout: Checkout,
    path: str,
    step: int,
    *,
    state: Mapping[str, Value] | None = None,
    worktree: bool = False,
) -> NextStep | None:
    model, rows = _path(checkout, path, worktree)
    current = _step(model, rows, step)
    if state is None:
        return _arrival(rows, _with_no_state(model, current))
    return _arrival(rows, _after(checkout, model, current, settle(state, str), {}, None))


def fallback_step(
    checkout: Checkout, path: str, step: str, *, worktree: bool = False
) -> StepRow | None:
    model, rows = _path(checkout, path, worktree)
    exits = moves(model.steps[find_step(rows, step)["step_id"]])["failure"].exits
    return find_step(rows, exits[0].next) if exits and exits[0].next != END else None


def current_path(checkout: Checkout, *, project: str | None = None) -> str | None:
    walk = unfinished(checkout.records().head(checkout.project(project)))
    return walk["path"] if walk else None


def project_step_after(
    checkout: Checkout,
    step: int | str,
    *,
    report: Mapping[str, Value] | None = None,
    project: str | None = None,
) -> NextStep | None:
    project, records = checkout.project(project), checkout.records()
    head = records.head(project)
    if head is None or head["walk"] is None:
        hint = "update_current_path_for_project() or `syncd start` begins one"
        raise Refusal(Code.NO_WALK, f"the project {project} has no walk", hint, status="idle")
    walk, snapshot = head["walk"], load_snapshot(records, head)
    if snapshot is None:
        return None
    rows = step_rows(walk["path"], snapshot.document)
    current = _step(snapshot.path, rows, step)
    was_just_done = current and walk["last"] and walk["last"]["step"] == current.id != walk["step"]
    if was_just_done and report is None:
        return _arrival(
            rows, WalkState(walk["status"], walk["step"], {}, {}, walk["why"], tuple(walk["unmet"]))
        )
    return _arrival(
        rows, _after(checkout, snapshot.path, current, state_of(head), progress_of(walk), report)
    )


def project_steps(
    checkout: Checkout, path: str, *, project: str | None = None, worktree: bool = False
) -> list[ProjectStep]:
    """The steps as the project's latest walk knows them if it is of this path, and else as they are now."""
    walk = _latest_walk(checkout, project)
    if walk is None or walk["path"] != path:
        return [_with_progress(row, {}) for row in _path(checkout, path, worktree)[1]]
    rows = _path(checkout, path, worktree)[1] if worktree else _pinned_rows(checkout, walk)
    return [_with_progress(row, walk) for row in rows]


def is_completed(checkout: Checkout, step: str, *, project: str | None = None) -> bool:
    walk = _latest_walk(checkout, project)
    if walk is None:
        return False
    rows = _pinned_rows(checkout, walk)
    try:
        return _with_progress(find_step(rows, step), walk)["status"] == "completed"
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        # It may be a step of a path that the project has yet to walk, so this is no error.
        checkout.warn(str(refusal))
        return False


def _path(checkout: Checkout, path: str, worktree: bool) -> tuple[Path, list[StepRow]]:
    match, _ = find_document(checkout, "path", path, worktree)
    name, document, directives = path_documents(checkout.definitions(worktree), match["name"])
    return build_path(name, document, directives), step_rows(name, document)


def _step(path: Path, rows: list[StepRow], step: int | str) -> Step | None:
    """None stands for the start, before the first step."""
    return None if step == 0 else path.steps[find_step(rows, step)["step_id"]]


def _after(
    checkout: Checkout,
    path: Path,
    step: Step | None,
    state: State,
    progress: Mapping[str, Progress],
    report: State | None,
) -> WalkState:
    if step is None:
        return walking.begin(path, state)
    report = (
        _assumed_report(checkout, step, state)
        if report is None
        else settle_report(step, report, str)
    )
    return walking.finish(
        path, WalkState("active", step.id, state, progress, ""), "success", report
    )


def _assumed_report(checkout: Checkout, step: Step, state: State) -> State:
    values = {key: state.get(key, report.default) for key, report in step.directive.reports.items()}
    read = {key for branch in step.branches for key in keys_of(branch.when)}
    if unknown := [key for key, value in values.items() if value is None and key in read]:
        checkout.warn(
            f"{step.id} branches on {some(unknown)}, which it has yet to report; this takes that as absent"
        )
    return {key: value for key, value in values.items() if value is not None}


def _with_no_state(path: Path, step: Step | None) -> WalkState:
    if step is None:
        return WalkState("active", path.first, {}, {}, f"{path.name} starts here")
    move = moves(step)["success"]
    certain = {key: value for key, value in move.sets.items() if key not in move.reports}
    target = next(branch.next for branch in move.exits if settled(branch.when, certain))
    return WalkState("active", None if target == END else target, {}, {}, f"{step.id} succeeded")


def _arrival(rows: list[StepRow], standing: WalkState) -> NextStep | None:
    if standing.step is None:
        return None
    row = find_step(rows, standing.step)
    return {**row, "status": standing.status, "why": standing.why, "unmet": list(standing.unmet)}


def _latest_walk(checkout: Checkout, project: str | None) -> dict[str, Any] | None:
    head = checkout.records().head(checkout.project(project))
    return head["walk"] if head else None


def _pinned_rows(checkout: Checkout, walk: dict[str, Any]) -> list[StepRow]:
    if snapshot := checkout.records().snapshot(walk["snapshot"]):
        return step_rows(walk["path"], snapshot.document)
    checkout.warn(
        f"the records lack the {walk['path']} that the walk is pinned to, so this is HEAD's"
    )
    return _path(checkout, walk["path"], worktree=False)[1]


def _with_progress(row: StepRow, walk: dict[str, Any]) -> ProjectStep:
    progress = progress_of(walk).get(row["step_id"], Progress())
    status = step_statuses(walk).get(row["step_id"], "pending")
    return {**row, "status": status, "visits": progress.visits, "failures": progress.failures}
