"""From each criterion's result to a gate's verdict."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from syncd.base.replies.chains import CriterionResult
from syncd.base.wording import some


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "waiting"]
    score: float
    summary: str
    rework_instructions: str | None


def decide(results: Sequence[CriterionResult], threshold: float) -> Verdict:
    """It fails as soon as no undecided criterion could save it, and waits while one is undecided."""

    def share(*verdicts: bool | None) -> Fraction:
        # Exact, as written: in floats, weights of 0.1 and 0.7 fall short of a threshold of 0.8.
        weights = [(one["passed"], Fraction(str(one["weight"]))) for one in results]
        return sum((weight for passed, weight in weights if passed in verdicts), Fraction()) / sum(
            weight for _, weight in weights
        )

    score = float(share(True))
    failed = [one for one in results if one["passed"] is False]
    fatal = [one["criterion_id"] for one in failed if one["required"]]
    scored = f"the score is {score:.3g}, and {threshold:g} is needed"
    if fatal or share(True, None) < Fraction(str(threshold)):
        why = f"{some(fatal)} must pass, and did not" if fatal else scored
        return Verdict("failed", score, f"Failed: {why}.", rework_for(failed))
    if undecided := [one["criterion_id"] for one in results if one["passed"] is None]:
        return Verdict("waiting", score, f"Waiting for a person to decide {some(undecided)}.", None)
    despite = f", although {some([one['criterion_id'] for one in failed])} failed" if failed else ""
    return Verdict("passed", score, f"Passed: {scored}{despite}.", None)


def rework_for(failed: Sequence[CriterionResult]) -> str:
    lines = (
        f"- {one['criterion_id']}: {one['criterion_text'].strip()}\n  {one['feedback'].strip()}"
        for one in failed
    )
    return "Make each of these true, then hand the work in again:\n" + "\n".join(lines)
