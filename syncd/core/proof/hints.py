"""Reads a finding for its cause, and says what to change."""

from syncd.base.replies.core import TraceEvent
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.conditions.model import (
    AllOf,
    Condition,
    comparisons,
    failing_clauses,
    keys_of,
)
from syncd.core.definitions.paths.model import Path, Step
from syncd.core.definitions.state import literal
from syncd.core.engine.transitions import moves
from syncd.core.proof.budget import NODES, Budget, OverBudget
from syncd.core.proof.decision_diagrams import NOTHING, Sets
from syncd.core.proof.mismatches import gives, mismatch
from syncd.core.proof.traces import Trace
from syncd.core.proof.traps import Trap
from syncd.core.proof.value_classes import keys_in


def hint_for_invariant(path: Path, trace: Trace) -> str:
    """It held on the arrival before, so the last move broke it, and no later step comes in time to mend it."""
    event = trace.events[-2]
    step, kind = path.steps[event["step"]], event["event"]
    if kind == "wait":
        return f"the wait at {step.id} can end with it broken; narrow its waits_for, or loosen the invariant"
    keys = _failing_keys(path.invariant, trace)
    if kind == "success" and (key := next((key for key in keys if gives(step, key)), None)):
        if slip := _slip(path, step, key, path.invariant, trace):
            return slip
        value = literal(trace.state[key])
        if key in event["set"]:
            cause, field, way = (
                f"may report {key}={value}",
                "reports_state",
                "branch to `end` in that case",
            )
        else:
            cause, field, way = f"sets {key} to {value}", "produces_state", "go from it to `end`"
    else:
        removed = some([key for key in keys if key in step.directive.invalidates], 3)
        cause, field, way = f"removes {removed}", "invalidates_state", "go from it to `end`"
        if kind == "failure":
            cause, way = f"{cause} when it fails", "give it `next_on_failure: end`"
    return f"{step.id} {cause}, and every arrival checks the invariant; change its {field}, loosen the invariant, or {way}"


def hint_for_trap(path: Path, trap: Trap) -> str:
    if not trap.is_loop:
        return f"no state can meet the waits_for of {trap.run.end}; change it"
    steps = [path.steps[name] for name in trap.steps]
    loop = f"it goes round {some(trap.steps)} for ever"
    for step in steps:
        if slip := mismatch(path, (branch.when for branch in step.branches), step):
            return f"{loop}: {slip}"
    if any(step.branches for step in steps):
        return f"{loop}; add a way out, or have a step change the keys that its branches read"
    return f"{loop}; lead out of the loop with next_on_success or a branch"


def hint_for_skipped(path: Path, step: Step) -> str:
    slip = _contradiction(path, step)
    for other in path.steps.values():
        tests = [
            test
            for test in comparisons(step.directive.requires)
            if other is not step and gives(other, test.key)
        ]
        slip = slip or mismatch(path, tests, other)
    return slip or "have an earlier step produce what it requires, or remove it"


def hint_for_branch(path: Path, step: Step, when: Condition) -> str:
    if not _can_hold(when):
        return "no state can meet this condition; change it"
    otherwise = f"it never holds after {step.id} succeeds; compare it with the values that are set"
    return mismatch(path, [when], step) or otherwise


def hint_for_shadowed(step: Step, earlier: list[int]) -> str:
    named = some(
        [f"branch {number + 1} (when {step.branches[number].when})" for number in earlier], 3
    )
    verb = "come" if earlier[1:] else "comes"
    return f"{named} always {verb} first; move this one above, or remove it"


def hint_for_requirement(path: Path, trace: Trace) -> str:
    blocked = trace.events[-1]["step"]
    if contradiction := _contradiction(path, path.steps[blocked]):
        return contradiction
    condition = path.steps[blocked].directive.requires
    keys = _failing_keys(condition, trace)
    for event in reversed(trace.events[:-1]):
        for key in keys:
            if cause := _cause(path, event, key, condition, trace):
                return cause
    # A wait that is over on arrival leaves no event of its own.
    for event in reversed(trace.events):
        if key := next(
            (key for key in keys_of(path.steps[event["step"]].waits_for) if key in keys), ""
        ):
            return _loose_wait(event["step"], key, trace)
    setters = [
        step.id for step in path.steps.values() if step.id != blocked and gives(step, keys[0])
    ]
    if setters:
        return f"this walk gets here without passing {some(setters, 3)}, where {keys[0]} is set; lead it through there"
    given = {
        key
        for step in path.steps.values()
        for key in (*step.directive.produces, *step.directive.reports)
    }
    ways = (
        "have an earlier step produce it, require it in applies_when, or wait for it with waits_for"
    )
    guess = did_you_mean(keys[0], sorted(given - {keys[0]}), "")
    return f"no earlier step sets {keys[0]}; {ways}" + (f"; or {guess}" if guess else "")


def _can_hold(*conditions: Condition) -> bool:
    """On a budget of its own, so that wording a hint never changes a verdict."""
    budget = Budget(NODES // 100)
    try:
        return Sets(keys_in(conditions, budget), budget).where(AllOf(conditions)) != NOTHING
    except OverBudget:
        return True


def _contradiction(path: Path, step: Step) -> str | None:
    requires, subject = step.directive.requires, f"the requires_state of {step.directive.name}"
    if not _can_hold(requires):
        return f"{subject} contradicts itself, so no state can meet it; change it"
    for name, other in (
        ("the invariant", path.invariant),
        ("this step's waits_for", step.waits_for),
    ):
        if not _can_hold(requires, other):
            return f"{subject} contradicts {name}; change one of them"
    return None


def _failing_keys(condition: Condition, trace: Trace) -> list[str]:
    return list(
        dict.fromkeys(
            key for clause in failing_clauses(condition, trace.state) for key in keys_of(clause)
        )
    )


def _slip(path: Path, step: Step, key: str, condition: Condition, trace: Trace) -> str | None:
    # A comparison under `not` fails by matching, which no slip explains.
    tests = (
        test for clause in failing_clauses(condition, trace.state) for test in comparisons(clause)
    )
    on_key = [test for test in tests if test.key == key]
    return None if any(test.holds(trace.state) for test in on_key) else mismatch(path, on_key, step)


def _loose_wait(name: str, key: str, trace: Trace) -> str:
    found = f"{key}={literal(trace.state[key])}" if key in trace.state else f"{key} not set"
    return f"the wait at {name} can end with {found}; narrow its waits_for"


def _cause(
    path: Path, event: TraceEvent, key: str, condition: Condition, trace: Trace
) -> str | None:
    name, kind, blocked = event["step"], event["event"], trace.events[-1]["step"]
    step = path.steps[name]
    if kind == "wait":
        return (
            _loose_wait(name, key, trace) if key in event["set"] or key in event["unset"] else None
        )
    if kind == "success":
        if gives(step, key) and (slip := _slip(path, step, key, condition, trace)):
            return slip
        if key in event["set"]:
            return f"{name} may report {key}={literal(event['set'][key])}; give it a branch that sends that case elsewhere"
        if key in step.directive.produces:
            return f"{name} sets {key} to {literal(step.directive.produces[key])}; put a step after it that mends that"
    elif name != blocked and _would_have_helped(step, key, condition, trace):
        # An optional step can be skipped whatever else is mended, so each way includes making it required.
        if kind == "unmet":
            ways = f"meet that and make it required, or make {blocked} optional"
            return f"{name} sets {key}, but is skipped when its requirement fails; {ways}"
        if kind == "skip":
            return f"{name} sets {key}, but is optional and can be skipped; make it required"
        if step.next_on_failure:
            way = f"lead it back to {name} first" + (
                "" if step.required else f", and make {name} required"
            )
            return f"a failure of {name} goes on to {step.next_on_failure} without {key}; {way}"
        return f"{name} is optional, so a failure or a skip moves on; make it required"
    if kind != "unmet" and key in moves(step)[kind if kind != "arrive" else "success"].removes:
        when = "when it fails" if kind == "failure" else "through invalidates_state"
        return f"{name} removes {key} {when}, and no step sets it again before {blocked}"
    return None


def _would_have_helped(step: Step, key: str, condition: Condition, trace: Trace) -> bool:
    if key in step.directive.reports:
        return True
    mended = {**trace.state, **step.directive.produces}
    fewer = len(failing_clauses(condition, mended)) < len(failing_clauses(condition, trace.state))
    return key in step.directive.produces and fewer
