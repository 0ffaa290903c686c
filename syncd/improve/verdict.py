"""Decides whether other instructions did better on the same cases."""

from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.replies.evals import Run
from syncd.base.replies.improvements import Measured
from syncd.core.definitions.documents import Document
from syncd.core.engine.scores.compare import decide_by_interval, estimate_difference
from syncd.core.engine.scores.exact_tests import RISK
from syncd.core.engine.scores.limits import find_breaches
from syncd.core.engine.scores.pairs import PairedRuns
from syncd.core.engine.scores.rates import mean
from syncd.core.engine.scores.statistics import Verdict, estimate_mean

# Where both texts are alike, a case fails under one and passes under the other at most this often.
_CHANCE_OF_A_RISE = 1 / 4


class Rules(NamedTuple):
    """What a suite holds its results to."""

    suite: Document
    is_deterministic: bool


def find_risk(look: int) -> float:
    """Return the chance of a false `better` that a look may take. All looks add up to 5%."""
    return float(RISK / 2 ** (look - 1))


def count_fewest_cases(look: int) -> int:
    """Return the fewest cases whose all rising is beyond chance."""
    cases = 1
    while _CHANCE_OF_A_RISE**cases > find_risk(look):
        cases += 1
    return cases


def can_be_better(old: Sequence[Run], look: int) -> bool:
    """Return whether it would be `better` to pass all these cases."""
    room = [1 - (run["pass_rate"] or 0) for run in old]
    return _decide_gains(room, look) == "better"


def list_least_gains(old: Sequence[Run], new: Sequence[Run]) -> list[float]:
    """Return the least that each case can have gained, so that no error ever helps `new`."""
    old_rates = {run["case"]: run["pass_rate"] for run in old}
    return [_find_least_gain(old_rates[run["case"]], run["pass_rate"]) for run in new]


def list_harms(rules: Rules, old: Sequence[Run], new: Sequence[Run]) -> list[str]:
    """List what would make a review call `new` worse, whatever its pass rate."""
    broken_before = {breach["case"] for breach in find_breaches(rules.suite, old)}
    harms = [
        breach["message"]
        for breach in find_breaches(rules.suite, new)
        if breach["limit"] == "critical" and breach["case"] not in broken_before
    ]
    pairs = PairedRuns(old, new).pairs
    for pair in pairs:
        is_certain = rules.is_deterministic or pair.measure_chance() * len(pairs) <= RISK
        if pair.has_fallen and is_certain:
            harms.append(f"{pair.case} does worse")
    return harms


def measure_change(rules: Rules, old: Sequence[Run], new: Sequence[Run], look: int) -> Measured:
    """Compare two runs of the same cases. The figures leave out the cases with an error.

    Even a deterministic suite must be better beyond chance: any new wording may flip a case.
    """
    pairs = PairedRuns(old, new).pairs
    confidence = 1 - 2 * find_risk(look)
    difference = estimate_difference(pairs, confidence)
    harms = list_harms(rules, old, new)
    verdict = _decide_gains([pair.after - pair.before for pair in pairs], look)
    if harms:
        verdict = "worse"
    elif verdict == "better" and _decide_gains(list_least_gains(old, new), look) != "better":
        verdict = "inconclusive"
    return Measured(
        verdict=verdict,
        paired=len(pairs),
        before=mean(pair.before for pair in pairs),
        after=mean(pair.after for pair in pairs),
        difference=difference.mean,
        interval=list(difference.interval) if difference.interval else None,
        confidence=confidence,
        errors=sorted({run["case"] for run in (*old, *new) if run["status"] == "error"}),
        harms=harms,
    )


def measure_worth(rules: Rules, without: Sequence[Run], whole: Sequence[Run]) -> Measured:
    """Measure what a section earns. Its harms are listed, and do not outweigh its gains."""
    measured = measure_change(rules, without, whole, look=1)
    if measured["harms"]:
        gains = [pair.after - pair.before for pair in PairedRuns(without, whole).pairs]
        measured["verdict"] = _decide_gains(gains, look=1)
    return measured


def _decide_gains(gains: Sequence[float], look: int) -> Verdict:
    if len(gains) < count_fewest_cases(look):
        return "inconclusive"
    return decide_by_interval(estimate_mean(gains, 1 - 2 * find_risk(look)))


def _find_least_gain(before: float | None, after: float | None) -> float:
    if before is None and after is None:
        return 0
    if before is None:
        before = 1
    return (after or 0) - before
