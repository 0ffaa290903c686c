"""Decides whether a run starts a walk or goes on with one, and records its task."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Value
from syncd.base.wording import one_line
from syncd.repo.arguments import could_mean
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.snapshots import Snapshot, decode_snapshot, encode_snapshot
from syncd.walks.log import ProjectLog, append_to_project
from syncd.walks.start import start_walk


class Order(NamedTuple):
    """What the user asked a run for. The task is masked."""

    path: str
    task: str | None
    given: Mapping[str, Value]


def begin_or_resume(
    checkout: Checkout, project: str, order: Order, require_ready: Callable[[Snapshot], None]
) -> tuple[str, str | None]:
    """Return the id and the task of the walk to run. If `require_ready` raises, none is started."""
    definitions = checkout.definitions()
    with append_to_project(checkout, project) as log:
        latest = log.latest_walk
        records = log.records.list_walk(latest.id) if latest else []
        recorded = next((record.task for record in records if record.task), None)

        if log.walk:
            _require_same_order(log, log.walk, records, recorded, order)
            snapshot = log.require_snapshot(log.walk)
            if snapshot.is_firing:
                message = f"{project} is a firing of a trigger, which cannot be run"
                raise Refusal(Code.UNSUPPORTED, message, Hint(Call("next"), " shows its step"))
            require_ready(snapshot)
            if recorded is None:
                log.add_remark(task=_require_task(order))
            return log.walk.id, recorded or order.task

        is_same_task = recorded is not None and order.task in (None, recorded)
        is_completed = latest and latest.status == "completed" and latest.path == order.path
        if latest and is_completed and is_same_task and not _find_new_keys(log, records, order):
            again = Call("start", order.path)
            checkout.warn(Hint("this task was done already; to do it again, first run ", again))
            return latest.id, recorded

        snapshot = decode_snapshot(encode_snapshot(*read_path(definitions, order.path)))
        task = _require_task(order)
        require_ready(snapshot)
        start_walk(log, definitions, order.path, order.given, None, as_agent=False, task=task)
        assert log.latest_walk is not None
        return log.latest_walk.id, task


def refuse_other_task(what: str, recorded: str, stop: Call) -> Refusal:
    message = f"{what} is unfinished, and its task is another: {one_line(recorded, 120)}"
    hint = Hint("leave ", Option("task"), " out to go on with that, or end it with ", stop)
    return Refusal(Code.OTHER_TASK, message, hint, task=recorded)


def _require_task(order: Order) -> str:
    if order.task is None:
        hint = Hint("say what is to be done with ", Option("task", "TEXT"))
        raise UsageError(Code.USAGE, f"this walk of {order.path} has no task yet", hint)
    return order.task


def _require_same_order(
    log: ProjectLog,
    walk: Walk,
    records: Sequence[ProjectRecord],
    recorded: str | None,
    order: Order,
) -> None:
    if walk.path != order.path:
        message = (
            f"the project {log.name} is still walking {walk.path} ({walk.status} at {walk.step})"
        )
        hint = Hint("run that path to go on with it, or end it with ", Call("stop"))
        raise Refusal(Code.WALK_UNFINISHED, message, hint, status=walk.status, step=walk.step)
    if recorded is not None and order.task not in (None, recorded):
        raise refuse_other_task(f"the walk of {walk.path}", recorded, Call("stop"))
    keys = _find_new_keys(log, records, order)
    if keys:
        message = f"the walk of {walk.path} is unfinished, and did not begin with that `{keys[0]}`"
        hint = Hint("leave it out; ", Call("state set", "KEY=VALUE"), " changes a walk's state")
        raise Refusal(Code.OTHER_TASK, message, hint, key=keys[0])


def _find_new_keys(log: ProjectLog, records: Sequence[ProjectRecord], order: Order) -> list[str]:
    """List the keys of an order's input that a walk did not begin with."""
    began = records[0].state if records else {}
    return [
        key
        for key, value in order.given.items()
        if key not in began or not could_mean(value, began[key], log.mask)
    ]
