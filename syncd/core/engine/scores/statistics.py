"""The interval of a paired difference, and the agreement of two sets of verdicts."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev
from typing import Literal, NamedTuple

Verdict = Literal["better", "worse", "inconclusive"]

# Rates such as 1/3 leave rounding error, which must not pass for variation or for a change.
EPSILON = 1e-9

_BISECTIONS = 60  # enough for all the digits of a float


class Estimate(NamedTuple):
    mean: float | None
    standard_error: float | None = None
    interval: tuple[float, float] | None = None


def estimate_mean(differences: Sequence[float], confidence: float = 0.95) -> Estimate:
    """Return the mean and its interval, by Student's t."""
    count = len(differences)
    if count == 0:
        return Estimate(None)
    if count == 1:
        return Estimate(differences[0])
    mean = fmean(differences)
    error = stdev(differences) / math.sqrt(count)
    if count == 2 and error < EPSILON:
        # Two cases flip alike by chance one time in eight, though their interval has no width.
        return Estimate(mean, error)
    margin = t_quantile(count - 1, confidence) * error
    return Estimate(mean, error, (mean - margin, mean + margin))


@cache
def t_quantile(freedom: int, confidence: float = 0.95) -> float:
    """Return the t for which P(|T| < t) is `confidence`, with `freedom` degrees of freedom.

    SciPy has this, at the price of a 100 MB install.
    """
    low = 0.0
    high = math.pi / 2
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if _central_probability(middle, freedom) < confidence:
            low = middle
        else:
            high = middle
    return math.sqrt(freedom) * math.tan(low)


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's kappa: agreement beyond chance. None where both sides only ever say one thing."""
    if not pairs:
        return None
    observed = fmean(left == right for left, right in pairs)
    left_rate = fmean(left for left, _ in pairs)
    right_rate = fmean(right for _, right in pairs)
    chance = left_rate * right_rate + (1 - left_rate) * (1 - right_rate)
    if chance > 1 - EPSILON:
        return None
    return (observed - chance) / (1 - chance)


def _central_probability(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) tan(angle)), by the finite series for whole degrees of freedom."""
    parity = freedom % 2
    total = 0.0
    term = math.cos(angle) if parity else 1.0
    for power in range(parity, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    if parity:
        return 2 / math.pi * (angle + math.sin(angle) * total)
    return math.sin(angle) * total
