"""Adds to a step's record what it did to the work tree."""

from syncd.base.hints import Hint, Run
from syncd.base.wording import some_files
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.state import State
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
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
from syncd.walks.work.restart import find_inherited_pass


class StepWork:
    """What the current step has done to the work tree. Making one looks at the work tree."""

    def __init__(self, project: Project, walk: Walk, snapshot: Snapshot, report: State) -> None:
        self._checkout = project.checkout
        self._step = walk.current_step
        self._scope = snapshot.build_scope(self._step)
        self._report = report
        self._recorded = add_up_records(project.records.list_walk(walk.id))
        baseline = load_baseline(project, self._recorded) or self._guess_baseline()
        store = self._checkout.store
        now = take_baseline(store, meanwhile=project.records.prepare_to_index)
        self.work, self.out_of_scope, self.baseline = measure_step(
            store, self._recorded, baseline, now, self._scope, report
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
        store = self._checkout.store
        now = take_baseline(store)
        later = measure_step(store, self.so_far, self.baseline, now, self._scope, self._report)
        self.work = self.work.replace(
            changes=self.work.changes | later.work.changes,
            strays=tuple({*self.work.strays, *later.work.strays, *later.out_of_scope}),
        )
        edited = {file: edit.after for file, edit in later.out_of_scope.items()}
        self.baseline = later.baseline.with_files(edited)

    def record(self, log: ProjectLog) -> None:
        """Put the work in the record that was just added."""
        new_strays = sorted(set(self.work.strays).difference(self._recorded.work.strays))
        log.attach_work(self.work.replace(strays=tuple(new_strays)))
        if log.walk:
            save_baseline(log, self.baseline, self._recorded.last_look)
        else:
            log.cleanups.append(lambda: drop_baselines(log))
            if self.so_far.work.changes:
                _warn_if_already_pushed(log, self.baseline)
        if new_strays:
            names = some_files(new_strays)
            log.checkout.warn(
                f"{names} changed outside the scope of {self._step}, so this walk does not cover "
                "that change; keep it out of the branch"
            )

    def _guess_baseline(self) -> Baseline:
        store = self._checkout.store
        if self._recorded.last_look is None:
            return take_baseline(store)  # An older release began the walk, and did not look.
        return rebuild_baseline(store, self._recorded)


def _warn_if_already_pushed(log: ProjectLog, baseline: Baseline) -> None:
    """Warn that CI cannot see a walk's end, if no later push of the branch need bring it."""
    checkout = log.checkout
    work_tree = baseline.work_tree
    pushed = baseline.tips.get(f"refs/remotes/{checkout.remote()}/{work_tree.branch}")
    is_all_pushed = pushed == work_tree.commit and work_tree.files.keys() <= {*work_tree.untracked}
    if pushed and is_all_pushed and checkout.config().get("require"):
        problem = "the branch was pushed before this walk ended, so CI sees it as unfinished; "
        checkout.warn(Hint(problem, Run("sync"), ", and have the review run again"))
