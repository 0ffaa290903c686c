"""Score a gate: turn the results of its criteria into a verdict.

The arithmetic of weights and thresholds is `decide_verdict`, in `core/engine/gate_verdict.py`.
"""

from collections.abc import Sequence

from syncd.base.replies.chains import CriterionResult
from syncd.core.engine.gate_verdict import Verdict, decide_verdict, describe_rework
from syncd.gates.criteria import CriteriaRun


def score_gate(run: CriteriaRun, threshold: float) -> Verdict:
    """Return the verdict, or raise the error of a criterion that could have changed it.

    An error is neither a pass nor a failure, so nothing is recorded and no retry is used.
    """
    verdict = decide_verdict(run.results, threshold)
    if run.error and verdict.status != "failed":
        raise run.error
    return verdict


def score_decision(
    results: Sequence[CriterionResult], threshold: float, *, is_accepted: bool
) -> Verdict:
    """Return the verdict once a person has decided. A rejection fails, whatever the score."""
    verdict = decide_verdict(results, threshold)
    if is_accepted:
        return verdict
    failed = [result for result in results if not result["passed"]]
    return Verdict(
        "failed", verdict.score, "Failed: a person rejected it.", describe_rework(failed)
    )
