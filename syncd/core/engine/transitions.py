"""What can happen at a step, stated once as data, so that everything that follows a path agrees."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from syncd.base.replies.core import Outcome, Value
from syncd.core.definitions.conditions.model import ALWAYS, Condition
from syncd.core.definitions.paths.model import Branch, Path, ReportedKey, Step
from syncd.core.definitions.state import State


class Barrier(NamedTuple):
    """A condition that is checked on arrival, and what follows when it fails."""

    name: Literal["invariant", "waits_for", "requires_state"]
    condition: Condition
    otherwise: Literal["blocked", "waiting", "skip"]


class Move(NamedTuple):
    """What one outcome of a step does: keys go, keys are set, the report is added, and the first exit is taken."""

    removes: tuple[str, ...]
    sets: State
    reports: Mapping[str, ReportedKey]
    exits: tuple[Branch, ...]  # none: the walk stays where it is

    def apply(self, state: State, report: State) -> dict[str, Value]:
        return {key: value for key, value in state.items() if key not in self.removes} | {
            **self.sets,
            **report,
        }

    def exit_for(self, state: State) -> Branch | None:
        return next((branch for branch in self.exits if branch.when.holds(state)), None)


def entry_conditions(path: Path) -> dict[str, Condition]:
    return {"applies_when": path.applies_when, "invariant": path.invariant}


def barriers(path: Path, step: Step) -> tuple[Barrier, ...]:
    return (
        Barrier("invariant", path.invariant, "blocked"),
        Barrier("waits_for", step.waits_for, "waiting"),
        Barrier("requires_state", step.directive.requires, "blocked" if step.required else "skip"),
    )


def barrier_met(path: Path, step: Step, state: State) -> Barrier | None:
    return next(
        (barrier for barrier in barriers(path, step) if not barrier.condition.holds(state)), None
    )


def moves(step: Step) -> dict[Outcome, Move]:
    directive = step.directive
    onward = (Branch(ALWAYS, step.onward),)
    found: dict[Outcome, Move] = {
        "success": Move(
            directive.invalidates, directive.produces, directive.reports, step.branches + onward
        )
    }
    if step.next_on_failure:
        found["failure"] = Move(
            directive.invalidates, {}, {}, (Branch(ALWAYS, step.next_on_failure),)
        )
    elif step.required:
        found["failure"] = Move((), {}, {}, ())
    else:
        found["failure"] = Move(directive.invalidates, {}, {}, onward)
    if not step.required:
        found["skip"] = Move((), {}, {}, onward)
    return found
