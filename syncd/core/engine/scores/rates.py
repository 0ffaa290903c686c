"""From verdicts to the figures of an attempt, a run and an iteration. An error is never counted as a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = dict[str, Any]


def score_attempt(attempt: Mapping[str, Any], labels: Mapping[str, Row]) -> Row:
    """`labels` are people's verdicts on this output, by assertion."""
    results = [_labelled(result, labels.get(result["assertion"])) for result in attempt["results"]]
    total = len(results) or attempt.get("total", 0)
    passed = (
        sum(one["passed"] is True for one in results)
        if results
        else min(attempt.get("passed", 0), total)
    )
    error = attempt["error"] or next(
        (f"{one['text']}: {one['evidence']}" for one in results if one["passed"] is None), None
    )
    judged = [result.get("tokens") for result in attempt["results"] if "judge" in result]
    scored = {
        "results": results,
        "passed": passed,
        "total": total,
        "error": error,
        "judge_tokens": _sum(judged),
    }
    return scored | {"status": "error" if error else _status(passed, total)}


def score_run(attempts: Sequence[Row | None], baseline: Sequence[Row | None]) -> Row:
    """None stands for an attempt that has not been made."""
    made = [one for one in attempts if one]
    error = next((one["error"] for one in made if one["error"]), None)
    error = error or next(
        (f"the baseline: {one['error']}" for one in baseline if one and one["error"]), None
    )
    passed, total = _counts(attempts)
    if error or not all([*attempts, *baseline]):
        status = "error" if error else "incomplete" if made or any(baseline) else "pending"
    else:
        status = _status(passed, total)
    results = _merged(made)
    shown = next((one for one in made if one["status"] != "passed"), made[0] if made else {})
    return {
        "status": status,
        "error": error,
        "passed": passed == total if total else None,
        "pass_rate": passed / total if total else None,
        "baseline_pass_rate": _rate(*_counts(baseline)),
        "assertions_passed": passed,
        "assertions_total": total,
        "results": results,
        "verdicts": [result["passed"] for result in results],
        "duration_ms": _sum(one["duration_ms"] for one in made),
        "tokens": _sum(one["tokens"] for one in made),
        "transcript": shown.get("transcript"),
    }


def score_iteration(runs: Sequence[Row]) -> Row:
    return {
        "cases": len(runs),
        "finished": sum(run["status"] in ("passed", "failed", "ungraded") for run in runs),
        "errors": sum(run["status"] == "error" for run in runs),
        "cases_passed": sum(run["passed"] is True for run in runs),
        "assertions_passed": sum(run["assertions_passed"] for run in runs),
        "assertions_total": sum(run["assertions_total"] for run in runs),
        "pass_rate": mean(run["pass_rate"] for run in runs),
        "case_pass_rate": mean(run["passed"] for run in runs),
        "baseline_pass_rate": mean(run["baseline_pass_rate"] for run in runs),
        "avg_tokens": mean(run["tokens"] for run in runs),
    }


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _labelled(result: Mapping[str, Any], label: Row | None) -> Row:
    passed = {"pass": True, "fail": False, "error": None}[result["status"]]
    shown = {"text": result["text"], "passed": passed, "evidence": result["evidence"]}
    shown |= {key: result[key] for key in ("quote", "judge") if key in result}
    if label and passed is not None and bool(label["passed"]) != passed:
        return shown | {
            "passed": not passed,
            "overruled": {
                "author": label["author"],
                "time": label["time"],
                "reason": label["comment"],
            },
        }
    return shown


def _status(passed: int, total: int) -> str:
    return "ungraded" if not total else "passed" if passed == total else "failed"


def _counts(attempts: Sequence[Row | None]) -> tuple[int, int]:
    """Nothing is counted until every attempt is graded, since those that end in errors may be the hard ones."""
    graded = [one for one in attempts if one and not one["error"]]
    if len(graded) < len(attempts):
        return 0, 0
    return sum(one["passed"] for one in graded), sum(one["total"] for one in graded)


def _rate(passed: int, total: int) -> float | None:
    return passed / total if total else None


def _merged(attempts: Sequence[Row]) -> list[Row]:
    """One result for each assertion over all repeats, with the evidence of the worst."""
    merged = []
    for results in zip(*(one["results"] for one in attempts if one["results"]), strict=False):
        worst = min(
            results, key=lambda result: -1 if result["passed"] is None else result["passed"]
        )
        merged.append(
            worst
            | {
                "pass_rate": None
                if worst["passed"] is None
                else mean(one["passed"] for one in results)
            }
        )
    return merged


def _sum(values: Iterable[int | None]) -> int | None:
    """Unknown if any part is."""
    parts = list(values)
    return sum(part or 0 for part in parts) if parts and None not in parts else None
