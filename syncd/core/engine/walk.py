"""The rules of a walk along a path. Each function takes a walk's state and returns its next."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.replies.core import Outcome, Status
from syncd.base.wording import counted
from syncd.core.definitions.conditions.model import ALWAYS, explain_failure
from syncd.core.definitions.constants import END
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.state import State
from syncd.core.engine.transitions import entry_conditions, find_barrier, moves, skip_target

ENDED = ("completed", "stopped")
HELD = ("waiting", "blocked")
PAST_TENSE = {"success": "succeeded", "failure": "failed", "skip": "was skipped"}

_BARRIER_PHRASES = {
    "invariant": "is blocked, as the path's invariant needs",
    "waits_for": "waits for",
    "requires_state": "is blocked, as it requires",
}


class Progress(NamedTuple):
    """What a walk has done at one step."""

    visits: int = 0
    failures: int = 0  # since the last success
    outcome: Outcome | None = None  # the latest


class WalkState(NamedTuple):
    """Where a walk is, and why."""

    status: Status
    step: str | None
    state: State
    progress: Mapping[str, Progress]
    why: str
    unmet: tuple[str, ...] = ()  # the clauses that hold it back
    skipped: tuple[str, ...] = ()  # the optional steps that it passed over on its way here


def obstacles_to_start(path: Path, state: State) -> list[str]:
    return [
        f"{name} needs {clause}"
        for name, condition in entry_conditions(path).items()
        for clause in explain_failure(condition, state)
    ]


def begin(path: Path, state: State) -> WalkState:
    return _arrive(path, path.first, state, {}, f"{path.name} starts here")


def reconsider(path: Path, walk: WalkState, why: str) -> WalkState:
    """Check the current step again after the state or the definitions changed. Counts no visit."""
    assert walk.step is not None
    return _arrive(path, walk.step, walk.state, walk.progress, why, is_new_visit=False)


def finish(path: Path, walk: WalkState, outcome: Outcome, report: State) -> WalkState:
    """End the current step with `outcome`, and move on, retry or escalate."""
    assert walk.step is not None
    step = path.steps[walk.step]
    before = walk.progress.get(step.id, Progress())
    failures = _count_failures(before.failures, outcome)
    progress = {**walk.progress, step.id: Progress(before.visits, failures, outcome)}
    if outcome == "failure" and failures > step.max_retries:
        why = f"{step.id} failed {counted(failures, 'time')}, and max_retries is {step.max_retries}"
        return WalkState("escalated", step.id, walk.state, progress, why)

    move = moves(step)[outcome]
    state = move.apply(walk.state, report)
    branch = move.choose_exit(state)
    if branch is None:
        why = f"{step.id} failed; this is retry {failures} of {step.max_retries}"
        return WalkState("active", step.id, state, progress, why)

    why = f"{step.id} {PAST_TENSE[outcome]}"
    if branch.when is not ALWAYS:
        why += f", and {branch.when}"
    return _arrive(path, branch.next, state, progress, why)


def _count_failures(so_far: int, outcome: Outcome) -> int:
    if outcome == "success":
        return 0
    if outcome == "failure":
        return so_far + 1
    return so_far


def _arrive(
    path: Path,
    target: str,
    state: State,
    progress_before: Mapping[str, Progress],
    why: str,
    *,
    is_new_visit: bool = True,
) -> WalkState:
    """Go to `target`, and on past each optional step whose requirement is unmet."""
    progress = dict(progress_before)
    skipped: list[str] = []

    def stop_here(status: Status, why: str, unmet: tuple[str, ...] = ()) -> WalkState:
        step_id = None if target == END else target
        return WalkState(status, step_id, state, progress, why, unmet, tuple(skipped))

    while target != END:
        step = path.steps[target]
        here = progress.setdefault(target, Progress())
        if is_new_visit:
            here = here._replace(visits=here.visits + 1)
            progress[target] = here
            if here.visits > step.max_visits:
                times = counted(here.visits, "time")
                why = f"{target} was reached {times}, and max_visits is {step.max_visits}"
                return stop_here("escalated", why)
        if target in skipped:
            # Skipping changes no state, so this would go round until max_visits, however large.
            why = f"every step in the loop through {target} is skipped, so it would pass max_visits"
            return stop_here("escalated", why)

        barrier = find_barrier(path, step, state)
        if barrier is None:
            return stop_here("active", why)
        unmet = tuple(explain_failure(barrier.condition, state))
        clauses = " and ".join(unmet)
        if barrier.otherwise != "skip":
            why = f"{target} {_BARRIER_PHRASES[barrier.name]} {clauses}"
            return stop_here(barrier.otherwise, why, unmet)

        why += f"; {target} was skipped, as it requires {clauses}"
        progress[target] = here._replace(outcome="skip")
        skipped.append(target)
        target = skip_target(step)
        is_new_visit = True
    return stop_here("completed", f"{why}; {path.name} is complete")
