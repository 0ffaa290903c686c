"""Starts and stops a walk."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option, Run
from syncd.base.replies.core import Value
from syncd.base.wording import some
from syncd.core.definitions.conditions.model import explain_failure
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.state import State
from syncd.core.engine import walk as engine
from syncd.core.engine.candidates import STARTING_TYPES, rank_applicable
from syncd.repo.arguments import clean_text
from syncd.repo.lookup import read_path
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.walks.agent_limits import AgentLimits, drop_approvals
from syncd.walks.log import ProjectLog
from syncd.walks.state import read_input
from syncd.walks.work.begin import begin_afresh, hand_over, record_beginning, record_stop

_GIVE_FACTS = Hint("give what is true with ", Option("set", "KEY=VALUE"))


def start_walk(
    log: ProjectLog,
    definitions: Definitions,
    path: str | None,
    given: Mapping[str, Value],
    reason: str | None,
    *,
    as_agent: bool,
    task: str | None = None,
) -> Snapshot:
    """Start a walk of `path`, or of the best path that applies, and return its snapshot.

    With a `reason`, an unfinished walk is stopped first. The new one keeps its state and its work.
    """
    state = log.state | read_input(log, given)
    if as_agent:
        AgentLimits(definitions, _find_walked_path(log)).require_not_awaited(given)
    reason = clean_text(reason, "reason", log.mask)
    unfinished = log.walk
    if unfinished and reason is None:
        raise _refuse_second_walk(log.name, unfinished)

    if path is None:
        path = _choose_path(definitions, state)
    content = encode_snapshot(*read_path(definitions, path))
    snapshot = decode_snapshot(content)
    start_state = drop_approvals(snapshot.path, state) if unfinished and as_agent else state
    _require_applicable(snapshot.path, start_state)

    if unfinished:
        log.add_stop(unfinished, _explain_stop(unfinished, reason), reason, keep_state=True)
        beginning = hand_over(log, unfinished, snapshot.path.name)
    else:
        beginning = begin_afresh(log, snapshot.path.name)
    begun = engine.begin(snapshot.path, start_state)
    log.add_start(snapshot.path.name, log.add_snapshot(content), begun, task)
    record_beginning(log, beginning)

    dropped = sorted(state.keys() - start_state.keys())
    if dropped and log.walk:
        log.checkout.warn(
            f"the new walk waits for {some(dropped)} afresh; a person must set that again"
        )
    return snapshot


def stop_walk(log: ProjectLog, reason: str | None) -> None:
    walk = log.require_walk("stop")
    reason = clean_text(reason, "reason", log.mask)
    log.add_stop(walk, _explain_stop(walk, reason), reason)
    record_stop(log, walk)


def _find_walked_path(log: ProjectLog) -> Path | None:
    """Return the unfinished walk's path. A lost snapshot is no error, as a start mends that."""
    snapshot = log.records.snapshot(log.walk.snapshot) if log.walk else None
    return snapshot.path if snapshot else None


def _refuse_second_walk(project: str, walk: Walk) -> Refusal:
    message = f"the project {project} is still walking {walk.path} ({walk.status} at {walk.step})"
    hint = Hint("to leave it for another, give ", Option("reason"))
    if walk.status != "escalated":
        hint = Hint(Call("next"), " goes on with it; ", hint)
    return Refusal(Code.WALK_UNFINISHED, message, hint, status=walk.status, step=walk.step)


def _choose_path(definitions: Definitions, state: State) -> str:
    candidates = [path for path in definitions.candidates() if path.path_type in STARTING_TYPES]
    if not candidates:
        hint = Hint("write one in paths/, or ", Run("init", starter=True))
        raise Refusal(Code.NO_PATH, "there is no path to start", hint)
    best_first = rank_applicable(candidates, state)
    if best_first:
        return best_first[0].name
    needs = [
        f"{path.name} needs {' and '.join(explain_failure(path.condition, state))}"
        for path in candidates
    ]
    raise Refusal(Code.NO_PATH, f"no path applies: {some(needs, 5)}", _GIVE_FACTS)


def _require_applicable(path: Path, state: State) -> None:
    unmet = engine.obstacles_to_start(path, state)
    if unmet:
        message = f"{path.name} does not apply: {'; '.join(unmet)}"
        raise Refusal(Code.NOT_APPLICABLE, message, _GIVE_FACTS, unmet=unmet)


def _explain_stop(walk: Walk, reason: str | None) -> str:
    return f"stopped at {walk.step}: {reason}" if reason else f"stopped at {walk.step}"
