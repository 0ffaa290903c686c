"""Reads a finding of the proof for its cause, and says what to change."""

from typing import NamedTuple

from syncd.base.replies.core import TraceEvent
from syncd.base.wording import nearest, some
from syncd.core.definitions.conditions.model import (
    AllOf,
    Condition,
    find_failing_clauses,
    iter_comparisons,
    list_condition_keys,
)
from syncd.core.definitions.paths.model import Call, Path, Step
from syncd.core.definitions.state import State, format_literal
from syncd.core.engine.transitions import Barrier, give_up, moves
from syncd.core.formats.problems import Fix
from syncd.core.proof.budget import NODES, Budget, OverBudget
from syncd.core.proof.decision_diagrams import NOTHING, Diagrams
from syncd.core.proof.mismatches import find_mismatch, sets_key
from syncd.core.proof.traces import Trace
from syncd.core.proof.traps import Trap
from syncd.core.proof.value_classes import classify_keys


class Advice(NamedTuple):
    hint: str
    fix: Fix | None = None


def hint_for_invariant(path: Path, trace: Trace, barrier: Barrier) -> str:
    """Blame the last move. The invariant held before it, and no later step comes in time."""
    invariant = barrier.condition
    moved = [event for event in trace.events[:-1] if event["event"] != "out_of_visits"]
    if barrier.call and not (moved and _is_cause_inside(path, barrier.call, moved[-1], trace)):
        return _UnmetRequirement(path, trace, invariant).explain().hint
    event = moved[-1]
    step = path.steps[event["step"]]
    if event["event"] == "wait":
        return (
            f"the wait at {step.id} can end with it broken; "
            "narrow its waits_for, or loosen the invariant"
        )

    keys = _list_failing_keys(invariant, trace.state)
    key = next((key for key in keys if sets_key(step, key)), None)
    if event["event"] == "success" and key:
        mismatch = _find_key_mismatch(path, step, key, invariant, trace.state)
        if mismatch:
            return mismatch
        value = format_literal(trace.state[key])
        if key in event["set"]:
            cause = f"{step.id} may report {key}={value}"
            return _word_invariant_hint(cause, "reports_state", "branch to `end` in that case")
        cause = f"{step.id} sets {key} to {value}"
        return _word_invariant_hint(cause, "produces_state", "go from it to `end`")

    removed = [key for key in keys if key in step.directive.invalidates]
    cause = f"{step.id} removes {some(removed, 3)}"
    if event["event"] == "out_of_retries":
        cause += " when its retries are used up"
        way_out = "give the call `next_on_failure: end`"
        return _word_invariant_hint(cause, "invalidates_state", way_out)
    if event["event"] == "failure":
        cause += " when it fails"
        return _word_invariant_hint(cause, "invalidates_state", "give it `next_on_failure: end`")
    return _word_invariant_hint(cause, "invalidates_state", "go from it to `end`")


def hint_for_requirement(path: Path, trace: Trace, barrier: Barrier) -> Advice:
    blocked = path.steps.get(trace.last_step)
    contradiction = _find_contradiction(path, blocked) if blocked else None
    if contradiction:
        return Advice(contradiction)
    return _UnmetRequirement(path, trace, barrier.condition).explain()


def hint_for_trap(path: Path, trap: Trap) -> str:
    if not trap.is_loop:
        return f"no state can meet the waits_for of {trap.run.end}; change it"
    steps = [path.steps[name] for name in trap.steps if name in path.steps]
    calls = [call for call in path.calls.values() if call.end in trap.steps]
    loop = f"it goes round {some([step.id for step in steps] or trap.steps)} for ever"
    for step in steps:
        mismatch = find_mismatch(path, [branch.when for branch in step.branches], step)
        if mismatch:
            return f"{loop}: {mismatch}"
    if any(step.branches for step in steps) or any(call.branches for call in calls):
        return f"{loop}; add a way out, or have a step change the keys that its branches read"
    return f"{loop}; lead out of the loop with next_on_success or a branch"


def hint_for_never_runs(path: Path, step: Step) -> str:
    contradiction = _find_contradiction(path, step)
    if contradiction:
        return contradiction
    tests = list(iter_comparisons(step.directive.requires))
    for other in path.steps.values():
        if other is step:
            continue
        mismatch = find_mismatch(path, [test for test in tests if sets_key(other, test.key)], other)
        if mismatch:
            return mismatch
    return "have an earlier step produce what it requires, or remove it"


def hint_for_dead_branch(path: Path, step: Step | Call, when: Condition) -> str:
    if not _can_hold(when):
        return "no state can meet this condition; change it"
    if isinstance(step, Call):
        return f"it never holds when {step.path} completes; compare it with the values that are set"
    otherwise = f"it never holds after {step.id} succeeds; compare it with the values that are set"
    return find_mismatch(path, [when], step) or otherwise


def hint_for_shadowed_branch(step: Step | Call, shadows: list[int]) -> str:
    """`shadows` are the indexes of the earlier branches that are taken in its place."""
    names = [f"branch {index + 1} (when {step.branches[index].when})" for index in shadows]
    verb = "comes" if len(shadows) == 1 else "come"
    return f"{some(names, 3)} always {verb} first; move this one above, or remove it"


class _UnmetRequirement:
    """A trace that arrives at a step or a call without what that requires."""

    def __init__(self, path: Path, trace: Trace, requirement: Condition) -> None:
        self._path = path
        self._events = [event for event in trace.events if event["event"] != "out_of_visits"]
        self._state = trace.state
        self._blocked = trace.last_step
        self._requirement = requirement
        self._keys = _list_failing_keys(self._requirement, self._state)

    def explain(self) -> Advice:
        """Blame the latest event that bears on a failing key, or else the lack of one."""
        for event in reversed(self._events[:-1]):
            for key in self._keys:
                cause = self._blame_event(event, key)
                if cause:
                    return cause
        # A wait that is over on arrival leaves no event of its own.
        for event in reversed(self._events):
            step = self._path.steps.get(event["step"])
            if step is None:
                continue  # It is a call, which has no wait.
            for key in list_condition_keys(step.waits_for):
                if key in self._keys:
                    return Advice(self._blame_wait(step, key))
        return self._explain_never_set(self._keys[0])

    def _blame_event(self, event: TraceEvent, key: str) -> Advice | None:
        step = self._path.steps[event["step"]]
        kind = event["event"]
        if kind == "wait":
            was_changed = key in event["set"] or key in event["unset"]
            return Advice(self._blame_wait(step, key)) if was_changed else None
        if kind == "success":
            if sets_key(step, key):
                return Advice(self._blame_value(step, event, key))
        elif step.id != self._blocked and self._would_have_helped(step, key):
            moves_on = kind == "skip" or (kind == "failure" and not step.next_on_failure)
            fix = Fix("require", step.id) if moves_on else None
            return Advice(self._blame_missed_success(step, event, key), fix)
        if key in _list_removed(step, event):
            how = "through invalidates_state" if kind == "success" else "when it fails"
            cause = f"{step.id} removes {key} {how}"
            return Advice(f"{cause}, and no step sets it again before {self._blocked}")
        return None

    def _blame_wait(self, step: Step, key: str) -> str:
        value = (
            f"{key}={format_literal(self._state[key])}" if key in self._state else f"{key} not set"
        )
        return f"the wait at {step.id} can end with {value}; narrow its waits_for"

    def _blame_value(self, step: Step, event: TraceEvent, key: str) -> str:
        """Explain a success that gave `key` the wrong value."""
        mismatch = _find_key_mismatch(self._path, step, key, self._requirement, self._state)
        if mismatch:
            return mismatch
        if key in event["set"]:
            cause = f"{step.id} may report {key}={format_literal(event['set'][key])}"
            return f"{cause}; give it a branch that sends that case elsewhere"
        cause = f"{step.id} sets {key} to {format_literal(step.directive.produces[key])}"
        return f"{cause}; put a step after it that mends that"

    def _blame_missed_success(self, step: Step, event: TraceEvent, key: str) -> str:
        """Explain a step that would have set `key`, and failed or was skipped.

        An optional step can be skipped whatever else is mended, so each remedy makes it required.
        """
        name = step.id
        if event["event"] == "out_of_retries":
            remedy = "lead the call's next_on_failure to a step that does not need it"
            return f"{name} sets {key}, but may use up its retries; {remedy}"
        if event["event"] == "unmet":
            remedy = f"meet that and make it required, or make {self._blocked} optional"
            return f"{name} sets {key}, but is skipped when its requirement fails; {remedy}"
        if event["event"] == "skip":
            return f"{name} sets {key}, but is optional and can be skipped; make it required"
        if step.next_on_failure:
            remedy = f"lead it back to {name} first"
            if not step.required:
                remedy += f", and make {name} required"
            return f"a failure of {name} goes on to {step.next_on_failure} without {key}; {remedy}"
        return f"{name} is optional, so a failure or a skip moves on; make it required"

    def _would_have_helped(self, step: Step, key: str) -> bool:
        """Whether a success of `step` could have met more of the requirement, through `key`."""
        if key in step.directive.reports:
            return True
        if key not in step.directive.produces:
            return False
        failing = find_failing_clauses(self._requirement, self._state)
        after_success = {**self._state, **step.directive.produces}
        return len(find_failing_clauses(self._requirement, after_success)) < len(failing)

    def _explain_never_set(self, key: str) -> Advice:
        steps = self._path.steps.values()
        setters = [step.id for step in steps if step.id != self._blocked and sets_key(step, key)]
        if setters:
            return Advice(
                f"this walk gets here without passing {some(setters, 3)}, where {key} is set; "
                "lead it through there"
            )
        hint = (
            f"no earlier step sets {key}; have an earlier step produce it, "
            "require it in applies_when, or wait for it with waits_for"
        )
        known: set[str] = set()
        for step in steps:
            known.update(step.directive.produces, step.directive.reports)
        guess = nearest(key, known - {key})
        if guess is None:
            return Advice(hint)
        return Advice(f"{hint}; or did you mean `{guess}`?", Fix("respell_requirement", key, guess))


def _list_removed(step: Step, event: TraceEvent) -> tuple[str, ...]:
    kind = event["event"]
    if kind == "out_of_retries":
        return give_up(step).removes
    if kind in ("success", "failure"):
        return moves(step)[kind].removes
    return ()


def _is_cause_inside(path: Path, call: Call, last_move: TraceEvent, trace: Trace) -> bool:
    """Whether a called path's invariant broke inside the call, and not before it was entered."""
    is_at_entry = trace.last_step == path.find_first_step(call.id)
    return not is_at_entry and last_move["step"].startswith(f"{call.id}.")


def _word_invariant_hint(cause: str, field: str, way_out: str) -> str:
    return (
        f"{cause}, and every arrival checks the invariant; "
        f"change its {field}, loosen the invariant, or {way_out}"
    )


def _can_hold(*conditions: Condition) -> bool:
    """Whether any state meets them all. Has its own budget, so a hint never changes a verdict."""
    budget = Budget(NODES // 100)
    try:
        sets = Diagrams(classify_keys(conditions, budget), budget)
        return sets.build(AllOf(conditions)) != NOTHING
    except OverBudget:
        return True


def _find_contradiction(path: Path, step: Step) -> str | None:
    """Say why no arrival at `step` can meet its requirement, if none can."""
    requirement = step.directive.requires
    subject = f"the requires_state of {step.directive.name}"
    if not _can_hold(requirement):
        return f"{subject} contradicts itself, so no state can meet it; change it"
    if not _can_hold(requirement, path.invariant):
        return f"{subject} contradicts the invariant; change one of them"
    if not _can_hold(requirement, step.waits_for):
        return f"{subject} contradicts this step's waits_for; change one of them"
    return None


def _list_failing_keys(condition: Condition, state: State) -> list[str]:
    return list_condition_keys(AllOf(tuple(find_failing_clauses(condition, state))))


def _find_key_mismatch(
    path: Path, step: Step, key: str, condition: Condition, state: State
) -> str | None:
    """Describe a mismatch between what `step` gives `key` and the failing clauses that read it."""
    tests = [
        test
        for clause in find_failing_clauses(condition, state)
        for test in iter_comparisons(clause)
        if test.key == key
    ]
    # A comparison under `not` fails by matching, which no mismatch explains.
    if any(test.holds(state) for test in tests):
        return None
    return find_mismatch(path, tests, step)
