"""Pins an unfinished walk to the current definitions, and keeps its place."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option, Run
from syncd.base.replies.core import Value
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.engine import walk as engine
from syncd.gates.lapses import find_lapse
from syncd.repo.lookup import read_path, require_still_defined
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.walks.agent_limits import AgentLimits, require_still_waiting
from syncd.walks.log import ProjectLog, diff_states
from syncd.walks.state import read_input


def refresh_walk(
    log: ProjectLog,
    definitions: Definitions,
    path: str | None,
    given: Mapping[str, Value],
    *,
    as_agent: bool,
) -> Snapshot:
    """Pin the walk anew, and return its new snapshot. If nothing differs, nothing is recorded."""
    state = log.state | read_input(log, given)
    walk = log.require_walk("refresh")
    _require_same_path(walk, path)
    require_still_defined(definitions, walk.path, Call("stop"))
    content = encode_snapshot(*read_path(definitions, walk.path))
    new = decode_snapshot(content)
    _require_current_step(walk, new)
    old = log.records.snapshot(walk.snapshot)  # None if it is lost, which a refresh mends.
    if as_agent:
        AgentLimits(definitions, old.path if old else None).require_free(given)
        AgentLimits(definitions, new.path).require_free(given)

    name = log.add_snapshot(content)
    if old and name == walk.snapshot and not diff_states(log.state, state).keys:
        return new

    moved = walk.to_walk_state(state)
    _warn_of_lapsed_passes(log, walk, new)
    lapse = _find_step_lapse(log, walk, new, walk.current_step) if walk.awaits_verdict else None
    if lapse:
        log.checkout.warn(f"the work of {walk.step} must be handed in again, as {lapse}")
        moved = engine.reconsider(new.path, moved, lapse)
        walk = walk.replace(handed_in=None, last=None)
    elif walk.status != "escalated" and not walk.awaits_verdict:
        moved = engine.reconsider(new.path, moved, "the walk was pinned anew")
    if as_agent:
        require_still_waiting(walk, moved)
    visit = walk.visit if moved.step == walk.step else None
    log.add_move("refresh", walk.replace(snapshot=name, visit=visit), moved)
    return new


def _require_same_path(walk: Walk, path: str | None) -> None:
    if path not in (None, walk.path, f"path:{walk.path}"):
        hint = Hint("to change paths, give ", Option("reason"), " instead")
        raise Refusal(Code.OTHER_PATH, f"the walk is on {walk.path}, not {path}", hint)


def _require_current_step(walk: Walk, snapshot: Snapshot) -> None:
    if walk.step not in snapshot.path.steps:
        message = (
            f"{walk.path} no longer has the step {walk.step}, so the walk cannot keep its place"
        )
        hint = Hint("finish it as it is, or ", Run("start", walk.path, reason="..."))
        raise Refusal(Code.STEP_GONE, message, hint)


def _warn_of_lapsed_passes(log: ProjectLog, walk: Walk, new: Snapshot) -> None:
    """Name the steps behind the walk whose passes do not hold for the new gates."""
    for step, progress in walk.steps.items():
        if step in new.path.steps and step != walk.step and progress.outcome == "success":
            lapse = _find_step_lapse(log, walk, new, step)
            if lapse:
                log.checkout.warn(
                    f"the pass of {step} no longer holds, as {lapse}; "
                    "a review says so until a new walk passes it"
                )


def _find_step_lapse(log: ProjectLog, walk: Walk, new: Snapshot, step: str) -> str | None:
    evaluation = log.records.chains.find_latest_evaluation(walk.id, step)
    if evaluation is None:
        return None
    return find_lapse(log.records, evaluation, build_step_gate(new.document, step, new.directives))
