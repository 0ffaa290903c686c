"""Decides whether a series of results has slid: fallen beyond chance, in more than one step."""

from collections.abc import Sequence

from syncd.base.replies.evals import Run
from syncd.core.engine.scores.compare import decide_by_interval, estimate_difference
from syncd.core.engine.scores.exact_tests import RISK
from syncd.core.engine.scores.pairs import Pair, PairedRuns
from syncd.core.engine.scores.statistics import EPSILON


def find_slide_start(history: Sequence[Sequence[Run]]) -> int | None:
    """Return the index of the results from which the first have slid furthest.

    `history` has a branch's runs, then its base's, and so on back. The branch must add to the fall.
    """
    head, base, *earlier = history
    if not earlier or _measure_fall(PairedRuns(base, head).pairs) <= EPSILON:
        return None
    # Each look back is one more chance to find results that were high by luck.
    risk = RISK / len(earlier)
    falls = {}
    for index, runs in enumerate(earlier, 2):
        pairs = PairedRuns(runs, head).pairs
        fell_earlier = _measure_fall(PairedRuns(runs, base).pairs) > EPSILON
        if fell_earlier and _is_worse(pairs, risk):
            falls[index] = _measure_fall(pairs)
    return max(falls, key=falls.__getitem__, default=None)


def _measure_fall(pairs: Sequence[Pair]) -> float:
    return -(estimate_difference(pairs).mean or 0)


def _is_worse(pairs: Sequence[Pair], risk: float) -> bool:
    if decide_by_interval(estimate_difference(pairs, confidence=1 - 2 * risk)) == "worse":
        return True
    return any(pair.measure_chance() * len(pairs) <= risk for pair in pairs)
