"""Compares two iterations of a suite, case by case."""

from collections.abc import Sequence

from syncd.base.replies.evals import CaseChange, Comparison, Iteration, RepeatedCase, Run
from syncd.core.engine.scores.confirm import Batch, decide_batch
from syncd.core.engine.scores.exact_tests import RISK
from syncd.core.engine.scores.pairs import Pair, PairedRuns, has_fallen, has_moved, has_risen
from syncd.core.engine.scores.rises import compare_usage
from syncd.core.engine.scores.statistics import EPSILON, Estimate, Verdict, estimate_mean


def compare_runs(
    before: Iteration,
    old_runs: Sequence[Run],
    after: Iteration,
    new_runs: Sequence[Run],
    batches: Sequence[Batch] = (),
) -> Comparison:
    """Compare two iterations. A case that is in one of `batches` goes by its fresh repeats."""
    cases = PairedRuns(old_runs, new_runs)
    repeated = [case for batch in batches for case in decide_batch(batch)]
    repeated_ids = {case["case"] for case in repeated}
    differing = [pair for pair in cases.pairs if pair.has_changed and pair.case not in repeated_ids]
    changes = _list_changes(differing, repeated)
    slipped = [_describe_slip(pair) for pair in differing if pair.is_redefined and pair.has_fallen]
    proven_worse = [pair.case for pair in differing if _is_beyond_chance(pair, len(cases.pairs))]
    proven_worse += [case["case"] for case in repeated if case["verdict"] == "worse"]
    # A redefined case may be easier or harder, so it counts for the verdict and in no figure.
    alike = [pair for pair in cases.pairs if not pair.is_redefined]
    difference = estimate_difference(alike)
    comparison: Comparison = {
        "suite": after["suite"],
        "before": before,
        "after": after,
        "regressed": [change["case"] for change in changes if has_fallen(change)],
        "improved": [change["case"] for change in changes if has_risen(change)],
        "redefined": cases.redefined,
        "added": cases.added,
        "removed": cases.removed,
        "unscored": cases.unscored,
        "paired": len(alike),
        "difference": difference.mean,
        "standard_error": difference.standard_error,
        "interval": list(difference.interval) if difference.interval else None,
        "verdict": "inconclusive",
        "changes": changes,
        "slipped": slipped,
        "errored": cases.errored,
        "proven_worse": proven_worse,
        "repeated": repeated,
        "usage": compare_usage(cases.shared),
    }
    comparison["verdict"] = _decide(comparison, difference, cases.pairs, differing)
    return comparison


def has_regression(comparison: Comparison) -> bool:
    """Return whether a case did worse, unless fresh repeats put that down to chance."""
    return any(comparison[kind] for kind in ("regressed", "slipped", "errored", "proven_worse"))


def estimate_difference(pairs: Sequence[Pair], confidence: float = 0.95) -> Estimate:
    """Estimate the change in a pass rate. Student's t does not know that it is from -1 to 1."""
    estimate = estimate_mean([pair.after - pair.before for pair in pairs], confidence)
    if estimate.interval is None:
        return estimate
    low, high = estimate.interval
    return estimate._replace(interval=(max(low, -1.0), min(high, 1.0)))


def decide_by_interval(difference: Estimate) -> Verdict:
    """Call a difference better or worse only if its interval leaves out zero."""
    low, high = difference.interval or (0, 0)
    if low > EPSILON:
        return "better"
    if high < -EPSILON:
        return "worse"
    return "inconclusive"


def _list_changes(unrepeated: Sequence[Pair], repeated: Sequence[RepeatedCase]) -> list[CaseChange]:
    changes = [pair.describe_change() for pair in unrepeated if not pair.is_redefined]
    confirmed = [case for case in repeated if case["verdict"] != "inconclusive"]
    return changes + [_describe_repeats(case) for case in confirmed]


def _decide(
    comparison: Comparison, difference: Estimate, pairs: Sequence[Pair], unrepeated: Sequence[Pair]
) -> Verdict:
    if comparison["errored"] or comparison["proven_worse"]:
        return "worse"
    if comparison["before"]["deterministic"] and comparison["after"]["deterministic"]:
        return _decide_exactly(comparison)
    return _decide_by_chance(difference, pairs, unrepeated, comparison)


def _decide_exactly(comparison: Comparison) -> Verdict:
    """Where nothing is left to chance, a single case decides."""
    if has_regression(comparison):
        return "worse"
    if comparison["improved"]:
        return "better"
    return "inconclusive"


def _decide_by_chance(
    difference: Estimate, pairs: Sequence[Pair], unrepeated: Sequence[Pair], comparison: Comparison
) -> Verdict:
    """Decide a suite in which no single case is proven worse.

    The first results keep their say for as long as a case that moved their way has no repeats.
    A redefined case counts toward `worse`, so that rewording hides no fall.
    """
    first_verdict = decide_by_interval(difference)
    verdict_of_all = decide_by_interval(estimate_difference(pairs))
    if "worse" in (first_verdict, verdict_of_all) and any(pair.has_fallen for pair in unrepeated):
        return "worse"
    if first_verdict == "better" and any(pair.after > pair.before for pair in unrepeated):
        return "better"
    alike = [pair for pair in unrepeated if not pair.is_redefined]
    if any(_is_beyond_chance(pair, len(pairs), of_rise=True) for pair in alike):
        return "better"
    if any(case["verdict"] == "better" for case in comparison["repeated"]):
        return "better"
    return "inconclusive"


def _is_beyond_chance(pair: Pair, cases: int, *, of_rise: bool = False) -> bool:
    return pair.measure_chance(of_rise=of_rise) * cases <= RISK


def _describe_slip(pair: Pair) -> CaseChange:
    """Describe a redefined case by its whole pass rates, and the kept assertions that fell."""
    return CaseChange(
        case=pair.case,
        before=pair.old["pass_rate"] or 0.0,
        after=pair.new["pass_rate"] or 0.0,
        flipped=[flip for flip in pair.assertions if has_fallen(flip)],
    )


def _describe_repeats(case: RepeatedCase) -> CaseChange:
    flipped = [flip for flip in case["assertions"] if has_moved(flip)]
    return CaseChange(
        case=case["case"], before=case["before"], after=case["after"], flipped=flipped
    )
