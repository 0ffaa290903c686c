"""Says where a walk would go, and how far one has come, for the toolkit.

The walk's own rules decide, and nothing is recorded.
"""

from collections.abc import Mapping, Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.base.replies.paths import NextStep, ProjectStep, StepRow
from syncd.base.wording import some
from syncd.core.definitions.conditions.model import evaluate_partly, list_condition_keys
from syncd.core.definitions.constants import END
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Branch, Path, Step
from syncd.core.definitions.state import State
from syncd.core.engine import walk as engine
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk_state import Progress, WalkState
from syncd.repo.arguments import read_report, read_values
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.path_queries import find_document, find_step, make_step_rows
from syncd.walks.project import Project


def step_after(
    checkout: Checkout,
    path: str,
    step: int,
    *,
    state: Mapping[str, Value] | None = None,
    worktree: bool = False,
) -> NextStep | None:
    """Return the step that a success of step number `step` leads to. 0 stands for the start."""
    defined = _load_path(checkout, path, worktree=worktree)
    rows = _list_rows(defined)
    current = _look_up_step(defined.path, rows, step)
    if state is None:
        moved = _predict_without_state(defined.path, current)
    else:
        moved = _predict(checkout, defined.path, current, read_values(state, str), {}, None)
    return _describe_arrival(rows, moved)


def fallback_step(
    checkout: Checkout, path: str, step: str, *, worktree: bool = False
) -> StepRow | None:
    """Return the step that a failure leads to, or None if the walk stays or ends."""
    defined = _load_path(checkout, path, worktree=worktree)
    rows = _list_rows(defined)
    failed = defined.path.steps[find_step(rows, step)["step_id"]]
    exits = moves(failed)["failure"].exits
    target = _follow_without_state(defined.path, exits, {}) if exits else None
    return find_step(rows, target) if target else None


def current_path(checkout: Checkout, *, project: str | None = None) -> str | None:
    """Return the path of the project's unfinished walk."""
    walk = Project(checkout, project).walk
    return walk.path if walk else None


def project_step_after(
    checkout: Checkout,
    step: int | str,
    *,
    report: Mapping[str, Value] | None = None,
    project: str | None = None,
) -> NextStep | None:
    """Return the step that a success of `step` leads to, on the project's walk and in its state."""
    recorded = Project(checkout, project)
    walk = recorded.latest_walk
    if walk is None:
        message = f"the project {recorded.name} has no walk"
        hint = Hint("update_current_path_for_project() or ", Call("start"), " begins one")
        raise Refusal(Code.NO_WALK, message, hint, status="idle")
    if walk.has_ended:
        return None

    snapshot = recorded.require_snapshot(walk)
    rows = _list_rows(snapshot)
    current = _look_up_step(snapshot.path, rows, step)
    if current and report is None and _has_just_left(walk, current):
        moved = walk.to_walk_state(recorded.state)
    else:
        moved = _predict(checkout, snapshot.path, current, recorded.state, walk.progress, report)
    return _describe_arrival(rows, moved)


def project_steps(
    checkout: Checkout, path: str, *, project: str | None = None, worktree: bool = False
) -> list[ProjectStep]:
    """List a path's steps. If the project's latest walk is of it, they are as that knows them."""
    walk = Project(checkout, project).latest_walk
    if walk and walk.path != path:
        walk = None
    if walk and not worktree:
        snapshot = _load_pinned_path(checkout, walk)
    else:
        snapshot = _load_path(checkout, path, worktree=worktree)
    return _add_progress(_list_rows(snapshot), walk)


def is_completed(checkout: Checkout, step: str, *, project: str | None = None) -> bool:
    """Return whether the project's latest walk has completed a step."""
    walk = Project(checkout, project).latest_walk
    if walk is None:
        return False
    rows = _list_rows(_load_pinned_path(checkout, walk))
    try:
        row = find_step(rows, step)
    except Refusal as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        # It may be a step of a path that the project has yet to walk, so this is no error.
        checkout.warn(str(refusal))
        return False
    return walk.step_statuses.get(row["step_id"]) == "completed"


def _load_path(checkout: Checkout, path: str, *, worktree: bool) -> Snapshot:
    match, _ = find_document(checkout, "path", path, worktree=worktree)
    name, document, directives = read_path(checkout.definitions(worktree), match["name"])
    return Snapshot(build_path(name, document, directives), document, directives)


def _load_pinned_path(checkout: Checkout, walk: Walk) -> Snapshot:
    snapshot = checkout.records().snapshot(walk.snapshot)
    if snapshot:
        return snapshot
    checkout.warn(f"the records lack the {walk.path} that the walk is pinned to, so this is HEAD's")
    return _load_path(checkout, walk.path, worktree=False)


def _list_rows(snapshot: Snapshot) -> list[StepRow]:
    return make_step_rows(snapshot.path.name, snapshot.document)


def _look_up_step(path: Path, rows: list[StepRow], step: int | str) -> Step | None:
    """Return a step, or None for 0, which stands for the start."""
    return None if step == 0 else path.steps[find_step(rows, step)["step_id"]]


def _has_just_left(walk: Walk, step: Step) -> bool:
    return walk.last is not None and walk.last.step == step.id and walk.step != step.id


def _predict(
    checkout: Checkout,
    path: Path,
    step: Step | None,
    state: State,
    progress: Mapping[str, Progress],
    report: State | None,
) -> WalkState:
    if step is None:
        return engine.begin(path, state)
    if report is None:
        report = _assume_report(checkout, step, state)
    else:
        report = read_report(step, report, str)
    return engine.finish(path, WalkState("active", step.id, state, progress, ""), "success", report)


def _assume_report(checkout: Checkout, step: Step, state: State) -> State:
    """Guess a step's report from the state, and from the defaults of its keys."""
    guesses = {key: state.get(key, spec.default) for key, spec in step.directive.reports.items()}
    branch_keys = {key for branch in step.branches for key in list_condition_keys(branch.when)}
    unknown = [key for key, value in guesses.items() if value is None and key in branch_keys]
    if unknown:
        checkout.warn(
            f"{step.id} branches on {some(unknown)}, which it has yet to report; "
            "this takes that as absent"
        )
    return {key: value for key, value in guesses.items() if value is not None}


def _predict_without_state(path: Path, step: Step | None) -> WalkState:
    """Take the first exit that holds by what the step itself is certain to produce."""
    if step is None:
        return WalkState("active", path.first, {}, {}, f"{path.name} starts here")
    move = moves(step)["success"]
    certain = {key: value for key, value in move.sets.items() if key not in move.reports}
    target = _follow_without_state(path, move.exits, certain)
    return WalkState("active", target, {}, {}, f"{step.id} succeeded")


def _follow_without_state(path: Path, exits: Sequence[Branch], certain: State) -> str | None:
    """Return the step that the first sure exit leads to, through any calls. None is the end."""
    target = next(branch.next for branch in exits if evaluate_partly(branch.when, certain))
    call = path.find_call_around(target)
    if call and target == call.end:
        return _follow_without_state(path, call.exits, certain)
    return None if target == END else path.find_first_step(target)


def _describe_arrival(rows: list[StepRow], moved: WalkState) -> NextStep | None:
    if moved.step is None:
        return None
    row = find_step(rows, moved.step)
    return {**row, "status": moved.status, "why": moved.why, "unmet": list(moved.unmet)}


def _add_progress(rows: list[StepRow], walk: Walk | None) -> list[ProjectStep]:
    progress = walk.progress if walk else {}
    statuses = walk.step_statuses if walk else {}
    steps: list[ProjectStep] = []
    for row in rows:
        tally = progress.get(row["step_id"], Progress())
        status = statuses.get(row["step_id"], "pending")
        visits = tally.total_visits
        failures = tally.total_failures
        steps.append({**row, "status": status, "visits": visits, "failures": failures})
    return steps
