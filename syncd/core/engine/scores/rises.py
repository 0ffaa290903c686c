"""Compares the tokens, cost and time of two iterations, and finds the rises that are no noise."""

import math
from collections.abc import Sequence
from statistics import fmean

from syncd.base.replies.evals import Measure, Run, UsageChange
from syncd.core.engine.scores.pairs import is_redefined
from syncd.core.engine.scores.rates import FINISHED
from syncd.core.engine.scores.statistics import estimate_mean

_LARGE_RATIO = 2  # With a rise across the cases that is beyond chance.
_HUGE_RATIO = 5  # However few the cases are.
# A smaller rise in one attempt is never flagged. Nor is time, which depends on the machine.
_LEAST_RISES: dict[Measure, float] = {
    "tokens": 100,
    "cost": 0.0001,
    "judge_tokens": 100,
    "judge_cost": 0.0001,
    "duration_ms": math.inf,
}


def compare_usage(shared: Sequence[tuple[Run, Run]]) -> list[UsageChange]:
    """Compare each measure over the cases that have it on both sides."""
    # With another assertion, the judge has more to do, and that is no fault of the subject.
    judged_alike = [(old, new) for old, new in shared if not is_redefined(old, new)]
    changes = []
    for measure in _LEAST_RISES:
        amounts = []
        for old, new in judged_alike if measure.startswith("judge") else shared:
            before = _measure_attempt(old, measure)
            after = _measure_attempt(new, measure)
            if before is not None and after is not None:
                amounts.append((before, after))
        if amounts:
            changes.append(_describe_change(measure, amounts))
    return changes


def _measure_attempt(run: Run, measure: Measure) -> float | None:
    """Return what one attempt took on average, so that more repeats are no rise."""
    total = run.get("token_count") if measure == "tokens" else run.get(measure)
    if total is None or run["status"] not in FINISHED:
        return None
    return total / max(run["repeats"], 1)


def _describe_change(measure: Measure, amounts: Sequence[tuple[float, float]]) -> UsageChange:
    before = fmean(old for old, _ in amounts)
    after = fmean(new for _, new in amounts)
    is_large = after - before >= _LEAST_RISES[measure] and after >= before * _LARGE_RATIO
    is_certain = is_large and (after >= before * _HUGE_RATIO or _rises_beyond_chance(amounts))
    return UsageChange(
        measure=measure, before=before, after=after, cases=len(amounts), large_rise=is_certain
    )


def _rises_beyond_chance(amounts: Sequence[tuple[float, float]]) -> bool:
    ratios = [math.log(new / old) for old, new in amounts if old > 0 and new > 0]
    interval = estimate_mean(ratios).interval
    return interval is not None and interval[0] > 0
