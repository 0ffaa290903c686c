"""Compares two iterations of a suite, case by case."""

from collections.abc import Sequence
from typing import Literal

from syncd.base.replies.evals import CaseChange, Comparison, Flip, Iteration, Run
from syncd.core.engine.scores.match_cases import fingerprint_runs, match_cases
from syncd.core.engine.scores.statistics import EPSILON, Estimate, estimate_mean

Verdict = Literal["better", "worse", "inconclusive"]


def compare_runs(
    before: Iteration, old_runs: Sequence[Run], after: Iteration, new_runs: Sequence[Run]
) -> Comparison:
    new_ids = match_cases(fingerprint_runs(old_runs), fingerprint_runs(new_runs))
    removed = [case for case in _by_case(old_runs) if case not in new_ids]
    old = {new_ids[run["case"]]: run for run in old_runs if run["case"] in new_ids}
    new = _by_case(new_runs)
    cases = _SharedCases(old, new)

    difference = estimate_mean([pair["after"] - pair["before"] for pair in cases.pairs])
    if before["deterministic"] and after["deterministic"]:
        verdict = cases.decide_exactly()
    else:
        verdict = decide_by_interval(difference)
    return {
        "suite": after["suite"],
        "before": before,
        "after": after,
        "regressed": cases.regressed,
        "improved": cases.improved,
        "redefined": cases.redefined,
        "added": [case for case in new if case not in old],
        "removed": removed,
        "unscored": cases.unscored,
        "paired": len(cases.pairs),
        "difference": difference.mean,
        "standard_error": difference.standard_error,
        "interval": list(difference.interval) if difference.interval else None,
        "verdict": verdict,
        "changes": [pair for pair in cases.pairs if _has_changed(pair)],
        "slipped": cases.slipped,
    }


def decide_by_interval(difference: Estimate) -> Verdict:
    """Call a difference better or worse only if its interval leaves out zero."""
    low, high = difference.interval or (0, 0)
    if low > EPSILON:
        return "better"
    if high < -EPSILON:
        return "worse"
    return "inconclusive"


def is_redefined(old: Run, new: Run) -> bool:
    if old["definition"] and new["definition"]:
        return old["definition"] != new["definition"]
    # An import may have totals alone, and then those are all that can show a change.
    counts = {len(run["assertion_results"]) or run["assertions_total"] for run in (old, new)}
    return len(counts - {0}) > 1


class _SharedCases:
    """The cases that both iterations have, sorted by what became of them."""

    def __init__(self, old: dict[str, Run], new: dict[str, Run]) -> None:
        self.pairs: list[CaseChange] = []  # defined alike, and scored both times
        self.regressed: list[str] = []
        self.improved: list[str] = []
        self.unscored: list[str] = []
        self.redefined: list[str] = []
        self.slipped: list[CaseChange] = []  # redefined, and worse on an assertion that stayed
        for case, run in new.items():
            if case not in old:
                continue
            if is_redefined(old[case], run):
                self._add_redefined(old[case], run)
            else:
                self._add_pair(old[case], run)

    def decide_exactly(self) -> Verdict:
        """Where nothing is left to chance, a single case decides."""
        if self.regressed or self.slipped:
            return "worse"
        if self.improved:
            return "better"
        return "inconclusive"

    def _add_pair(self, old: Run, new: Run) -> None:
        case = new["case"]
        change = _measure_change(old, new)
        if change is None:
            self.unscored.append(case)
            return
        self.pairs.append(change)
        if change["after"] < change["before"] - EPSILON:
            self.regressed.append(case)
        elif change["after"] > change["before"] + EPSILON:
            self.improved.append(case)

    def _add_redefined(self, old: Run, new: Run) -> None:
        self.redefined.append(new["case"])
        change = _measure_change(old, new)
        if change is None or old["question"] != new["question"]:
            return
        # Adding an assertion must not hide that an old one fails.
        change["flipped"] = [flip for flip in change["flipped"] if flip["after"] < flip["before"]]
        if change["flipped"]:
            self.slipped.append(change)


def _by_case(runs: Sequence[Run]) -> dict[str, Run]:
    return {run["case"]: run for run in runs}


def _measure_change(old: Run, new: Run) -> CaseChange | None:
    """Return None unless both runs have a pass rate."""
    before = old["pass_rate"]
    after = new["pass_rate"]
    if before is None or after is None:
        return None
    return CaseChange(case=new["case"], before=before, after=after, flipped=_find_flips(old, new))


def _has_changed(pair: CaseChange) -> bool:
    return bool(pair["flipped"]) or abs(pair["after"] - pair["before"]) > EPSILON


def _find_flips(old: Run, new: Run) -> list[Flip]:
    """Return the assertions of both runs whose pass rate moved."""
    old_rates = {result["text"]: result["pass_rate"] for result in old["assertion_results"]}
    flips = []
    for result in new["assertion_results"]:
        text = result["text"]
        before = old_rates.get(text)
        after = result["pass_rate"]
        if before is not None and after is not None and abs(after - before) > EPSILON:
            flips.append(Flip(text=text, before=before, after=after, evidence=result["evidence"]))
    return flips
