"""Decides from fresh repeats alone whether cases really differ between two iterations.

The first results only say which cases to repeat. To count them again would favour what they showed
by chance.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from syncd.base.replies.evals import Flip, RepeatedCase
from syncd.core.engine.scores.exact_tests import RISK, case_chance, sign_chance
from syncd.core.engine.scores.pairs import has_fallen, has_risen
from syncd.core.engine.scores.rates import Row
from syncd.core.engine.scores.statistics import Verdict

Results = Mapping[str, Row]  # Of one attempt, by the assertion's hash.


class Repeats(NamedTuple):
    """The fresh attempts of one case, as many on each side, all graded."""

    case: str
    old: Sequence[Results]
    new: Sequence[Results]

    def list_shared_assertions(self) -> list[str]:
        attempts = [*self.old, *self.new]
        return [key for key in self.new[0] if all(key in attempt for attempt in attempts)]


class Batch(NamedTuple):
    """The cases that were chosen together for repeats, and have them all."""

    cases: Sequence[Repeats]
    among: int  # How many cases share the risk of a false verdict, those left for later included.


def decide_batch(batch: Batch) -> list[RepeatedCase]:
    """Give each case its verdict: by its own repeats, or else with the cases that moved alike."""
    cases = [case for case in batch.cases if case.list_shared_assertions()]
    shared_verdict = _decide_together(cases, RISK * len(cases) / batch.among)
    return [_decide_case(case, RISK / batch.among, shared_verdict) for case in cases]


def _decide_together(cases: Sequence[Repeats], risk: float) -> Verdict:
    """Find a change that is small in each case, by which side did better in each repeat."""
    losses = 0
    wins = 0
    for case in cases:
        keys = case.list_shared_assertions()
        for old, new in zip(case.old, case.new, strict=True):
            gain = sum(new[key]["passed"] - old[key]["passed"] for key in keys)
            losses += gain < 0
            wins += gain > 0
    if sign_chance(losses, wins) <= risk:
        return "worse"
    if sign_chance(wins, losses) <= risk:
        return "better"
    return "inconclusive"


def _decide_case(case: Repeats, risk: float, shared_verdict: Verdict) -> RepeatedCase:
    repeats = len(case.new)
    assertions = [_measure_assertion(case, key) for key in case.list_shared_assertions()]
    decided = RepeatedCase(
        case=case.case,
        repeats=repeats,
        before=fmean(assertion["before"] for assertion in assertions),
        after=fmean(assertion["after"] for assertion in assertions),
        assertions=assertions,
        verdict="inconclusive",
    )
    if case_chance(assertions, repeats, repeats) <= risk:
        decided["verdict"] = "worse"
    elif case_chance(assertions, repeats, repeats, of_rise=True) <= risk:
        decided["verdict"] = "better"
    elif shared_verdict == "worse" and has_fallen(decided):
        decided["verdict"] = "worse"
    elif shared_verdict == "better" and has_risen(decided):
        decided["verdict"] = "better"
    return decided


def _measure_assertion(case: Repeats, key: str) -> Flip:
    worst = min((attempt[key] for attempt in case.new), key=lambda result: result["passed"])
    return Flip(
        text=worst["text"],
        before=fmean(attempt[key]["passed"] for attempt in case.old),
        after=fmean(attempt[key]["passed"] for attempt in case.new),
        evidence=worst["evidence"],
    )
