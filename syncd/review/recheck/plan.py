"""Lists what `review --verify` would run again. Nothing is run here."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from syncd.base.replies.reviews import Recheck
from syncd.base.wording import printable, some
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.state import State
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly
from syncd.review.cover.cover import Cover
from syncd.review.cover.sources import Sources
from syncd.review.cover.walks import RecordedWalk
from syncd.review.recheck.criteria import GateVersions, choose_criteria, list_needed_keys
from syncd.review.recheck.walks import BranchChanges
from syncd.review.whole_paths import find_whole_path
from syncd.storage.git.branches import Branch
from syncd.storage.git.versions import Versions
from syncd.storage.index.records.by_branch import BranchRecords
from syncd.storage.index.records.queries import Records
from syncd.storage.records.chain_records import EvaluationRecord, StoredDeliverables
from syncd.storage.records.project_record import ProjectRecord


class PlannedRecheck(NamedTuple):
    """One criterion of a step or a contract, with all that it takes to run it."""

    path: str
    step: str
    walk: str | None
    gate: Gate  # It has this criterion alone.
    state: State
    task: str
    judged: StoredDeliverables | None  # What the gate was given, if it ran.

    def describe(self) -> Recheck:
        criterion = self.gate.criteria[0]
        keys = sorted(list_needed_keys(self.gate) & self.state.keys())
        return Recheck(
            path=self.path,
            step=self.step,
            walk=self.walk,
            criterion=criterion.id,
            description=criterion.description,
            values={key: self.state[key] for key in keys},
            status="not_run",
            evidence=None,
        )


class RecheckPlanner:
    """Finds the criteria of a branch's completed walks and passed contracts."""

    def __init__(self, checkout: Checkout, branch: Branch, fork: Records | None) -> None:
        own = checkout.records()
        self._warn = checkout.warn
        self._branch = branch
        self._records = fork or own
        self._sources = Sources(branch, own, fork)
        self._changes = BranchChanges(branch, Versions(checkout.store), self._sources)
        self._load_revision = cache(lambda commit: load_revision_quietly(checkout, commit))
        self._load_gates = cache(self._read_gates)

    def plan(self, cover: Cover | None) -> list[PlannedRecheck]:
        return [*self._plan_walks(cover), *self._plan_contracts()]

    def _plan_walks(self, cover: Cover | None) -> Iterator[PlannedRecheck]:
        covering = {walk.id: walk for walk in cover.walks} if cover else {}
        walks = {walk.id: walk for walk in self._sources.on_branch} | covering
        for _, walk in sorted(walks.items()):
            if walk.latest.status != "completed":
                continue
            endings = {record.step: record for record in walk.records if record.outcome}
            planned = [
                recheck
                for step, record in endings.items()
                if step and record.outcome == "success"
                for recheck in self._plan_step(walk, step, record)
            ]
            if planned and (walk.id in covering or self._changes.has_work_of(walk)):
                yield from planned

    def _plan_step(
        self, walk: RecordedWalk, step: str, record: ProjectRecord
    ) -> Iterator[PlannedRecheck]:
        assert record.walk is not None
        # A walk's last record drops the walk's keys from the project's state.
        state = record.walk.final_state or record.state
        snapshot = self._records.snapshot(record.walk.snapshot)
        pinned = None
        task = ""
        if snapshot and step in snapshot.path.steps:
            pinned = build_step_gate(snapshot.document, step, snapshot.directives)
            task = snapshot.directives[snapshot.path.steps[step].directive.name]["description"]
        evaluation = self._records.chains.find_evaluation(record.evaluation)
        judged = evaluation.deliverables if evaluation else None

        for gate in self._choose_criteria(walk.path, step, pinned):
            # The base may since have added a criterion, and a key for it that this walk never had.
            new_keys = list_needed_keys(gate) - state.keys() - list_needed_keys(pinned or gate)
            if new_keys:
                self._warn(
                    f"{walk.path}/{step}: {gate.criteria[0].id} cannot be checked again, as the "
                    f"walk followed a version of the path that had no {some(sorted(new_keys))}"
                )
                continue
            yield PlannedRecheck(walk.path, step, walk.id, gate, state, task, judged)

    def _plan_contracts(self) -> Iterator[PlannedRecheck]:
        evaluations = BranchRecords(self._records.database, self._branch).evaluations()
        latest = {(last.path, last.step): last for last in evaluations if last.walk is None}
        for (name, step), evaluation in latest.items():
            if self._records.chains.contract_head(name, step).status != "passed":
                continue
            chain = self._records.chain(evaluation.snapshot)
            contract = chain.contracts.get(step) if chain else None
            gates = self._choose_criteria(name, step, contract.gate if contract else None)
            if gates and self._has_contracts_work(evaluation):
                task = contract.description if contract else ""
                for gate in gates:
                    yield PlannedRecheck(name, step, None, gate, {}, task, evaluation.deliverables)

    def _has_contracts_work(self, evaluation: EvaluationRecord) -> bool:
        judged = evaluation.deliverables
        if judged.commit in self._branch.commits:
            return True
        # A squash or a rebase leaves only the files to go by.
        changed = set(map(printable, self._changes.edits))
        return not changed.isdisjoint(judged.files)

    def _choose_criteria(self, path: str, step: str, pinned: Gate | None) -> list[Gate]:
        versions = GateVersions(
            pinned=pinned,
            merge_base=self._load_gates(self._branch.merge_base, path).get(step),
            base_tip=self._load_gates(self._branch.base_tip, path).get(step),
            head=self._load_gates(self._branch.head, path).get(step),
        )
        return choose_criteria(versions)

    def _read_gates(self, commit: str, name: str) -> dict[str, Gate]:
        path = find_whole_path(self._load_revision(commit), name)
        return path.index_gates() if path else {}
