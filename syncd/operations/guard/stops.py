"""Whether a conversation that is about to stop has a step to finish."""

import os
from collections.abc import Callable
from datetime import datetime

from syncd.base.actor import could_be_same
from syncd.base.hints import Call
from syncd.base.replies.guard import OpenStep
from syncd.core.definitions.litter import is_by_product
from syncd.operations.guard.walks import OpenWalk, load_open_walk
from syncd.operations.next import next_step
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_status
from syncd.storage.git.versions import Versions
from syncd.walks.independence import is_independent
from syncd.walks.position import build_position

_OWN_RECORDS = ("start", "done", "submit")


def find_open_step(
    checkout: Checkout,
    *,
    actor: str,
    turn_began: float = 0,
    has_tried_edit: bool = False,
    project: str | None = None,
    visit: str | None = None,
) -> OpenStep | None:
    """Return the step that an actor should finish. Under `run`, that is `visit` of `project`."""
    with checkout.refreshing_once():
        if visit is not None:
            return _find_assigned_step(checkout, project, visit)
        for head in checkout.records().list_unfinished():
            if head.walk is None or head.walk.status != "active":
                continue
            times = _list_own_times(checkout, head.walk.id, actor)
            walk = load_open_walk(checkout, head.project) if times else None
            if walk is None or _is_for_someone_else(walk, actor):
                continue
            if has_tried_edit or max(times) >= turn_began or _has_changed_file(walk, turn_began):
                return _describe_step(walk)
    return None


def _find_assigned_step(checkout: Checkout, project: str | None, visit: str) -> OpenStep | None:
    position = next_step(checkout, project=project)
    if position["visit"] != visit:
        return None
    step = str(position["step"])
    reminder = f"you have not reported {step}. Finish it, and {_explain_reporting(Call, step)}"
    return OpenStep(visit=visit, reminder=reminder)


def _list_own_times(checkout: Checkout, walk: str, actor: str) -> list[float]:
    """List the times at which an actor started a walk, or reported on it."""
    return [
        datetime.fromisoformat(record.time).timestamp()
        for record in checkout.records().list_walk(walk)
        if record.type in _OWN_RECORDS and record.actor and could_be_same(record.actor, actor)
    ]


def _is_for_someone_else(walk: OpenWalk, actor: str) -> bool:
    """Return whether the step needs the user's word first, or must be another agent's."""
    definitions = walk.project.checkout.definitions()
    needs_confirming = build_position(walk.project, definitions, walk.snapshot)["confirm"]
    return needs_confirming or not is_independent(walk.project, walk.snapshot, actor)


def _has_changed_file(walk: OpenWalk, since: float) -> bool:
    """Return whether a file has changed since then by any means, as it may through the shell."""
    if walk.baseline is None:
        return False
    store = walk.project.checkout.store
    changed = list_status(store.location)
    seen = walk.baseline.work_tree.commit
    if seen and store.has(seen):
        changed.update(Versions(store).diff(seen, store.head().commit))
    paths = [os.path.join(store.location.top, file) for file in changed if not is_by_product(file)]
    return any(os.path.lexists(path) and os.lstat(path).st_mtime > since for path in paths)


def _describe_step(walk: OpenWalk) -> OpenStep:
    step = walk.step
    reminder = (
        f"your walk of {walk.path} is not finished. Do its step {step}, "
        f"which {walk.suggest('next')} shows, and {_explain_reporting(walk.suggest, step)} "
        "If only the user can help, say what you need, and stop again."
    )
    return OpenStep(visit=walk.walk.visit or walk.walk.id, reminder=reminder)


def _explain_reporting(suggest: Callable[..., Call], step: str) -> str:
    failure = suggest("done", step, outcome="failure", note="TEXT")
    return f"report it with {suggest('done', step)}. If it cannot be done, say why with {failure}."
