"""Scores a gate: from the result of each criterion to one verdict."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from syncd.base.replies.chains import CriterionResult
from syncd.base.wording import some
from syncd.core.definitions.chains.model import Gate


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "waiting"]
    score: float
    summary: str
    rework_instructions: str | None = None


def decide_verdict(results: Sequence[CriterionResult], threshold: float) -> Verdict:
    """Weigh the results against `threshold`.

    The gate fails as soon as no undecided criterion could save it, and otherwise waits while any
    is undecided.
    """
    passed = [result for result in results if result["passed"]]
    failed = [result for result in results if result["passed"] is False]
    undecided = [result for result in results if result["passed"] is None]
    total = _sum_weights(results)
    score = float(_sum_weights(passed) / total)
    best_possible = _sum_weights(passed + undecided) / total
    scored = f"the score is {score:.3g}, and {threshold:g} is needed"

    fatal = [result for result in failed if result["required"]]
    if fatal:
        summary = f"Failed: {_list_ids(fatal)} must pass, and did not."
        return Verdict("failed", score, summary, describe_rework(failed))
    if best_possible < _exact(threshold):
        return Verdict("failed", score, f"Failed: {scored}.", describe_rework(failed))
    if undecided:
        return Verdict("waiting", score, f"Waiting for a person to decide {_list_ids(undecided)}.")
    if failed:
        return Verdict("passed", score, f"Passed: {scored}, although {_list_ids(failed)} failed.")
    return Verdict("passed", score, f"Passed: {scored}.")


def describe_rework(failed: Sequence[CriterionResult]) -> str:
    """Tell an agent what to mend."""
    items = [
        f"- {result['criterion_id']}: {result['criterion_text'].strip()}\n"
        f"  {result['feedback'].strip()}"
        for result in failed
    ]
    return "Make each of these true, then hand the work in again:\n" + "\n".join(items)


def explain_lapse(
    gate: Gate, best_score: float | None, deliverables: Collection[str] | None
) -> str | None:
    """Say why an earlier verdict on the same criteria does not hold for `gate`, if it does not.

    `best_score` and `deliverables` are those of that verdict, where they are known.
    """
    if best_score is not None and best_score < gate.threshold:
        return f"its score is at most {best_score:.3g}, and {gate.threshold:g} is now needed"
    if deliverables is not None and set(deliverables) != set(gate.deliverables):
        return "its deliverables changed"
    return None


def find_best_score(results: Sequence[CriterionResult]) -> float:
    """Return the score that the work gets if each undecided criterion passes."""
    failed = [result["weight"] for result in results if result["passed"] is False]
    others = [result["weight"] for result in results if result["passed"] is not False]
    return weigh_share(others, failed)


def weigh_share(weights: Iterable[float], others: Iterable[float]) -> float:
    """Return the share that `weights` have of themselves and `others` together."""
    part = sum(map(_exact, weights), Fraction())
    total = part + sum(map(_exact, others))
    return float(part / total) if total else 0


def _sum_weights(results: Sequence[CriterionResult]) -> Fraction:
    return sum((_exact(result["weight"]) for result in results), Fraction())


def _exact(number: float) -> Fraction:
    """The number as written. In floats, weights of 0.1 and 0.7 fall short of a threshold of 0.8."""
    return Fraction(str(number))


def _list_ids(results: Sequence[CriterionResult]) -> str:
    return some([result["criterion_id"] for result in results])
