"""Adds to a walk's records what it did to the work tree."""

from typing import NamedTuple

from syncd.base.hints import Hint, Run
from syncd.base.wording import printable, some
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.require import build_rules
from syncd.core.definitions.state import State
from syncd.storage.git.incoming import find_default_tip
from syncd.storage.git.versions import Versions
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.storage.records.work import Work
from syncd.walks.log import ProjectLog
from syncd.walks.project import Project
from syncd.walks.work.baseline import (
    Baseline,
    WalkSoFar,
    add_up_records,
    drop_baselines,
    load_baseline,
    rebuild_baseline,
    save_baseline,
)
from syncd.walks.work.measure import measure_step, take_baseline
from syncd.walks.work.refusal import refuse_out_of_scope
from syncd.walks.work.restart import find_inherited_pass, list_passes


class StepWork:
    """What the current step has done to the work tree. Making one looks at the work tree."""

    def __init__(self, project: Project, walk: Walk, snapshot: Snapshot, report: State) -> None:
        self._checkout = project.checkout
        self._step = walk.current_step
        self._scope = snapshot.build_scope(self._step)
        self._report = report
        self._recorded = add_up_records(project.records.list_walk(walk.id))
        baseline = load_baseline(project, self._recorded) or self._guess_baseline()
        self.work, self.out_of_scope, self.baseline = measure_step(
            self._checkout.store, self._recorded, baseline, self._scope, report
        )

    @property
    def so_far(self) -> WalkSoFar:
        """The walk with this step's work in it."""
        return self._recorded._replace(work=self._recorded.work.followed_by(self.work))

    def require_in_scope(self) -> None:
        if self.out_of_scope:
            store = self._checkout.store
            raise refuse_out_of_scope(store, self._step, self._scope, self.out_of_scope)

    def inherit_pass(self, project: Project, gate: Gate) -> str | None:
        """Return the id of the evaluation that a restarted walk keeps for this step, if any."""
        if self.work.changes:
            return None
        passed = find_inherited_pass(project, self._recorded, self._step, gate, self._report)
        if passed is None:
            return None
        self._checkout.warn(f"{self._step} keeps its pass from the walk that this one restarts")
        return passed.id

    def note_scripts(self, scripts: dict[str, str]) -> None:
        self.work = self.work.replace(scripts=scripts)

    def add_gates_edits(self) -> None:
        """Look again after a gate's commands. What they changed is not held against the agent."""
        later = measure_step(
            self._checkout.store, self.so_far, self.baseline, self._scope, self._report
        )
        self.work = self.work.replace(
            changes=self.work.changes | later.work.changes,
            strays=tuple({*self.work.strays, *later.work.strays, *later.out_of_scope}),
        )
        edited = {file: edit.after for file, edit in later.out_of_scope.items()}
        later.baseline.work_tree.files.update(edited)
        self.baseline = later.baseline

    def record(self, log: ProjectLog) -> None:
        """Put the work in the record that was just added."""
        new_strays = sorted(set(self.work.strays).difference(self._recorded.work.strays))
        log.attach_work(self.work.replace(strays=tuple(new_strays)))
        if log.walk:
            save_baseline(log, self.baseline, self._recorded.last_look)
        else:
            drop_baselines(log)
            if self.so_far.work.changes:
                _warn_if_already_pushed(log, self.baseline)
        if new_strays:
            names = some([printable(file) for file in new_strays], 3)
            log.checkout.warn(
                f"{names} changed outside the scope of {self._step}, so this walk does not cover "
                "that; do not commit it, or list it in .gitignore"
            )

    def _guess_baseline(self) -> Baseline:
        store = self._checkout.store
        if self._recorded.last_look is None:
            return take_baseline(store)  # An older release began the walk, and did not look.
        return rebuild_baseline(store, self._recorded)


class Inheritance(NamedTuple):
    """What a new walk takes over from the unfinished one that it restarts."""

    work: Work
    baseline: Baseline
    last_look: ProjectRecord | None


def hand_over(log: ProjectLog, walk: Walk, new_path: str) -> Inheritance | None:
    """Add its last work to the record that has just stopped a walk. Return what a restart gets."""
    snapshot = log.records.snapshot(walk.snapshot)
    if snapshot is None or snapshot.is_firing or walk.step not in snapshot.path.steps:
        return None
    step = StepWork(log, walk, snapshot, {})
    log.attach_work(step.work)
    work = step.so_far.work.replace(restarts=walk.id, passes=())
    if new_path == walk.path:
        work = work.replace(passes=tuple(list_passes(step.so_far, step.work)))
    else:
        # The new path's first step is not to answer for what broke the old one's scope.
        work = work.replace(strays=(*work.strays, *step.out_of_scope))
        edited = {file: edit.after for file, edit in step.out_of_scope.items()}
        step.baseline.work_tree.files.update(edited)
    return Inheritance(work, step.baseline, step.so_far.last_look)


def record_beginning(log: ProjectLog, inherited: Inheritance | None) -> None:
    """Put in the record that was just added, a start, where the walk's work begins."""
    checkout = log.checkout
    work, baseline, last_look = inherited or Inheritance(
        Work(), take_baseline(checkout.store), None
    )
    base = work.base or find_default_tip(baseline.tips, checkout.remote())
    log.attach_work(work.replace(base=base))
    if log.walk:
        save_baseline(log, baseline, last_look)
    if inherited is None:
        _warn_of_early_edits(log, baseline)


def _warn_of_early_edits(log: ProjectLog, baseline: Baseline) -> None:
    """Warn of uncommitted edits that need a walk, while it is still easy to make them again."""
    rules = build_rules(log.checkout.config())
    versions = Versions(log.checkout.store)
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


def _warn_if_already_pushed(log: ProjectLog, baseline: Baseline) -> None:
    """Warn that CI cannot see a walk's end, if no later push of the branch need bring it."""
    checkout = log.checkout
    work_tree = baseline.work_tree
    pushed = baseline.tips.get(f"refs/remotes/{checkout.remote()}/{work_tree.branch}")
    is_all_pushed = pushed == work_tree.commit and work_tree.files.keys() <= {*work_tree.untracked}
    if pushed and is_all_pushed and checkout.config().get("require"):
        problem = "the branch was pushed before this walk ended, so CI sees it as unfinished; "
        checkout.warn(Hint(problem, Run("sync"), ", and have the review run again"))
