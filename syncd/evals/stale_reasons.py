"""Says why each stale case would run."""

from collections.abc import Sequence
from typing import Any

from syncd.base.replies.evals import Planned
from syncd.base.wording import some
from syncd.evals.case import Case
from syncd.evals.jobs import Job
from syncd.evals.plan import Plan
from syncd.evals.snapshot import list_snapshot_changes
from syncd.storage.records.eval_records import SuiteSnapshot

_QUESTION_KEYS = ("prompt", "turns", "state", "reports", "approvals", "files")


def explain_stale_cases(
    plan: Plan, jobs: Sequence[Job], previous: SuiteSnapshot | None, current: SuiteSnapshot
) -> list[Planned]:
    """Say what each stale case needs, and why. `previous` is of the iteration before."""
    explainer = _Explainer(plan, previous, current)
    entries: dict[str, Planned] = {}
    for job in jobs:
        for case, _ in job.targets:
            entry = entries.get(case.id)
            # A case has a job for each repeat. If any needs an output, the case is said to run.
            if entry is None or (entry["action"] == "grade" and job.needs_output):
                entries[case.id] = Planned(
                    case=case.id,
                    action="run" if job.needs_output else "grade",
                    why=explainer.explain(job, case),
                    calls=entry["calls"] if entry else 0,
                )
        # The calls of a job that cases share are counted once.
        entries[job.targets[0].case.id]["calls"] += job.count_calls(plan.suite.subject)
    return [entries[case.id] for case in plan.cases if case.id in entries]


class _Explainer:
    def __init__(self, plan: Plan, previous: SuiteSnapshot | None, current: SuiteSnapshot) -> None:
        self._plan = plan
        self._has_run = bool(previous)
        self._old_cases = _index_cases(previous) if previous else {}
        self._new_cases = _index_cases(current)
        self._changes = list_snapshot_changes(previous, current) if previous else []
        self._fixture_files = plan.suite.fixture_files()

    def explain(self, job: Job, case: Case) -> str:
        if job.lacks_files:
            return f"it will end in an error, as the repository has no {some(case.missing, 2)}"
        if job.has_failed_before:
            return "its last attempt ended in an error"
        if job.earlier_attempts:
            return self._explain_new_grading(job, case)
        if job.output:
            return "its output was not graded"
        if self._plan.existing:
            return "it has not run in this iteration"
        if self._plan.is_forced:
            return "--force"
        if case.id not in self._old_cases:
            return "it is new" if self._has_run else "it has never run"
        causes = self._list_causes(case)
        return f"{some(causes, 3)} changed" if causes else "it has no result"

    def _explain_new_grading(self, job: Job, case: Case) -> str:
        old = self._old_cases.get(case.id)
        if old and old["assertions"] == self._new_cases[case.id]["assertions"]:
            reason = "how it is graded changed"
        else:
            reason = "its assertions changed"
        if job.needs_output and self._plan.suite.subject.costs_a_call:
            reason += f", and {job.obstacle}"
        return reason

    def _list_causes(self, case: Case) -> list[str]:
        """List what has changed that the case's output depends on."""
        old = self._old_cases[case.id]
        new = self._new_cases[case.id]
        causes = [f"its {key}" for key in _QUESTION_KEYS if old.get(key) != new.get(key)]
        own_files = {fixture.file for fixture in case.fixtures.values()}
        for change in self._changes:
            is_for_other_cases = change in self._fixture_files and change not in own_files
            if not is_for_other_cases:
                causes.append(change)
        return causes


def _index_cases(snapshot: SuiteSnapshot) -> dict[str, dict[str, Any]]:
    return {case["id"]: case for case in snapshot["cases"]}
