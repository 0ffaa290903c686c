"""Finds the iteration at which a case began to fail.

It reads records alone, so the commits may be gone.
"""

import difflib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.evals import Comparison, Iteration, Run
from syncd.base.replies.reports import Blame, BlamedChange
from syncd.base.wording import did_you_mean, some
from syncd.core.diff.changes import describe_change
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.match_cases import Fingerprint, fingerprint_runs, match_cases
from syncd.evals.histories import split_history
from syncd.evals.logbook.lookup import History
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import SuiteSnapshot

_CASE_KEYS = (
    "prompt",
    "turns",
    "expected_output",
    "assertions",
    "state",
    "reports",
    "approvals",
    "files",
)


class _Result(NamedTuple):
    """The case's run in one iteration."""

    iteration: Iteration
    run: Run


class _Streak(NamedTuple):
    """A case's results, from the present back to its last pass."""

    failures: list[_Result]  # The latest first.
    last_pass: _Result | None
    passed_over: list[int]  # The numbers of the iterations on the way that have no verdict.


def blame(checkout: Checkout, case: str) -> Blame:
    """Find the iteration at which SUITE/CASE began to fail, and the changes that came with it."""
    suite, _, case_id = case.partition("/")
    if not (suite and case_id):
        raise UsageError(Code.USAGE, f"`{case}` does not name a case", "write SUITE/CASE")
    history = History(checkout, suite)
    _warn_if_outdated(checkout, history)
    present = history.present.iteration
    origin = history.find_origin(present)
    lineage = history.logbook.lineage(present, origin.replaced if origin.has_come_back else None)
    failures, last_pass, passed_over = _trace_streak(history, lineage, case_id)

    latest = failures[0] if failures else last_pass
    assert latest is not None
    reply = Blame(
        suite=history.suite,
        case=case_id,
        status="passing",
        latest=latest.iteration,
        last_passed=last_pass.iteration if last_pass else None,
        first_failed=None,
        run=latest.run,
        passed_over=sorted(passed_over),
        passes_elsewhere=[],
        brought_back_by=None,
        flipped=[],
        changes=None,
    )
    if not failures:
        return reply

    first_failure = failures[-1]
    reply["first_failed"] = first_failure.iteration
    reply["run"] = first_failure.run
    if origin.has_come_back and first_failure.iteration == present:
        reply["brought_back_by"] = origin.version
    if last_pass is None:
        reply["status"] = "never_passed"
        reply["passes_elsewhere"] = history.logbook.find_passing_numbers(history.suite, latest.run)
    else:
        comparison = _compare_results(last_pass, first_failure)
        reply["status"] = "redefined" if comparison["redefined"] else "regressed"
        reply["flipped"] = [flip for change in comparison["changes"] for flip in change["flipped"]]
        reply["changes"] = _list_changes(checkout, history.logbook, last_pass, first_failure)
    return reply


def _warn_if_outdated(checkout: Checkout, history: History) -> None:
    iteration, is_current = history.present
    if is_current or iteration["imported"]:
        return
    update = Call("eval", history.suite)
    checkout.warn(Hint("these results are not of the work tree's files; ", update, " updates them"))


def _trace_streak(history: History, lineage: Iterable[Iteration], case: str) -> _Streak:
    """Follow a case back to its last pass. Raises Refusal unless it has a verdict somewhere."""
    failures = []
    last_pass = None
    passed_over: list[int] = []
    # Iterations with no verdict count as passed over only once an older verdict is found.
    gap: list[int] = []
    known_cases: dict[str, Run] = {}
    for iteration, runs, run in _follow_case(history.logbook, lineage, case):
        known_cases |= runs
        if run is None or run["status"] not in ("passed", "failed"):
            gap.append(iteration["number"])
            continue
        passed_over += gap
        gap = []
        if run["status"] == "passed":
            last_pass = _Result(iteration, run)
            break
        failures.append(_Result(iteration, run))

    suite = history.suite
    if case not in known_cases:
        suggestion = did_you_mean(case, known_cases, f"it has {some(list(known_cases))}")
        raise Refusal(Code.NOT_FOUND, f"{suite} has no results for a case `{case}`", suggestion)
    if not failures and last_pass is None:
        hint = Hint(
            Call("failures", suite), " shows any errors, and ", Call("eval", suite), " tries again"
        )
        raise Refusal(Code.NO_RESULTS, f"{suite}/{case} has neither passed nor failed", hint)
    return _Streak(failures, last_pass, passed_over)


def _follow_case(
    logbook: Logbook, lineage: Iterable[Iteration], case: str
) -> Iterator[tuple[Iteration, dict[str, Run], Run | None]]:
    """Yield each iteration with all its runs, and the case's run under the id that it had then."""
    later_marks: dict[str, Fingerprint] = {}  # Of the last iteration that had the case.
    is_unbroken = True
    for iteration in lineage:
        runs = {run["case"]: run for run in logbook.runs(iteration["id"])}
        marks = fingerprint_runs(runs.values())
        former_id = case
        if later_marks:
            former_id = match_cases(later_marks, marks, by_id=is_unbroken).get(case, "")
        run = runs.get(former_id)
        yield iteration, runs, run
        is_unbroken = run is not None
        if run:
            case = former_id
            later_marks = marks


def _compare_results(old: _Result, new: _Result) -> Comparison:
    old_run: Run = {**old.run, "case": new.run["case"]}  # The case may have been renamed.
    return compare_runs(old.iteration, [old_run], new.iteration, [new.run])


def list_setup_changes(
    checkout: Checkout, logbook: Logbook, old: Iteration, new: Iteration
) -> list[BlamedChange] | None:
    """List the definitions and files that differ between two iterations, without their cases."""
    before = _load_snapshot(checkout, logbook, old)
    after = _load_snapshot(checkout, logbook, new)
    return _diff_setups(before, after)


def _list_changes(
    checkout: Checkout, logbook: Logbook, old: _Result, new: _Result
) -> list[BlamedChange] | None:
    """List what changed between two results. Other cases cannot be the cause, and are left out."""
    before = _load_snapshot(checkout, logbook, old.iteration)
    after = _load_snapshot(checkout, logbook, new.iteration)
    setup_changes = _diff_setups(before, after)
    if setup_changes is None:
        return None
    old_case = _find_case(before, old.run["case"])
    new_case = _find_case(after, new.run["case"])
    return [*_diff_case(old_case, new_case), *setup_changes]


def _diff_setups(before: SuiteSnapshot, after: SuiteSnapshot) -> list[BlamedChange] | None:
    if not before.get("definitions") or not after.get("definitions"):
        return None  # An imported iteration does not say what it ran with.
    return [
        *_diff_definitions(_key_definitions(before), _key_definitions(after)),
        *_diff_files(before["files"], after["files"]),
    ]


def _key_definitions(snapshot: SuiteSnapshot) -> dict[str, Any]:
    """Return its definitions, with the suite under one name whichever subject it ran with."""
    definitions = dict(snapshot["definitions"])
    history = f"suite:{snapshot['name']}"
    if history in definitions:
        definitions[split_history(history)[0]] = definitions.pop(history)
    return definitions


def _load_snapshot(checkout: Checkout, logbook: Logbook, iteration: Iteration) -> SuiteSnapshot:
    content = checkout.records().blob(logbook.snapshot_name(iteration["id"]))
    return dict(json.loads(content or b"{}"))


def _find_case(snapshot: SuiteSnapshot, case_id: str) -> dict[str, Any]:
    cases: list[dict[str, Any]] = snapshot["cases"]
    return next(case for case in cases if case["id"] == case_id)


def _diff_case(before: dict[str, Any], after: dict[str, Any]) -> Iterator[BlamedChange]:
    for key in _CASE_KEYS:
        if before.get(key) != after.get(key):
            diff = _diff_values(before.get(key), after.get(key))
            yield BlamedChange(kind="case", name=after["id"], text=f"its {key} changed", diff=diff)


def _diff_definitions(before: dict[str, Any], after: dict[str, Any]) -> Iterator[BlamedChange]:
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) == after.get(key):
            continue
        kind, _, name = key.partition(":")
        for difference in describe_change(kind, name, before.get(key), after.get(key)):
            yield BlamedChange(kind=kind, name=name, text=difference.text, diff=difference.diff)


def _diff_files(before: dict[str, str], after: dict[str, str]) -> Iterator[BlamedChange]:
    for file in sorted(before.keys() | after.keys()):
        if before.get(file) == after.get(file):
            continue
        if not after.get(file):
            text = "it is no longer read"
        elif not before.get(file):
            text = "it is now read"
        else:
            text = "its content changed"
        yield BlamedChange(kind="file", name=file, text=text, diff=None)


def _diff_values(before: Any, after: Any) -> str:
    diff = list(difflib.unified_diff(_split_lines(before), _split_lines(after), lineterm=""))
    return "\n".join(diff[2:])  # The first two lines would name files.


def _split_lines(value: Any) -> list[str]:
    """Return a value as lines of text. Each item of a list starts a line."""
    if value is None:
        return []
    lines = []
    for item in value if isinstance(value, list) else [value]:
        text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
        lines += text.splitlines()
    return lines
