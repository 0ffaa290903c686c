"""What an agent may not do to a project's state. Checked while the line is locked, so a refusal records nothing."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import ALWAYS, Comparison, Condition, Not, keys_of
from syncd.core.definitions.paths.model import Path, Step
from syncd.core.definitions.state import State, lasting
from syncd.core.engine.walk import WalkState
from syncd.storage.index.definitions.queries import Definitions

_ASK = "tell the user, whose command for it is `{}`; then go on with `syncd next`"


class _Wait(NamedTuple):
    path: str
    condition: Condition


class AgentLimits:
    """Every path's waits count, as a key that is set now may still be there when another path comes to wait for it."""

    def __init__(self, definitions: Definitions, walked: Path | None) -> None:
        self._walked = walked
        self._waits = [*_waits_of(walked), *(_Wait(*found) for found in definitions.waits())]

    def require_not_awaited(self, keys: Collection[str]) -> None:
        for wait in self._waits:
            if key := next((key for key in keys_of(wait.condition) if key in keys), None):
                message = f"{wait.path} waits for `{key}`, so only a person may change it"
                hint = "leave it out, and ask the user to set it when it is true; `syncd next` shows where things stand"
                raise Refusal(Code.AWAITED_KEY, message, hint, key=key)

    def require_free(self, keys: Collection[str]) -> None:
        """For a change to the state that no step accounts for."""
        self.require_not_awaited(keys)
        for step in self._walked.steps.values() if self._walked else ():
            if key := next(
                (key for key in (*step.directive.produces, *step.directive.reports) if key in keys),
                None,
            ):
                message = f"`{key}` comes from the step {step.id}, and cannot be changed directly"
                hint = "`syncd done` sets it when the walk is at that step; `syncd next` shows where it stands"
                raise Refusal(Code.PRODUCED_KEY, message, hint, key=key)

    def require_fair_finish(
        self, step: Step, given: Collection[str], before: State, after: State
    ) -> None:
        """A step's contract is its author's word, and may meet a wait of its own path.

        It reaches another path's wait only through a key that outlasts the walk.
        """
        for wait in self._waits:
            keys = [key for key in keys_of(wait.condition) if key in given]
            keys += [
                key
                for key in _helping(wait.condition, before, after)
                if key in step.directive.reports
            ]
            if self._walked is None or wait.path != self._walked.name:
                keys += _helping(wait.condition, lasting(before), lasting(after))
            if keys:
                message = f"{step.id} would change `{keys[0]}`, which {wait.path} waits for, so a person must finish it"
                raise Refusal(
                    Code.AWAITED_KEY, message, _ASK.format(f"syncd done {step.id}"), key=keys[0]
                )


def require_still_waiting(walk: dict[str, Any], standing: WalkState) -> None:
    """For a refresh, as the newer path may lack the wait."""
    if walk["status"] == "waiting" and (standing.status, standing.step) != (
        "waiting",
        walk["step"],
    ):
        message = f"this would end the wait at {walk['step']}, which only a person may do"
        raise Refusal(
            Code.ENDS_WAIT, message, _ASK.format("syncd start --refresh"), step=walk["step"]
        )


def without_approvals(path: Path, state: State) -> dict[str, Value]:
    """What a person approved in one walk is not an approval of the next, unless it is under `project.`."""
    given = {
        key for wait in _waits_of(path) for key in _helping(wait.condition, lasting(state), state)
    }
    return {key: value for key, value in state.items() if key not in given}


def _waits_of(path: Path | None) -> Iterable[_Wait]:
    if path is None:
        return ()
    return [
        _Wait(path.name, step.waits_for)
        for step in path.steps.values()
        if step.waits_for is not ALWAYS
    ]


def _helping(condition: Condition, before: State, after: State, wanted: bool = True) -> list[str]:
    """The keys whose change takes a condition nearer to `wanted`."""
    if isinstance(condition, Comparison):
        return (
            [condition.key] if condition.holds(before) != wanted == condition.holds(after) else []
        )
    if isinstance(condition, Not):
        return _helping(condition.part, before, after, not wanted)
    return [key for part in condition.parts for key in _helping(part, before, after, wanted)]
