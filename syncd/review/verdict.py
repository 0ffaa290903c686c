"""Decides a review's verdict, and which of the conditions to fail on hold."""

from collections.abc import Callable, Sequence
from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.evals import CaseChange, Comparison, RepeatedCase, Run
from syncd.base.replies.reviews import Override, Recheck, Review, SuiteReview
from syncd.base.wording import did_you_mean
from syncd.core.engine.scores.compare import has_regression


def _is_worse(review: Review) -> bool:
    if review["unwalked"] or list_broken_rechecks(review):
        return True
    if any(suite["breaches"] for suite in review["results"]):
        return True
    return any(comparison["verdict"] == "worse" for comparison in review["suites"].values())


def _has_regression(review: Review) -> bool:
    return any(map(has_regression, review["suites"].values()))


_CONDITIONS: dict[str, Callable[[Review], bool]] = {
    "worse": _is_worse,
    "regressed": _has_regression,
    "stale": lambda review: bool(review["stale"]),
    "untested": lambda review: bool(review["untested"]),
    "waived": lambda review: bool(review["waived"]),
    "weakened": lambda review: bool(review["weakened"]),
}


def parse_conditions(fail_on: Sequence[str]) -> list[str]:
    """Return the conditions that `fail_on` names. An item may name several, with commas between."""
    items = [fail_on] if isinstance(fail_on, str) else fail_on
    words = [word.strip() for item in items for word in item.split(",")]
    for word in words:
        if word != "none" and word not in _CONDITIONS:
            hint = did_you_mean(word, _CONDITIONS, f"give {', '.join(_CONDITIONS)} or none")
            raise UsageError(Code.USAGE, f"a review cannot fail on `{word}`", hint)
    return [condition for condition in _CONDITIONS if condition in words]


def settle_verdict(review: Review, conditions: Sequence[str]) -> None:
    """Fill in which of these conditions a review fails on, and its verdict."""
    review["failed"] = [name for name in conditions if _CONDITIONS[name](review)]
    review["verdict"] = _decide_verdict(review)


def _decide_verdict(review: Review) -> Literal["worse", "attention", "better", "clear"]:
    if _is_worse(review):
        return "worse"
    if _needs_attention(review):
        return "attention"
    if any(comparison["verdict"] == "better" for comparison in review["suites"].values()):
        return "better"
    return "clear"


def list_broken_rechecks(review: Review) -> list[Recheck]:
    """Return those that were run and did not pass. One with an error has shown nothing."""
    return [recheck for recheck in review["rechecks"] if recheck["status"] in ("failed", "error")]


def list_affected_suites(review: Review) -> list[SuiteReview]:
    return [suite for suite in review["results"] if suite["affected"]]


def list_fallen_cases(comparison: Comparison) -> list[CaseChange]:
    fallen = {*comparison["regressed"], *comparison["proven_worse"]}
    changes = [change for change in comparison["changes"] if change["case"] in fallen]
    return changes + comparison["slipped"]


def list_costlier_suites(review: Review) -> list[Comparison]:
    """Return the comparisons in which the tokens or the cost of a case rose by much."""
    return [
        comparison
        for comparison in review["suites"].values()
        if any(change["large_rise"] for change in comparison["usage"])
    ]


def list_notable_overrides(review: Review) -> list[Override]:
    """Return the overrides that need attention. To stop a walk or set its state is routine."""
    overrides = list_unplanned(review)
    return [override for override in overrides if override["kind"] not in ("stop", "state")]


def list_approvals(review: Review) -> list[Override]:
    """Return the sign-offs that a path planned. The JSON has them among the overrides."""
    return [override for override in review["overrides"] if override["kind"] == "approval"]


def list_unplanned(review: Review) -> list[Override]:
    return [override for override in review["overrides"] if override["kind"] != "approval"]


def list_uncompared_failures(review: Review, suite: SuiteReview) -> list[Run]:
    """Return the failing runs that are in no statistic, as their cases are new or reworded."""
    comparison = review["suites"].get(suite["suite"])
    if comparison is None:
        return suite["failing"]
    uncompared = {*comparison["added"], *comparison["redefined"]}
    uncompared -= {change["case"] for change in comparison["slipped"]}
    repeated = {case["case"]: case for case in comparison["repeated"]}
    return [
        run
        for run in suite["failing"]
        if run["case"] in uncompared and not _is_settled(run, repeated.get(run["case"]))
    ]


def _is_settled(run: Run, repeated: RepeatedCase | None) -> bool:
    """Return whether fresh repeats have compared every assertion that a run fails."""
    if repeated is None:
        return False
    compared = {assertion["text"] for assertion in repeated["assertions"]}
    return all(
        result["passed"] or result["text"] in compared for result in run["assertion_results"]
    )


def _needs_attention(review: Review) -> bool:
    if review["failed"] or review["weakened"] or review["diagnostics"] or review["missing"]:
        return True
    for suite in list_affected_suites(review):
        if suite["stale"] or suite["unverified"] or list_uncompared_failures(review, suite):
            return True
    if _has_doubtful_work(review) or list_costlier_suites(review):
        return True
    # A suite's results would be taken as evidence for this. Having no suite misleads nobody.
    if any(change["is_guidance"] for change in review["untested"]):
        return True
    return _has_regression(review)


def _has_doubtful_work(review: Review) -> bool:
    """Return whether something went round a path or a gate, or did not get through one."""
    if review["waived"] or review["stray_pins"] or list_notable_overrides(review):
        return True
    return not all(gate["passed"] for gate in review["gates"])
