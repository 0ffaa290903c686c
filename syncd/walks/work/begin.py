"""Records where a walk's work begins, and what it inherits from an unfinished walk."""

from contextlib import suppress
from typing import NamedTuple

from syncd.base.errors import Fault
from syncd.base.hints import Hint, Run
from syncd.base.wording import printable, some
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.require import build_rules
from syncd.core.definitions.scopes import Scope
from syncd.storage.git.incoming import find_default_tip, rewind_to_before_conflict
from syncd.storage.git.versions import Versions
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.work import Work
from syncd.walks.log import ProjectLog
from syncd.walks.work.baseline import (
    Baseline,
    add_up_records,
    load_baseline,
    save_baseline,
)
from syncd.walks.work.edits import find_own_edits, find_version
from syncd.walks.work.measure import take_baseline
from syncd.walks.work.restart import list_passes
from syncd.walks.work.track import StepWork


class Beginning(NamedTuple):
    """What a new walk starts from."""

    work: Work
    baseline: Baseline
    last_look: ProjectRecord | None  # Of the walk that it restarts.


def begin_afresh(log: ProjectLog, path: str) -> Beginning:
    """Begin at the work tree as it is, with what is left of a stopped walk of the same path."""
    versions = Versions(log.checkout.store)
    baseline = take_baseline(versions.store)
    baseline = baseline._replace(work_tree=rewind_to_before_conflict(versions, baseline.work_tree))
    work = Work()
    stopped = log.latest_walk
    if stopped and stopped.status == "stopped" and stopped.path == path:
        work = _inherit_from_stopped(log, stopped, versions, baseline)
    _warn_of_early_edits(log, versions, baseline)
    return Beginning(work, baseline, None)


def hand_over(log: ProjectLog, walk: Walk, new_path: str) -> Beginning:
    """Add its last work to the record that has just stopped a walk, and begin where that did."""
    step = _measure_last_step(log, walk)
    if step is None:
        return begin_afresh(log, new_path)
    log.attach_work(step.work)
    work = step.so_far.work.replace(restarts=walk.id, passes=())
    baseline = step.baseline
    if new_path == walk.path:
        work = work.replace(passes=tuple(list_passes(step.so_far, step.work)))
    else:
        # The new path's first step is not to answer for what broke the old one's scope.
        work = work.replace(strays=(*work.strays, *step.out_of_scope))
        edited = {file: edit.after for file, edit in step.out_of_scope.items()}
        baseline = baseline.with_files(edited)
    return Beginning(work, baseline, step.so_far.last_look)


def record_beginning(log: ProjectLog, beginning: Beginning) -> None:
    """Put the beginning in the record that has just started a walk."""
    base = beginning.work.base or find_default_tip(beginning.baseline.tips, log.checkout.remote())
    log.attach_work(beginning.work.replace(base=base))
    save_baseline(log, beginning.baseline, beginning.last_look)


def record_stop(log: ProjectLog, walk: Walk) -> None:
    """Add its last work to the record that has just stopped a walk, for a later one to inherit."""
    so_far = add_up_records(log.records.list_walk(walk.id))
    if load_baseline(log, so_far) is None:
        return  # Its work is in another worktree.
    # Whatever is wrong with the work tree, it must be possible to stop.
    with suppress(Fault):
        step = _measure_last_step(log, walk)
        if step:
            log.attach_work(step.work)
            save_baseline(log, step.baseline, so_far.last_look)


def _measure_last_step(log: ProjectLog, walk: Walk) -> StepWork | None:
    snapshot = log.records.snapshot(walk.snapshot)
    if snapshot is None or snapshot.is_firing or walk.step not in snapshot.path.steps:
        return None
    return StepWork(log, walk, snapshot, {})


def _inherit_from_stopped(log: ProjectLog, walk: Walk, versions: Versions, now: Baseline) -> Work:
    """Return the stopped walk's changes that are still in place. Edits since then are nobody's."""
    so_far = add_up_records(log.records.list_walk(walk.id))
    changes = {
        file: change
        for file, change in so_far.work.changes.items()
        if find_version(versions, now.work_tree, file) == change.after
    }
    if not changes:
        return Work()

    passes = []
    at_stop = load_baseline(log, so_far)
    if at_stop and all(
        map(is_by_product, find_own_edits(versions, at_stop, now, changes, Scope([])))
    ):
        passes = list_passes(so_far, Work())
    return so_far.work.replace(changes=changes, restarts=walk.id, passes=tuple(passes))


def _warn_of_early_edits(log: ProjectLog, versions: Versions, baseline: Baseline) -> None:
    """Warn of uncommitted edits that need a walk, while it is still easy to make them again."""
    rules = build_rules(log.checkout.config())
    work_tree = baseline.work_tree
    early = [
        printable(file)
        for file, version in sorted(work_tree.files.items())
        if any(rule.files.allows(file) for rule in rules)
        and not is_by_product(file)
        and version != versions.find(work_tree.commit, file)
        and not log.records.has_walked_to(file, version)
    ]
    if early:
        problem = f"{some(early, 3)} changed before this walk began, so it will not cover that; "
        remedy = ", then `git stash -u`, start again, and make the change in its step"
        log.checkout.warn(Hint(problem, Run("stop"), remedy))
