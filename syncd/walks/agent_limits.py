"""What an agent may not do to a project's state.

These are checked while the lock is held, so a refusal records nothing.
"""

from collections.abc import Collection
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import (
    ALWAYS,
    Comparison,
    Condition,
    Not,
    list_condition_keys,
)
from syncd.core.definitions.paths.model import Path, Step
from syncd.core.definitions.state import State, keep_project_keys
from syncd.core.engine.walk_state import WalkState
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.project_record import Walk


class _Wait(NamedTuple):
    """A step's `waits_for`, and the path that it is in."""

    path: str
    condition: Condition


class AgentLimits:
    """The keys that an agent must leave to a person or to a step, on a walk of `walked`.

    Every path's waits count, since a key that is set today may still be there when another path
    comes to wait for it.
    """

    def __init__(self, definitions: Definitions, walked: Path | None) -> None:
        self._walked = walked
        self._own_paths: set[str] = set()
        if walked:
            self._own_paths = {walked.name, *(call.path for call in walked.calls.values())}
        self._waits = _list_waits(walked) if walked else []
        self._waits += [_Wait(path, condition) for path, condition in definitions.waits()]

    def require_not_awaited(self, keys: Collection[str]) -> None:
        """Refuse if any path waits for one of these keys."""
        for wait in self._waits:
            for key in list_condition_keys(wait.condition):
                if key in keys:
                    message = f"{wait.path} waits for `{key}`, so only a person may change it"
                    advice = "leave it out, and ask the user to set it when it is true; "
                    hint = Hint(advice, Call("next"), " shows where things stand")
                    raise Refusal(Code.AWAITED_KEY, message, hint, key=key)

    def require_free(self, keys: Collection[str]) -> None:
        """Refuse if one of these keys is awaited, or is for a step of the walk to set."""
        self.require_not_awaited(keys)
        if self._walked is None:
            return
        for step in self._walked.steps.values():
            for key in (*step.directive.produces, *step.directive.reports):
                if key in keys:
                    raise _refuse_produced_key(step, key)

    def require_fair_finish(
        self, step: Step, given: Collection[str], before: State, after: State
    ) -> None:
        """Refuse if to finish `step`, with a report of the keys `given`, would help to end a wait.

        What a step produces is its author's word, so it may meet a wait of its own path. It reaches
        another path's wait only through a key that outlasts the walk.
        """
        for wait in self._waits:
            keys = [key for key in list_condition_keys(wait.condition) if key in given]
            helpful = _find_helpful_keys(wait.condition, before, after)
            keys += [key for key in helpful if key in step.directive.reports]
            if wait.path not in self._own_paths:
                keys += _find_helpful_keys(
                    wait.condition, keep_project_keys(before), keep_project_keys(after)
                )
            if keys:
                message = (
                    f"{step.id} would change `{keys[0]}`, which {wait.path} waits for, "
                    "so a person must finish it"
                )
                hint = _refer_to_user(Call("done", step.id))
                raise Refusal(Code.AWAITED_KEY, message, hint, key=keys[0])


def require_still_waiting(walk: Walk, refreshed: WalkState) -> None:
    """Refuse a refresh that ends a wait, as it would if the newer path lacked it."""
    is_still_waiting = refreshed.status == "waiting" and refreshed.step == walk.step
    if walk.status == "waiting" and not is_still_waiting:
        message = f"this would end the wait at {walk.step}, which only a person may do"
        hint = _refer_to_user(Call("start", refresh=True))
        raise Refusal(Code.ENDS_WAIT, message, hint, step=walk.step)


def drop_approvals(path: Path, state: State) -> dict[str, Value]:
    """Return `state` without the keys that would meet a wait of `path`.

    What a person approved in one walk is no approval of the next, unless it is under `project.`.
    """
    approvals = {
        key
        for wait in _list_waits(path)
        for key in _find_helpful_keys(wait.condition, keep_project_keys(state), state)
    }
    return {key: value for key, value in state.items() if key not in approvals}


def _refuse_produced_key(step: Step, key: str) -> Refusal:
    message = f"`{key}` comes from the step {step.id}, and cannot be changed directly"
    by_step = Hint(Call("done"), " sets it when the walk is at that step")
    hint = Hint(by_step, "; ", Call("next"), " shows where it stands")
    return Refusal(Code.PRODUCED_KEY, message, hint, key=key)


def _refer_to_user(command: Call) -> Hint:
    # As text, because the user needs the command line's words even when an agent passes them on.
    advice = f"tell the user, whose command for it is {command}; then go on with "
    return Hint(advice, Call("next"))


def _list_waits(path: Path) -> list[_Wait]:
    conditions = [step.waits_for for step in path.steps.values()]
    return [_Wait(path.name, condition) for condition in conditions if condition is not ALWAYS]


def _find_helpful_keys(
    condition: Condition, before: State, after: State, *, wanted: bool = True
) -> list[str]:
    """List the keys whose change takes a condition nearer to being `wanted`."""
    if isinstance(condition, Comparison):
        has_turned = condition.holds(before) != wanted and condition.holds(after) == wanted
        return [condition.key] if has_turned else []
    if isinstance(condition, Not):
        return _find_helpful_keys(condition.part, before, after, wanted=not wanted)
    return [
        key
        for part in condition.parts
        for key in _find_helpful_keys(part, before, after, wanted=wanted)
    ]
