"""From verdicts to the figures of an attempt, a run and an iteration.

An error is never counted as a verdict.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.core.engine.scores.usage import apply_price, sum_if_known

Row = dict[str, Any]

FINISHED = ("passed", "failed", "ungraded")  # The statuses of a run that ended with no error.
_PASSED_BY_STATUS = {"pass": True, "fail": False, "error": None}


class _Tally(NamedTuple):
    """How many assertions passed, of how many."""

    passed: int
    total: int

    @property
    def rate(self) -> float | None:
        return self.passed / self.total if self.total else None

    @property
    def status(self) -> str:
        if not self.total:
            return "ungraded"
        return "passed" if self.passed == self.total else "failed"


def score_attempt(attempt: Mapping[str, Any], labels: Mapping[str, Row]) -> Row:
    """Score one output. `labels` are people's verdicts on it, by assertion."""
    results = [
        _apply_label(result, labels.get(result["assertion"])) for result in attempt["results"]
    ]
    if results:
        tally = _Tally(sum(result["passed"] is True for result in results), len(results))
    else:
        # An import may have totals alone.
        total = attempt.get("total", 0)
        tally = _Tally(min(attempt.get("passed", 0), total), total)
    error = attempt["error"] or _find_grading_error(results)
    judged = [result for result in attempt["results"] if "judge" in result]
    return {
        "results": results,
        "passed": tally.passed,
        "total": tally.total,
        "error": error,
        "is_judged": bool(judged),
        "judge_tokens": _sum_column(judged, "tokens"),
        "judge_input_tokens": _sum_column(judged, "input_tokens"),
        "judge_output_tokens": _sum_column(judged, "output_tokens"),
        "judge_cost": _sum_column(judged, "cost"),
        "status": "error" if error else tally.status,
    }


def fill_in_costs(attempt: Row, prices: Mapping[str, Mapping[str, float]]) -> None:
    """Give an attempt that was recorded with no cost one by its iteration's prices."""
    if attempt["cost"] is None and attempt["output"]:
        tokens = (attempt["input_tokens"], attempt["output_tokens"])
        attempt["cost"] = apply_price(prices.get("subject"), *tokens)
    if attempt["judge_cost"] is None and attempt["is_judged"]:
        tokens = (attempt["judge_input_tokens"], attempt["judge_output_tokens"])
        attempt["judge_cost"] = apply_price(prices.get("judge"), *tokens)


def score_run(attempts: Sequence[Row | None], baseline: Sequence[Row | None]) -> Row:
    """Score a case over all its repeats. None stands for an attempt that has not been made."""
    finished = [attempt for attempt in attempts if attempt]
    error = _find_run_error(finished, baseline)
    tally = _tally_attempts(attempts)
    if error:
        status = "error"
    elif all(attempts) and all(baseline):
        status = tally.status
    elif finished or any(baseline):
        status = "incomplete"
    else:
        status = "pending"
    results = _merge_repeats(finished)
    return {
        "status": status,
        "error": error,
        "passed": tally.passed == tally.total if tally.total else None,
        "pass_rate": tally.rate,
        "repeats": len(attempts),
        "baseline_pass_rate": _tally_attempts(baseline).rate,
        "assertions_passed": tally.passed,
        "assertions_total": tally.total,
        "results": results,
        "verdicts": [result["passed"] for result in results],
        "transcript": _choose_transcript(finished),
        **_sum_usage(finished),
    }


def score_iteration(runs: Sequence[Row]) -> Row:
    finished = [run for run in runs if run["status"] in FINISHED]
    return {
        "cases": len(runs),
        "finished": len(finished),
        "errors": sum(run["status"] == "error" for run in runs),
        "assertions_total": sum(run["assertions_total"] for run in runs),
        "avg_tokens": mean(run["tokens"] for run in runs),
        **total_verdicts(runs),
        **_sum_usage(finished),
    }


def total_verdicts(runs: Sequence[Row]) -> Row:
    """Return those figures of an iteration that a label can change."""
    return {
        "cases_passed": sum(bool(run["passed"]) for run in runs),
        "assertions_passed": sum(run["assertions_passed"] for run in runs),
        "pass_rate": mean(run["pass_rate"] for run in runs),
        "case_pass_rate": mean(run["passed"] for run in runs),
        "baseline_pass_rate": mean(run["baseline_pass_rate"] for run in runs),
    }


def count_cases_to_run(iteration: Iteration) -> int:
    """Count the cases with neither a result nor an error. With none, it can be compared."""
    return iteration["cases"] - iteration["finished"] - iteration["errors"]


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _apply_label(result: Mapping[str, Any], label: Row | None) -> Row:
    """Return an assertion's result as replies show it, overruled where a person disagrees."""
    passed = _PASSED_BY_STATUS[result["status"]]
    shown = {
        "text": result["text"],
        "passed": passed,
        "evidence": result["evidence"],
        "assertion": result["assertion"],
    }
    for key in ("quote", "judge"):
        if key in result:
            shown[key] = result[key]
    if label and passed is not None and bool(label["passed"]) != passed:
        shown["passed"] = not passed
        shown["overruled"] = {
            "author": label["author"],
            "time": label["time"],
            "reason": label["comment"],
        }
    return shown


def _find_grading_error(results: Sequence[Row]) -> str | None:
    for result in results:
        if result["passed"] is None:
            return f"{result['text']}: {result['evidence']}"
    return None


def _find_run_error(attempts: Sequence[Row], baseline: Sequence[Row | None]) -> str | None:
    for attempt in attempts:
        if attempt["error"]:
            return str(attempt["error"])
    for attempt in filter(None, baseline):
        if attempt["error"]:
            return f"the baseline: {attempt['error']}"
    return None


def _tally_attempts(attempts: Sequence[Row | None]) -> _Tally:
    """Count nothing until all attempts are graded: those with errors may be the hard ones."""
    passed = 0
    total = 0
    for attempt in attempts:
        if not attempt or attempt["error"]:
            return _Tally(0, 0)
        passed += attempt["passed"]
        total += attempt["total"]
    return _Tally(passed, total)


def _choose_transcript(attempts: Sequence[Row]) -> str | None:
    """The transcript of the first attempt that did not pass, or else of the first."""
    candidates = [attempt for attempt in attempts if attempt["status"] != "passed"] or attempts
    return candidates[0].get("transcript") if candidates else None


def _merge_repeats(attempts: Sequence[Row]) -> list[Row]:
    """Return one result for each assertion over all repeats, with the evidence of the worst."""
    graded = [attempt["results"] for attempt in attempts if attempt["results"]]
    merged = []
    for repeats in zip(*graded, strict=False):
        worst = min(repeats, key=_rank_result)
        pass_rate = None
        if worst["passed"] is not None:
            pass_rate = mean(result["passed"] for result in repeats)
        merged.append(worst | {"pass_rate": pass_rate})
    return merged


def _rank_result(result: Row) -> int:
    """An error ranks below a failure, and a failure below a pass."""
    return -1 if result["passed"] is None else int(result["passed"])


def _sum_usage(rows: Sequence[Row]) -> Row:
    """Sum what attempts or runs took. One that no judge saw leaves the judge's sums known."""
    judged = [row for row in rows if row.get("is_judged")]
    return {
        "duration_ms": _sum_column(rows, "duration_ms"),
        "tokens": _sum_column(rows, "tokens"),
        "cost": _sum_column(rows, "cost"),
        "is_judged": bool(judged),
        "judge_tokens": _sum_column(judged, "judge_tokens"),
        "judge_cost": _sum_column(judged, "judge_cost"),
    }


def _sum_column(rows: Sequence[Row], column: str) -> float | None:
    amounts: list[float | None] = [row.get(column) for row in rows]
    return sum_if_known(amounts)
