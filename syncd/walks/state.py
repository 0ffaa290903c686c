"""Changes a project's state by hand."""

from collections.abc import Mapping, Sequence

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.base.wording import some
from syncd.core.definitions.paths.model import list_steps_keys
from syncd.core.engine import walk as engine
from syncd.core.engine.walk_state import HELD
from syncd.repo.arguments import input_warnings, read_values, require_key
from syncd.storage.records.project_record import Walk
from syncd.walks.agent_limits import AgentLimits
from syncd.walks.log import ProjectLog, diff_states


def validate_unset_keys(unset: Sequence[str], given: Mapping[str, Value]) -> None:
    for key in unset:
        require_key(key)
        if key in given:
            raise UsageError(Code.USAGE, f"`{key}` is both set and unset", "give each key once")


def read_input(log: ProjectLog, given: Mapping[str, Value]) -> dict[str, Value]:
    """Return the caller's values as a state holds them, and warn of any that may surprise."""
    for warning in input_warnings(given, log.mask):
        log.checkout.warn(warning)
    return read_values(given, log.mask)


def change_state(
    log: ProjectLog, given: Mapping[str, Value], unset: Sequence[str], *, as_agent: bool
) -> None:
    """Set and remove keys. A waiting or blocked walk moves on if that mends it."""
    if as_agent:
        snapshot = log.load_snapshot()
        limits = AgentLimits(log.checkout.definitions(), snapshot.path if snapshot else None)
        limits.require_free([*given, *unset])

    state = {key: value for key, value in log.state.items() if key not in unset}
    state |= read_input(log, given)
    changed = diff_states(log.state, state).keys
    if not changed:
        return

    walk = log.walk
    if walk and log.checkout.config().get("require"):
        _warn_of_steps_keys(log, walk, changed)
    if walk is None or walk.status not in HELD or walk.awaits_verdict:
        log.add_state(state)
        return
    path = log.require_snapshot(walk).path
    why = f"{walk.step} was {walk.status}, and the state has changed"
    log.add_move("state", walk, engine.reconsider(path, walk.to_walk_state(state), why))


def _warn_of_steps_keys(log: ProjectLog, walk: Walk, changed: Sequence[str]) -> None:
    snapshot = log.records.snapshot(walk.snapshot)
    keys = sorted(list_steps_keys(snapshot.path).intersection(changed)) if snapshot else []
    if keys:
        problem = (
            f"{some(keys)} is for a step to set, so this walk no longer counts for `require`; "
        )
        log.checkout.warn(
            Hint(problem, Call("start", walk.path, reason="..."), " begins one that does")
        )
