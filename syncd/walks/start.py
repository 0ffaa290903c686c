"""The operations that move a walk. Each either records one commit or refuses and changes nothing.

`as_agent` holds a call to the limits in agent_limits.py.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Position, ProjectState, Value
from syncd.base.wording import some
from syncd.chains.status import names_a_chain, split_contract
from syncd.core.definitions.chains.build import step_gate
from syncd.core.definitions.conditions.model import explain
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.state import State, same
from syncd.core.engine import walk as walking
from syncd.core.engine.candidates import STARTING_TYPES, applicable
from syncd.repo import arguments as values
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import path_documents, require_still_defined
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.walks.agent_limits import AgentLimits, require_still_waiting, without_approvals
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.position import awaits_a_verdict, load_snapshot, position, state_reply


def start(
    checkout: Checkout,
    path: str | None = None,
    *,
    set: Mapping[str, Value] | None = None,
    reason: str | None = None,
    refresh: bool = False,
    project: str | None = None,
    worktree: bool = False,
    as_agent: bool = False,
) -> Position:
    """Starts a walk of `path`, or of the best path that applies. `refresh` pins the current walk anew instead."""
    definitions = checkout.definitions(worktree)
    chain = split_contract(path)[0] if path else project
    if chain is not None and (
        names_a_chain(checkout, chain) or (path and definitions.is_chain(chain))
    ):
        from syncd.chains.start import start_chain

        if set:
            raise Refusal(
                Code.IS_A_CHAIN, f"{chain} is a chain, and has no state", "leave --set out"
            )
        return start_chain(
            checkout,
            chain,
            refresh=refresh,
            worktree=worktree,
            has_reason=bool(reason),
            as_agent=as_agent,
        )
    with append_to_project(checkout, project) as line:
        checkout.warnings += values.input_warnings(set, line.mask)
        state = {**line.state, **values.settle(set, line.mask)}
        if refresh:
            snapshot = _refresh(line, definitions, path, state, set or {}, as_agent)
        else:
            if as_agent:
                AgentLimits(definitions, _walked(line)).require_not_awaited(set or {})
            snapshot = _begin(
                line,
                definitions,
                path,
                state,
                values.clean_text(reason, "reason", line.mask),
                as_agent,
            )
            if line.walk and (dropped := sorted(state.keys() - line.state.keys())):
                checkout.warn(
                    f"the new walk waits for {some(dropped)} afresh; a person must set that again"
                )
        return position(
            checkout, definitions, line.project, line.head, snapshot if line.walk else None
        )


def stop(checkout: Checkout, *, reason: str | None = None, project: str | None = None) -> Position:
    """Ends the current walk where it stands. Keys outside `project.` are dropped. `project` may name a chain."""
    if project is not None and names_a_chain(checkout, project):
        from syncd.chains.start import stop_chain

        return stop_chain(checkout, project, reason)
    definitions = checkout.definitions()
    with append_to_project(checkout, project) as line:
        _stop(
            line,
            current_walk(line, "stop"),
            values.clean_text(reason, "reason", line.mask),
            keep_state=False,
        )
        return position(checkout, definitions, line.project, line.head, None)


def set_state(
    checkout: Checkout,
    set: Mapping[str, Value] | None = None,
    *,
    unset: Sequence[str] = (),
    project: str | None = None,
    as_agent: bool = False,
) -> ProjectState:
    """Sets and removes keys. A waiting or blocked walk moves on if that mends it."""
    for key in unset:
        values.require_key(key)
        if key in (set or {}):
            raise UsageError(Code.USAGE, f"`{key}` is both set and unset", "give each key once")
    with append_to_project(checkout, project) as line:
        checkout.warnings += values.input_warnings(set, line.mask)
        if as_agent:
            snapshot = load_snapshot(line.records, line.head)
            AgentLimits(checkout.definitions(), snapshot and snapshot.path).require_free(
                [*(set or {}), *unset]
            )
        kept = {key: value for key, value in line.state.items() if key not in unset}
        state = kept | values.settle(set, line.mask)
        if not _is_same_state(state, line.state):
            walk = line.walk
            is_held = walk and walk["status"] in walking.HELD and not awaits_a_verdict(walk)
            if walk and is_held and (snapshot := load_snapshot(line.records, line.head)):
                why = f"{walk['step']} was {walk['status']}, and the state has changed"
                line.add_move(
                    "state", walking.reconsider(snapshot.path, line.standing(state), why), walk
                )
            else:
                line.add_state(state)
        return state_reply(line.project, line.head)


def _is_same_state(one: State, other: State) -> bool:
    return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)


def current_walk(line: ProjectLog, verb: str) -> dict[str, Any]:
    if line.walk is None:
        ended = line.head and line.head["walk"]
        since = f"; its walk of {ended['path']} is {ended['status']}" if ended else ""
        message = f"the project {line.project} has no walk to {verb}{since}"
        raise Refusal(
            Code.NO_WALK,
            message,
            "`syncd start` begins one",
            status=ended["status"] if ended else "idle",
        )
    return line.walk


def _walked(line: ProjectLog) -> Path | None:
    """The path of the unfinished walk, unless its snapshot is lost, which `start` must be able to mend."""
    snapshot = line.records.snapshot(line.walk["snapshot"]) if line.walk else None
    return snapshot.path if snapshot else None


def _pin(line: ProjectLog, definitions: Definitions, name: str) -> tuple[str, Snapshot]:
    content = encode_snapshot(*path_documents(definitions, name))
    line.blobs.append(content)
    return digest(content), decode_snapshot(content)


def _begin(
    line: ProjectLog,
    definitions: Definitions,
    path: str | None,
    state: State,
    reason: str | None,
    as_agent: bool,
) -> Snapshot:
    if (walk := line.walk) and reason is None:
        message = f"the project {line.project} is still walking {walk['path']} ({walk['status']} at {walk['step']})"
        hint = "`syncd next` goes on with it; to leave it for another, give --reason"
        if walk["status"] == "escalated":
            hint = "to leave it for another, give --reason"
        raise Refusal(Code.WALK_UNFINISHED, message, hint, status=walk["status"], step=walk["step"])
    name, snapshot = _pin(
        line, definitions, _best_path(definitions, state) if path is None else path
    )
    if walk and as_agent:
        state = without_approvals(snapshot.path, state)
    if unmet := walking.obstacles_to_start(snapshot.path, state):
        message = f"{snapshot.path.name} does not apply: {'; '.join(unmet)}"
        raise Refusal(
            Code.NOT_APPLICABLE, message, "give what is true with --set KEY=VALUE", unmet=unmet
        )
    if walk:
        _stop(line, walk, reason, keep_state=True)
    line.add_move(
        "start", walking.begin(snapshot.path, state), {"path": snapshot.path.name, "snapshot": name}
    )
    return snapshot


def _best_path(definitions: Definitions, state: State) -> str:
    candidates = [path for path in definitions.candidates() if path.path_type in STARTING_TYPES]
    if best := applicable(candidates, state):
        return best[0].name
    if not candidates:
        raise Refusal(
            Code.NO_PATH,
            "there is no path to start",
            "write one in paths/, or run `syncd init --starter`",
        )
    needs = [
        f"{path.name} needs {' and '.join(explain(path.condition, state))}" for path in candidates
    ]
    raise Refusal(
        Code.NO_PATH, f"no path applies: {some(needs, 5)}", "give what is true with --set KEY=VALUE"
    )


def _refresh(
    line: ProjectLog,
    definitions: Definitions,
    path: str | None,
    state: State,
    given: Mapping[str, Value],
    as_agent: bool,
) -> Snapshot:
    walk = current_walk(line, "refresh")
    if path not in (None, walk["path"], f"path:{walk['path']}"):
        raise Refusal(
            Code.OTHER_PATH,
            f"the walk is on {walk['path']}, not {path}",
            "to change paths, give --reason instead",
        )
    require_still_defined(definitions, walk["path"], "syncd stop")
    name, snapshot = _pin(line, definitions, walk["path"])
    if walk["step"] not in snapshot.path.steps:
        message = f"{walk['path']} no longer has the step {walk['step']}, so the walk cannot keep its place"
        raise Refusal(
            Code.STEP_GONE,
            message,
            f"finish it as it is, or run `syncd start {walk['path']} --reason ...`",
        )
    if as_agent:
        for version in (_walked(line), snapshot.path):
            AgentLimits(definitions, version).require_free(given)
    if (
        name != walk["snapshot"]
        or line.records.snapshot(name) is None
        or not _is_same_state(state, line.state)
    ):
        standing = line.standing(state)
        if awaits_a_verdict(walk) and _asks_something_else(
            line.records.snapshot(walk["snapshot"]), snapshot, walk
        ):
            line.warn(
                f"the criteria of {walk['step']} changed, so that work must be handed in again"
            )
            standing = walking.reconsider(snapshot.path, standing, "its criteria changed")
            walk = walk | {"handed_in": None, "last": None}
        elif standing.status != "escalated" and not awaits_a_verdict(walk):
            standing = walking.reconsider(snapshot.path, standing, "the walk was pinned anew")
        if as_agent:
            require_still_waiting(walk, standing)
        visit = walk["visit"] if standing.step == walk["step"] else None
        line.add_move("refresh", standing, walk | {"snapshot": name, "visit": visit})
    return snapshot


def _asks_something_else(old: Snapshot | None, new: Snapshot, walk: dict[str, Any]) -> bool:
    """Taking the gate away is no way to end a wait for a person."""
    was, now = (
        one and step_gate(one.document, walk["step"], one.directives).key for one in (old, new)
    )
    return now not in (None, was)


def _stop(line: ProjectLog, walk: dict[str, Any], reason: str | None, keep_state: bool) -> None:
    why = f"stopped at {walk['step']}" + (f": {reason}" if reason else "")
    standing = line.standing()._replace(status="stopped", why=why, unmet=())
    line.add_move("stop", standing, walk, keep_state, reason=reason)
