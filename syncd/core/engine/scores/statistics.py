"""The interval of a paired difference, and the agreement of two sets of verdicts."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev
from typing import NamedTuple

# Rates such as 1/3 leave rounding error, which must not pass for variation or for a change.
TINY = 1e-9


class Estimate(NamedTuple):
    mean: float | None
    standard_error: float | None
    interval: tuple[float, float] | None


def estimate(differences: Sequence[float]) -> Estimate:
    """The mean and its 95% interval, by Student's t."""
    count = len(differences)
    if count < 2:
        return Estimate(differences[0] if differences else None, None, None)
    mean, error = fmean(differences), stdev(differences) / math.sqrt(count)
    # Two cases that flip alike do so by chance one time in eight, though their interval has no width.
    if count == 2 and error < TINY:
        return Estimate(mean, error, None)
    reach = t_quantile(count - 1) * error
    return Estimate(mean, error, (mean - reach, mean + reach))


@cache
def t_quantile(freedom: int, within: float = 0.95) -> float:
    """The t for which P(|T| < t) is `within`. SciPy has this, at the price of a 100 MB install."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < within else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) tan(angle)), by the finite series that whole degrees of freedom allow."""
    is_odd = freedom % 2
    total, term = 0.0, math.cos(angle) if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if is_odd else math.sin(angle) * total


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's: agreement beyond chance. None where both sides always say the same thing."""
    if not pairs:
        return None
    observed = fmean(one == other for one, other in pairs)
    left, right = fmean(one for one, _ in pairs), fmean(other for _, other in pairs)
    chance = left * right + (1 - left) * (1 - right)
    return None if chance > 1 - TINY else (observed - chance) / (1 - chance)
