"""Finds where a case's present run of failures began. It reads records alone, so the commits may be gone."""

import difflib
import json
from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Iteration, Run
from syncd.base.replies.reports import Blame, BlamedChange
from syncd.base.wording import did_you_mean, some
from syncd.core.diff.changes import describe_change
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.match_cases import Marks, marks_of, paired
from syncd.evals.logbook.lookup import History
from syncd.repo.checkout import Checkout

Snapshot = dict[str, Any]

_OF_A_CASE = ("prompt", "expected_output", "assertions", "state", "reports", "approvals", "files")


def blame(checkout: Checkout, case: str) -> Blame:
    """The iteration at which SUITE/CASE began to fail, and the change of definitions that came with it."""
    suite, _, name = case.partition("/")
    if not (suite and name):
        raise UsageError(Code.USAGE, f"`{case}` does not name a case", "write SUITE/CASE")
    history = History(checkout, suite)
    present, is_current = history.present
    if not is_current and not present["imported"]:
        checkout.warn(
            f"these results are not of the work tree's files; `syncd eval {history.suite}` updates them"
        )
    origin = history.origin(present)
    lineage = history.logbook.lineage(present, origin.replaced if origin.has_come_back else None)
    verdicts, unjudged = _verdicts(history, lineage, name)
    latest, latest_run = verdicts[0]
    passed = verdicts.pop() if verdicts[-1][1]["status"] == "passed" else None
    failed = verdicts[-1] if verdicts else None
    found = Blame(
        suite=history.suite,
        case=name,
        status="never_passed" if failed else "passing",
        latest=latest,
        last_passed=passed[0] if passed else None,
        first_failed=failed[0] if failed else None,
        run=failed[1] if failed else latest_run,
        passed_over=sorted(unjudged),
        passes_elsewhere=[] if passed else history.logbook.passing(history.suite, latest_run),
        brought_back_by=origin.version
        if origin.has_come_back and failed and failed[0] == present
        else None,
        flipped=[],
        changes=None,
    )
    if passed and failed:
        comparison = compare_runs(
            passed[0], [{**passed[1], "case": failed[1]["case"]}], failed[0], [failed[1]]
        )
        found["status"] = "redefined" if comparison["redefined"] else "regressed"
        found["flipped"] = [flip for change in comparison["changes"] for flip in change["flipped"]]
        old, new = (_snapshot(checkout, history, iteration) for iteration, _ in (passed, failed))
        found["changes"] = (
            list(_changes(old, passed[1]["case"], new, failed[1]["case"])) if old and new else None
        )
    return found


def _verdicts(
    history: History, lineage: Iterator[Iteration], case: str
) -> tuple[list[tuple[Iteration, Run]], list[int]]:
    """The case's verdicts, at least one, back to its last pass; and the iterations on the way that have none."""
    found: list[tuple[Iteration, Run]] = []
    unjudged: list[int] = []
    since_the_first = 0
    known: dict[str, Run] = {}
    name, is_unbroken = case, True
    later: dict[
        str, Marks
    ] = {}  # the cases of the last iteration that had it, by which its id is followed
    for iteration in lineage:
        runs = {run["case"]: run for run in history.logbook.runs(iteration["id"])}
        known |= runs
        marks = marks_of(runs.values())
        run = runs.get(paired(later, marks, by_id=is_unbroken).get(name, "") if later else name)
        is_unbroken = run is not None
        if run:
            name, later = run["case"], marks
        if run and run["status"] in ("passed", "failed"):
            found.append((iteration, run))
            since_the_first = len(unjudged)
            if run["status"] == "passed":
                break
        else:
            unjudged.append(iteration["number"])
    if case not in known:
        hint = did_you_mean(case, known, f"it has {some(list(known))}")
        raise Refusal(Code.NOT_FOUND, f"{history.suite} has no results for a case `{case}`", hint)
    if not found:
        hint = f"`syncd failures {history.suite}` shows any errors, and `syncd eval {history.suite}` tries again"
        raise Refusal(
            Code.NO_RESULTS, f"{history.suite}/{case} has neither passed nor failed", hint
        )
    return found, unjudged[:since_the_first]


def _snapshot(checkout: Checkout, history: History, iteration: Iteration) -> Snapshot | None:
    """None for an imported iteration, which does not say what it ran with."""
    snapshot = json.loads(
        checkout.records().blob(history.logbook.snapshot_name(iteration["id"])) or b"{}"
    )
    return snapshot if snapshot.get("definitions") else None


def _changes(old: Snapshot, former: str, new: Snapshot, case: str) -> Iterator[BlamedChange]:
    """Other cases are left out, since they cannot be the cause."""
    before, after = (
        next(one for one in snapshot["cases"] if one["id"] == name)
        for snapshot, name in ((old, former), (new, case))
    )
    for key in _OF_A_CASE:
        if before.get(key) != after.get(key):
            yield BlamedChange(
                kind="case", name=case, text=f"its {key} changed", diff=_diff(before, after, key)
            )
    for key in sorted({*old["definitions"], *new["definitions"]}):
        kind, _, name = key.partition(":")
        was, now = old["definitions"].get(key), new["definitions"].get(key)
        for difference in describe_change(kind, name, was, now) if was != now else ():
            yield BlamedChange(kind=kind, name=name, text=difference.text, diff=difference.diff)
    for file in sorted({*old["files"], *new["files"]}):
        was, now = old["files"].get(file), new["files"].get(file)
        if was != now:
            text = (
                "its content changed"
                if was and now
                else "it is now read"
                if now
                else "it is no longer read"
            )
            yield BlamedChange(kind="file", name=file, text=text, diff=None)


def _diff(before: Snapshot, after: Snapshot, key: str) -> str:
    def lines(value: Any) -> list[str]:
        items = value if isinstance(value, list) else [] if value is None else [value]
        texts = (
            one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in items
        )
        return [line for text in texts for line in text.splitlines()]

    return "\n".join(
        [*difflib.unified_diff(lines(before.get(key)), lines(after.get(key)), lineterm="")][2:]
    )
