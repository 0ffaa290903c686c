"""Says why each stale case would run."""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.replies.evals import Planned
from syncd.base.wording import some
from syncd.evals.plan import Job, Plan
from syncd.evals.suite import Case

Snapshot = Mapping[str, Any]

_ASKED = ("prompt", "state", "reports", "approvals", "files")


def reasons(plan: Plan, jobs: Sequence[Job], last: Snapshot | None, now: Snapshot) -> list[Planned]:
    """`last` is the snapshot of the suite's iteration before, and `now` of this one."""
    old, new = (
        {case["id"]: case for case in snapshot["cases"]} if snapshot else {}
        for snapshot in (last, now)
    )
    changes = changes_between(last, now) if last else []

    def why(job: Job, case: Case) -> str:
        if job.lacks_files:
            return f"it will end in an error, as the repository has no {some(case.missing, 2)}"
        if job.has_failed_before:
            return "its last attempt ended in an error"
        if job.kept or job.earlier:
            if not job.earlier:
                return "its output was not graded"
            is_same = case.id in old and old[case.id]["assertions"] == new[case.id]["assertions"]
            changed = "how it is graded changed" if is_same else "its assertions changed"
            return changed if job.kept or plan.suite.path else f"{changed}, and {job.obstacle}"
        if plan.existing:
            return "it has not run in this iteration"
        if plan.is_forced:
            return "--force"
        if case.id not in old:
            return "it is new" if last else "it has never run"
        own = [f"its {key}" for key in _ASKED if old[case.id].get(key) != new[case.id].get(key)]
        files = {file for file, _ in case.files.values()}
        others = (
            {file for other in plan.suite.cases for file, _ in other.files.values()} - files
            if changes
            else set()
        )
        causes = own + [change for change in changes if change not in others]
        return f"{some(causes, 3)} changed" if causes else "it has no result"

    found: dict[str, Planned] = {}
    for job in jobs:
        for number, (case, _) in enumerate(job.targets):
            entry = found.get(case.id)
            if entry is None or (entry["action"] == "grade" and job.kept is None):
                calls = entry["calls"] if entry else 0
                entry = Planned(
                    case=case.id,
                    action="grade" if job.kept else "run",
                    why=why(job, case),
                    calls=calls,
                )
            entry["calls"] += 0 if number else job.calls(plan.suite)
            found[case.id] = entry
    return [found[case.id] for case in plan.cases if case.id in found]


def changes_between(old: Snapshot, new: Snapshot) -> list[str]:
    """The definitions and files that differ between two iterations, apart from the cases."""
    if not old["definitions"] or not new["definitions"]:
        return []  # An imported iteration does not say what it ran with.
    changed = []
    for part in ("definitions", "files"):
        names = dict.fromkeys([*new[part], *old[part]])
        changed += [name for name in names if old[part].get(name) != new[part].get(name)]
    return changed
