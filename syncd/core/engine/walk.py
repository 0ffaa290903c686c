"""The rules of a walk along a path. Each function takes a walk's state and returns its next."""

from collections.abc import Mapping

from syncd.base.replies.core import Outcome, Status
from syncd.base.wording import counted
from syncd.core.definitions.conditions.model import ALWAYS, explain_failure
from syncd.core.definitions.constants import END
from syncd.core.definitions.paths.model import Call, Path, Step
from syncd.core.definitions.state import State
from syncd.core.engine.transitions import (
    entry_conditions,
    find_barrier,
    give_up,
    list_catching_calls,
    moves,
    skip_target,
)
from syncd.core.engine.walk_state import PAST_TENSE, Progress, WalkState

_BARRIER_PHRASES = {
    "applies_when": "is blocked, as {owner} applies_when needs",
    "invariant": "is blocked, as {owner} invariant needs",
    "waits_for": "waits for",
    "requires_state": "is blocked, as it requires",
}


def obstacles_to_start(path: Path, state: State) -> list[str]:
    return [
        f"{name} needs {clause}"
        for name, condition in entry_conditions(path).items()
        for clause in explain_failure(condition, state)
    ]


def begin(path: Path, state: State) -> WalkState:
    return _Journey(path, state, {}, f"{path.name} starts here").go_to(path.start)


def reconsider(path: Path, walk: WalkState, why: str) -> WalkState:
    """Check the current step again after the state or the definitions changed. Counts no visit."""
    assert walk.step is not None
    target = walk.step
    for call in reversed(path.list_calls_around(walk.step)):
        if walk.progress.get(target, Progress()).visits:
            break
        target = call.id  # The walk has not got into this call yet.
    return _Journey(path, walk.state, walk.progress, why).go_to(target, is_new_visit=False)


def finish(path: Path, walk: WalkState, outcome: Outcome, report: State) -> WalkState:
    """End the current step with `outcome`, and move on, retry or escalate."""
    assert walk.step is not None
    step = path.steps[walk.step]
    here = walk.progress.get(step.id, Progress()).add_outcome(outcome)
    failures = here.failures
    progress = {**walk.progress, step.id: here}
    if outcome == "failure" and failures > step.max_retries:
        why = _describe_last_retry(step, failures)
        journey = _Journey(path, give_up(step).apply(walk.state, {}), progress, why)
        caught = journey.escalate(step.id, why)
        if isinstance(caught, WalkState):
            return caught._replace(state=walk.state)  # It has not left the step.
        return journey.go_to(caught)

    move = moves(step)[outcome]
    state = move.apply(walk.state, report)
    branch = move.choose_exit(state)
    if branch is None:
        why = f"{step.id} failed; this is retry {failures} of {step.max_retries}"
        return WalkState("active", step.id, state, progress, why)

    why = f"{step.id} {PAST_TENSE[outcome]}"
    if branch.when is not ALWAYS:
        why += f", and {branch.when}"
    return _Journey(path, state, progress, why).go_to(branch.next)


def _describe_last_retry(step: Step | Call, failures: int) -> str:
    return f"{step.id} failed {counted(failures, 'time')}, and max_retries is {step.max_retries}"


class _Journey:
    """The way from one step to where the walk next rests. The state does not change on it.

    It leads into and out of calls, and past each optional step whose requirement is unmet.
    Each method that moves returns the next target, or the walk if it rests.
    """

    def __init__(
        self, path: Path, state: State, progress: Mapping[str, Progress], why: str
    ) -> None:
        self._path = path
        self._state = state
        self._progress = dict(progress)
        self._why = why
        self._skipped: list[str] = []
        self._passed: set[str] = set()

    def go_to(self, target: str, *, is_new_visit: bool = True) -> WalkState:
        while target != END:
            moved = self._pass(target, is_new_visit=is_new_visit)
            if isinstance(moved, WalkState):
                return moved
            target = moved
            is_new_visit = True
        return self._rest("completed", None, f"{self._why}; {self._path.name} is complete")

    def escalate(self, at: str, why: str) -> str | WalkState:
        """Take the `next_on_failure` of the nearest call that has retries left, if any does."""
        for call, target in list_catching_calls(self._path, at):
            failures = self._add_outcome(call, "failure").failures
            if failures <= call.max_retries:
                self._why = f"{why}; so {call.id} failed"
                return target
            why += f"; {_describe_last_retry(call, failures)}"
        return self._rest("escalated", at, why)

    def _pass(self, target: str, *, is_new_visit: bool) -> str | WalkState:
        around = self._path.find_call_around(target)
        if around and target == around.end:
            return self._leave(around)

        step = self._path.steps.get(target) or self._path.calls[target]
        here = self._progress.setdefault(target, Progress())
        is_looping = target in self._passed
        if isinstance(step, Call):
            self._start_afresh(step)
        if is_new_visit:
            here = here._replace(visits=here.visits + 1)
            self._progress[target] = here
            if here.visits > step.max_visits:
                times = counted(here.visits, "time")
                why = f"{target} was reached {times}, and max_visits is {step.max_visits}"
                return self.escalate(target, why)
        if is_looping:
            # Skipping changes no state, so this would go round until max_visits, however large.
            why = f"every step in the loop through {target} is skipped, so it would pass max_visits"
            return self.escalate(target, why)
        self._passed.add(target)
        return self._cross_barriers(step)

    def _cross_barriers(self, step: Step | Call) -> str | WalkState:
        barrier = find_barrier(self._path, step, self._state)
        if barrier is None and isinstance(step, Call):
            return step.first
        if barrier is None:
            return self._rest("active", step.id, self._why)

        unmet = tuple(explain_failure(barrier.condition, self._state))
        clauses = " and ".join(unmet)
        if barrier.otherwise != "skip":
            owner = f"{barrier.call.path}'s" if barrier.call else "the path's"
            phrase = _BARRIER_PHRASES[barrier.name].format(owner=owner)
            return self._rest(barrier.otherwise, step.id, f"{step.id} {phrase} {clauses}", unmet)

        assert isinstance(step, Step)
        self._why += f"; {step.id} was skipped, as it requires {clauses}"
        self._progress[step.id] = self._progress[step.id]._replace(outcome="skip")
        self._skipped.append(step.id)
        return skip_target(step)

    def _start_afresh(self, call: Call) -> None:
        """Give all that is inside a call its visits and retries anew."""
        prefix = f"{call.id}."
        for inner, before in self._progress.items():
            if inner.startswith(prefix):
                self._progress[inner] = Progress(
                    outcome=before.outcome,
                    earlier_visits=before.total_visits,
                    earlier_failures=before.total_failures,
                )
                self._passed.discard(inner)

    def _add_outcome(self, call: Call, outcome: Outcome) -> Progress:
        self._progress[call.id] = self._progress.get(call.id, Progress()).add_outcome(outcome)
        return self._progress[call.id]

    def _leave(self, call: Call) -> str:
        self._add_outcome(call, "success")
        branch = next(branch for branch in call.exits if branch.when.holds(self._state))
        self._why += f"; {call.id} is complete"
        if branch.when is not ALWAYS:
            self._why += f", and {branch.when}"
        return branch.next

    def _rest(
        self, status: Status, at: str | None, why: str, unmet: tuple[str, ...] = ()
    ) -> WalkState:
        """Stop. A walk that cannot enter a call is at its first step, with no visit to that."""
        step = self._path.find_first_step(at) if at else None
        if step:
            self._progress.setdefault(step, Progress())
        skipped = tuple(self._skipped)
        return WalkState(status, step, self._state, self._progress, why, unmet, skipped)
