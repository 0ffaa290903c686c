"""Decides whether a run starts a walk or goes on with one, and records a run's task."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Value
from syncd.base.wording import one_line
from syncd.chains.log import append_to_chain
from syncd.chains.status import load_chain
from syncd.repo.arguments import could_mean
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path
from syncd.storage.records.chain_records import ChainRecord
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.start import start_walk


class RunRequest(NamedTuple):
    """What the user asked a run for. The task is masked."""

    path: str
    task: str | None
    given: Mapping[str, Value]


class TaskedWalk(NamedTuple):
    id: str
    task: str | None


def begin_or_resume(
    checkout: Checkout, project: str, request: RunRequest, require_ready: Callable[[Snapshot], None]
) -> TaskedWalk:
    """Return the walk to run. If `require_ready` raises, none is started."""
    definitions = checkout.definitions()
    with append_to_project(checkout, project) as log:
        latest = log.latest_walk
        records = log.records.list_walk(latest.id) if latest else []
        if log.walk:
            return _resume(log, log.walk, records, request, require_ready)
        if latest and _is_done_already(log, latest, records, request):
            again = Call("start", request.path)
            checkout.warn(Hint("this task was done already; to do it again, first run ", again))
            return TaskedWalk(latest.id, _find_task(records))

        # The path as the walk will pin it, so that it is checked as a resumed one is.
        snapshot = decode_snapshot(encode_snapshot(*read_path(definitions, request.path)))
        task = _require_task(request)
        require_ready(snapshot)
        start_walk(log, definitions, request.path, request.given, None, as_agent=False, task=task)
        assert log.latest_walk is not None
        return TaskedWalk(log.latest_walk.id, task)


def _resume(
    log: ProjectLog,
    walk: Walk,
    records: Sequence[ProjectRecord],
    request: RunRequest,
    require_ready: Callable[[Snapshot], None],
) -> TaskedWalk:
    recorded = _find_task(records)
    _require_same_request(log, walk, records, recorded, request)
    snapshot = log.require_snapshot(walk)
    if snapshot.is_firing:
        message = f"{log.name} is a firing of a trigger, which cannot be run"
        raise Refusal(Code.UNSUPPORTED, message, Hint(Call("next"), " shows its step"))
    require_ready(snapshot)
    if recorded is None:
        log.add_remark(task=_require_task(request))
    return TaskedWalk(walk.id, recorded or request.task)


def _is_done_already(
    log: ProjectLog, latest: Walk, records: Sequence[ProjectRecord], request: RunRequest
) -> bool:
    recorded = _find_task(records)
    is_same_task = recorded is not None and request.task in (None, recorded)
    is_completed = latest.status == "completed" and latest.path == request.path
    return is_completed and is_same_task and not _find_new_keys(log, records, request)


def _find_task(records: Sequence[ProjectRecord]) -> str | None:
    return next((record.task for record in records if record.task), None)


def _refuse_other_task(what: str, recorded: str, stop: Call) -> Refusal:
    message = f"{what} is unfinished, and its task is another: {one_line(recorded, 120)}"
    hint = Hint("leave ", Option("task"), " out to go on with that, or end it with ", stop)
    return Refusal(Code.OTHER_TASK, message, hint, task=recorded)


def _require_task(request: RunRequest) -> str:
    if request.task is None:
        hint = Hint("say what is to be done with ", Option("task", "TEXT"))
        raise UsageError(Code.USAGE, f"this walk of {request.path} has no task yet", hint)
    return request.task


def _require_same_request(
    log: ProjectLog,
    walk: Walk,
    records: Sequence[ProjectRecord],
    recorded: str | None,
    request: RunRequest,
) -> None:
    if walk.path != request.path:
        message = (
            f"the project {log.name} is still walking {walk.path} ({walk.status} at {walk.step})"
        )
        hint = Hint("run that path to go on with it, or end it with ", Call("stop"))
        raise Refusal(Code.WALK_UNFINISHED, message, hint, status=walk.status, step=walk.step)
    if recorded is not None and request.task not in (None, recorded):
        raise _refuse_other_task(f"the walk of {walk.path}", recorded, Call("stop"))
    keys = _find_new_keys(log, records, request)
    if keys:
        message = f"the walk of {walk.path} is unfinished, and did not begin with that `{keys[0]}`"
        hint = Hint("leave it out; ", Call("state set", "KEY=VALUE"), " changes a walk's state")
        raise Refusal(Code.OTHER_TASK, message, hint, key=keys[0])


def _find_new_keys(
    log: ProjectLog, records: Sequence[ProjectRecord], request: RunRequest
) -> list[str]:
    """List the keys of a request's input that a walk did not begin with."""
    began = records[0].state if records else {}
    return [
        key
        for key, value in request.given.items()
        if key not in began or not could_mean(value, began[key], log.mask)
    ]


def _list_chain_records(checkout: Checkout, chain: str) -> list[ChainRecord]:
    records = checkout.records().chains.list_records(chain)
    return [record for record in records if isinstance(record, ChainRecord)]


def choose_chain_task(checkout: Checkout, request: RunRequest) -> str | None:
    """Return the chain's task. It can change only once the chain is complete, or was stopped."""
    may_change = load_chain(checkout, request.path).status == "completed"
    for record in _list_chain_records(checkout, request.path):
        may_change = may_change or record.stopped
        if record.task is None:
            continue
        if request.task not in (None, record.task) and not may_change:
            raise _refuse_other_task(request.path, record.task, Call("stop", project=request.path))
        return request.task or record.task
    return request.task


def record_chain_task(checkout: Checkout, chain: str, task: str | None) -> None:
    with append_to_chain(checkout) as log:
        tasks = [record.task for record in _list_chain_records(checkout, chain) if record.task]
        is_unfinished = load_chain(checkout, chain).status not in ("completed", "stopped")
        if task and is_unfinished and tasks[:1] != [task]:
            log.add_task(chain, task)
