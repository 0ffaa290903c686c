"""Holds results to a suite's `min_pass_rate` and to what it marks `critical`.

No statistics soften these. An error meets no limit, and a case that has yet to run breaks none.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean

from syncd.base.replies.evals import Breach, Comparison, Run
from syncd.base.wording import counted, percent
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import hash_assertion, is_critical, list_assertions
from syncd.core.engine.scores.statistics import EPSILON


def find_breaches(suite: Document, runs: Sequence[Run]) -> list[Breach]:
    breaches = list(_check_pass_rate(suite.get("min_pass_rate", 0), runs))
    cases = {case["id"]: case for case in suite["cases"]}
    for run in runs:
        if run["status"] != "passed" and run["case"] in cases:
            breaches += _check_critical(cases[run["case"]], run)
    return breaches


def apply_breaches(comparison: Comparison | None, breaches: Sequence[Breach]) -> None:
    """Make a comparison's verdict `worse` if its later side breaks a limit."""
    if comparison and breaches:
        comparison["verdict"] = "worse"


def _check_pass_rate(minimum: float, runs: Sequence[Run]) -> Iterator[Breach]:
    rates = [_find_best_rate(run) for run in runs if run["status"] != "ungraded"]
    rate = fmean(rates) if rates else 0
    if rate >= minimum - EPSILON:
        return
    is_known = all(run["status"] not in ("pending", "incomplete") for run in runs)
    shown = percent(rate)
    if shown == percent(minimum):
        shown = f"{rate:.2%}"
    if not is_known:
        shown = f"at most {shown}"
    message = f"the pass rate is {shown}, and min_pass_rate is {minimum * 100:g}%"
    errors = sum(run["status"] == "error" for run in runs)
    if errors:
        message += f"; {counted(errors, 'case')} ended in an error"
    yield Breach(limit="min_pass_rate", case=None, message=message)


def _find_best_rate(run: Run) -> float:
    if run["pass_rate"] is not None:
        return run["pass_rate"]
    return 0 if run["status"] == "error" else 1


def _check_critical(case: Document, run: Run) -> Iterator[Breach]:
    critical = {
        hash_assertion(assertion)
        for assertion in list_assertions(case)
        if case.get("critical") or is_critical(assertion)
    }
    if not critical and not case.get("critical"):
        return
    name = run["case"]
    subject = f"a critical assertion of {name}"
    if case.get("critical"):
        subject = f"the critical case {name}"
    failed = [
        result["text"]
        for result in run["assertion_results"]
        if result["assertion"] in critical and result["passed"] is False
    ]
    if failed:
        yield Breach(limit="critical", case=name, message=f"{subject} fails: {'; '.join(failed)}")
    elif run["status"] == "error":
        message = f"{subject} is not shown to pass, after an error: {run['error']}"
        yield Breach(limit="critical", case=name, message=message)
