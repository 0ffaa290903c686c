"""One walk along a path: each function takes where it stands and returns where it stands next."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.replies.core import Outcome, Status
from syncd.base.wording import counted
from syncd.core.definitions.conditions.model import ALWAYS, explain
from syncd.core.definitions.paths.model import END, Path
from syncd.core.definitions.state import State
from syncd.core.engine.transitions import barrier_met, entry_conditions, moves

ENDED = ("completed", "stopped")
HELD = ("waiting", "blocked")
PAST = {"success": "succeeded", "failure": "failed", "skip": "was skipped"}

_HELD_BY = {
    "invariant": "is blocked, as the path's invariant needs",
    "waits_for": "waits for",
    "requires_state": "is blocked, as it requires",
}


class Progress(NamedTuple):
    visits: int = 0
    failures: int = 0
    outcome: Outcome | None = None


class WalkState(NamedTuple):
    status: Status
    step: str | None
    state: State
    progress: Mapping[str, Progress]
    why: str
    unmet: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()


def obstacles_to_start(path: Path, state: State) -> list[str]:
    return [
        f"{name} needs {clause}"
        for name, condition in entry_conditions(path).items()
        for clause in explain(condition, state)
    ]


def begin(path: Path, state: State) -> WalkState:
    return _arrive(path, path.first, state, {}, f"{path.name} starts here")


def reconsider(path: Path, standing: WalkState, why: str) -> WalkState:
    """Checks the current step again after the state or the definitions changed. This is no new arrival."""
    assert standing.step is not None
    return _arrive(path, standing.step, standing.state, standing.progress, why, is_new=False)


def finish(path: Path, standing: WalkState, outcome: Outcome, report: State) -> WalkState:
    assert standing.step is not None
    step = path.steps[standing.step]
    before = standing.progress.get(step.id, Progress())
    failures = {"success": 0, "failure": before.failures + 1, "skip": before.failures}[outcome]
    progress = {**standing.progress, step.id: Progress(before.visits, failures, outcome)}
    if outcome == "failure" and failures > step.max_retries:
        why = f"{step.id} failed {counted(failures, 'time')}, and max_retries is {step.max_retries}"
        return WalkState("escalated", step.id, standing.state, progress, why)
    move = moves(step)[outcome]
    state = move.apply(standing.state, report)
    taken = move.exit_for(state)
    if taken is None:
        why = f"{step.id} failed; this is retry {failures} of {step.max_retries}"
        return WalkState("active", step.id, state, progress, why)
    why = f"{step.id} {PAST[outcome]}" + ("" if taken.when is ALWAYS else f", and {taken.when}")
    return _arrive(path, taken.next, state, progress, why)


def _arrive(
    path: Path,
    target: str,
    state: State,
    before: Mapping[str, Progress],
    why: str,
    is_new: bool = True,
) -> WalkState:
    progress = dict(before)
    skipped: list[str] = []

    def stand(status: Status, why: str, unmet: tuple[str, ...] = ()) -> WalkState:
        return WalkState(
            status, None if target == END else target, state, progress, why, unmet, tuple(skipped)
        )

    while target != END:
        step = path.steps[target]
        here = progress.get(target, Progress())
        progress[target] = here = here._replace(visits=here.visits + is_new)
        if is_new and here.visits > step.max_visits:
            arrivals = counted(here.visits, "time")
            return stand(
                "escalated", f"{target} was reached {arrivals}, and max_visits is {step.max_visits}"
            )
        if target in skipped:
            # Skipping changes no state, so this would go round until max_visits, however large that is.
            return stand(
                "escalated",
                f"every step in the loop through {target} is skipped, so it would pass max_visits",
            )
        barrier = barrier_met(path, step, state)
        if barrier is None:
            return stand("active", why)
        unmet = tuple(explain(barrier.condition, state))
        if barrier.otherwise != "skip":
            return stand(
                barrier.otherwise, f"{target} {_HELD_BY[barrier.name]} {' and '.join(unmet)}", unmet
            )
        why += f"; {target} was skipped, as it requires {' and '.join(unmet)}"
        progress[target] = here._replace(outcome="skip")
        skipped.append(target)
        target, is_new = moves(step)["skip"].exits[0].next, True
    return stand("completed", f"{why}; {path.name} is complete")
