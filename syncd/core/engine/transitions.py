"""What can happen at a step, stated once as data, so that the walk and the proof agree."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from syncd.base.replies.core import Outcome, Value
from syncd.core.definitions.conditions.model import ALWAYS, Condition
from syncd.core.definitions.paths.model import Branch, Call, Path, ReportedKey, Step
from syncd.core.definitions.state import State


class Barrier(NamedTuple):
    """A condition that is checked on arrival, and what follows when it fails."""

    name: Literal["applies_when", "invariant", "waits_for", "requires_state"]
    condition: Condition
    otherwise: Literal["blocked", "waiting", "skip"]
    call: Call | None = None  # If the condition is a called path's.


class Move(NamedTuple):
    """What one outcome of a step does.

    Keys are removed, keys are set, the report is added, and the first exit that holds is taken.
    With no exits, the walk stays where it is.
    """

    removes: tuple[str, ...] = ()
    sets: State = MappingProxyType({})
    reports: Mapping[str, ReportedKey] = MappingProxyType({})
    exits: tuple[Branch, ...] = ()

    def apply(self, state: State, report: State) -> dict[str, Value]:
        kept = {key: value for key, value in state.items() if key not in self.removes}
        return {**kept, **self.sets, **report}

    def choose_exit(self, state: State) -> Branch | None:
        for branch in self.exits:
            if branch.when.holds(state):
                return branch
        return None


def entry_conditions(path: Path) -> dict[str, Condition]:
    """What must hold for a walk to start, by the path's key for it."""
    return {"applies_when": path.applies_when, "invariant": path.invariant}


def barriers(path: Path, step: Step | Call) -> tuple[Barrier, ...]:
    """What an arrival at a step or a call checks, in order."""
    if isinstance(step, Call):
        return (Barrier("applies_when", step.applies_when, "blocked", step),)
    calls = path.list_calls_around(step.id)
    return (
        Barrier("invariant", path.invariant, "blocked"),
        *(Barrier("invariant", call.invariant, "blocked", call) for call in calls),
        Barrier("waits_for", step.waits_for, "waiting"),
        Barrier("requires_state", step.directive.requires, "blocked" if step.required else "skip"),
    )


def find_barrier(path: Path, step: Step | Call, state: State) -> Barrier | None:
    """Return the first barrier that `state` fails, if any."""
    for barrier in barriers(path, step):
        if not barrier.condition.holds(state):
            return barrier
    return None


def moves(step: Step) -> dict[Outcome, Move]:
    """The move for each outcome that `step` can have."""
    directive = step.directive
    onward = (Branch(ALWAYS, step.onward),)
    success = Move(
        removes=directive.invalidates,
        sets=directive.produces,
        reports=directive.reports,
        exits=step.branches + onward,
    )
    if step.next_on_failure:
        failure = Move(removes=directive.invalidates, exits=(Branch(ALWAYS, step.next_on_failure),))
    elif step.required:
        failure = Move()
    else:
        failure = Move(removes=directive.invalidates, exits=onward)

    if step.required:
        return {"success": success, "failure": failure}
    return {"success": success, "failure": failure, "skip": Move(exits=onward)}


def give_up(step: Step) -> Move:
    """What a step's last failure does to the state, if a call then takes the walk elsewhere."""
    return Move(removes=step.directive.invalidates)


def skip_target(step: Step) -> str:
    """Where a walk goes when it skips this optional step."""
    return moves(step)["skip"].exits[0].next


def list_targets(step: Step | Call) -> list[str]:
    """List where a step or a call can lead, within the path that lists it."""
    targets = [*(branch.next for branch in step.branches), step.onward]
    if step.next_on_failure:
        targets.append(step.next_on_failure)
    return targets


def list_catching_calls(path: Path, inner: str) -> list[tuple[Call, str]]:
    """List the calls that can catch an escalation at `inner`, the innermost first.

    Each comes with its `next_on_failure`. One that has used up its own retries passes it on.
    """
    calls = reversed(path.list_calls_around(inner))
    return [(call, call.next_on_failure) for call in calls if call.next_on_failure]
