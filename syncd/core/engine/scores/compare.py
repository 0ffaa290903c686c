"""Two iterations of a suite, case by case."""

from collections.abc import Sequence
from typing import Literal

from syncd.base.replies.evals import CaseChange, Comparison, Flip, Iteration, Run
from syncd.core.engine.scores.match_cases import marks_of, paired
from syncd.core.engine.scores.statistics import TINY, Estimate, estimate

Verdict = Literal["better", "worse", "inconclusive"]


def compare_runs(
    before: Iteration, old_runs: Sequence[Run], after: Iteration, new_runs: Sequence[Run]
) -> Comparison:
    old, new = ({run["case"]: run for run in runs} for runs in (old_runs, new_runs))
    names = paired(marks_of(old_runs), marks_of(new_runs))
    removed = [case for case in old if case not in names]
    old = {names[case]: run for case, run in old.items() if case in names}
    redefined, unscored, pairs, slipped = [], [], [], []
    for case in (case for case in new if case in old):
        was, now = old[case]["pass_rate"], new[case]["pass_rate"]
        if is_redefined(old[case], new[case]):
            redefined.append(case)
            # Adding an assertion must not hide that an old one now fails.
            fallen = [
                flip for flip in _flips(old[case], new[case]) if flip["after"] < flip["before"]
            ]
            if (
                fallen
                and was is not None
                and now is not None
                and old[case]["question"] == new[case]["question"]
            ):
                slipped.append(CaseChange(case=case, before=was, after=now, flipped=fallen))
        elif was is None or now is None:
            unscored.append(case)
        else:
            pairs.append(
                CaseChange(case=case, before=was, after=now, flipped=_flips(old[case], new[case]))
            )
    found = estimate([pair["after"] - pair["before"] for pair in pairs])
    regressed = [pair["case"] for pair in pairs if pair["after"] < pair["before"] - TINY]
    improved = [pair["case"] for pair in pairs if pair["after"] > pair["before"] + TINY]
    verdict = verdict_of(found)
    if before["deterministic"] and after["deterministic"]:
        verdict = "worse" if regressed or slipped else "better" if improved else "inconclusive"
    return {
        "suite": after["suite"],
        "before": before,
        "after": after,
        "regressed": regressed,
        "improved": improved,
        "redefined": redefined,
        "added": [case for case in new if case not in old],
        "removed": removed,
        "unscored": unscored,
        "paired": len(pairs),
        "difference": found.mean,
        "standard_error": found.standard_error,
        "interval": list(found.interval) if found.interval else None,
        "verdict": verdict,
        "changes": [
            pair for pair in pairs if pair["flipped"] or abs(pair["after"] - pair["before"]) > TINY
        ],
        "slipped": slipped,
    }


def verdict_of(found: Estimate) -> Verdict:
    low, high = found.interval or (0, 0)
    return "better" if low > TINY else "worse" if high < -TINY else "inconclusive"


def is_redefined(old: Run, new: Run) -> bool:
    if old["definition"] and new["definition"]:
        return old["definition"] != new["definition"]
    # An import may have totals alone, and then those are all that can show a change.
    counts = {len(run["assertion_results"]) or run["assertions_total"] for run in (old, new)}
    return len(counts - {0}) > 1


def _flips(old: Run, new: Run) -> list[Flip]:
    rates = {result["text"]: result["pass_rate"] for result in old["assertion_results"]}
    flips = []
    for result in new["assertion_results"]:
        was, now = rates.get(result["text"]), result["pass_rate"]
        if was is not None and now is not None and abs(now - was) > TINY:
            flips.append(
                Flip(text=result["text"], before=was, after=now, evidence=result["evidence"])
            )
    return flips
