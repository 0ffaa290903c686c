"""Pairs the runs of two iterations, and the assertions in each pair."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from syncd.base.replies.evals import CaseChange, Flip, RepeatedCase, Run
from syncd.core.engine.scores.exact_tests import case_chance
from syncd.core.engine.scores.match_cases import fingerprint_runs, match_cases
from syncd.core.engine.scores.rates import FINISHED
from syncd.core.engine.scores.statistics import EPSILON

_Rates = Flip | CaseChange | RepeatedCase


class Pair(NamedTuple):
    """One case on both sides. Its rates count only the assertions that both sides have."""

    old: Run
    new: Run
    before: float
    after: float
    assertions: list[Flip]  # Those that did not move too.

    @property
    def case(self) -> str:
        return self.new["case"]

    @property
    def is_redefined(self) -> bool:
        return is_redefined(self.old, self.new)

    @property
    def has_fallen(self) -> bool:
        """Whether anything in it passes less often, even if something else makes up for that."""
        return self.after < self.before - EPSILON or any(map(has_fallen, self.assertions))

    @property
    def has_changed(self) -> bool:
        return self.has_fallen or self.after > self.before + EPSILON

    def measure_chance(self, *, of_rise: bool = False) -> float:
        repeats = (self.old["repeats"], self.new["repeats"])
        return case_chance(self.assertions, *repeats, of_rise=of_rise)

    def describe_change(self) -> CaseChange:
        flipped = [flip for flip in self.assertions if has_moved(flip)]
        return CaseChange(case=self.case, before=self.before, after=self.after, flipped=flipped)


class PairedRuns:
    """The cases of two iterations, sorted by whether they can be compared."""

    def __init__(self, old_runs: Sequence[Run], new_runs: Sequence[Run]) -> None:
        new_ids = match_cases(fingerprint_runs(old_runs), fingerprint_runs(new_runs))
        old_by_new_id = {new_ids[run["case"]]: run for run in old_runs if run["case"] in new_ids}
        self.pairs: list[Pair] = []
        self.shared: list[tuple[Run, Run]] = []  # Also those with no pass rate.
        self.removed = [run["case"] for run in old_runs if run["case"] not in new_ids]
        self.added: list[str] = []
        self.redefined: list[str] = []
        self.unscored: list[str] = []
        self.errored: list[str] = []
        for new in new_runs:
            if new["case"] in old_by_new_id:
                self._add_shared_case(old_by_new_id[new["case"]], new)
            else:
                self.added.append(new["case"])

    def _add_shared_case(self, old: Run, new: Run) -> None:
        case = new["case"]
        self.shared.append((old, new))
        if old["status"] in FINISHED and new["status"] == "error":
            self.errored.append(case)
        pair = _pair_runs(old, new)
        if pair:
            self.pairs.append(pair)
        if is_redefined(old, new):
            self.redefined.append(case)
        elif pair is None:
            self.unscored.append(case)


def is_redefined(old: Run, new: Run) -> bool:
    if old["definition"] and new["definition"]:
        return old["definition"] != new["definition"]
    # An import may have totals alone, and then those are all that can show a change.
    counts = {len(run["assertion_results"]) or run["assertions_total"] for run in (old, new)}
    return len(counts - {0}) > 1


def has_fallen(change: _Rates) -> bool:
    return change["after"] < change["before"] - EPSILON


def has_risen(change: _Rates) -> bool:
    return change["after"] > change["before"] + EPSILON


def has_moved(change: _Rates) -> bool:
    return has_fallen(change) or has_risen(change)


def _pair_runs(old: Run, new: Run) -> Pair | None:
    """Return None if a side has no pass rate, or the two have nothing in common."""
    if old["pass_rate"] is None or new["pass_rate"] is None:
        return None
    assertions = _pair_assertions(old, new)
    if not is_redefined(old, new):
        return Pair(old, new, old["pass_rate"], new["pass_rate"], assertions)
    if not assertions:
        return None
    before = fmean(assertion["before"] for assertion in assertions)
    after = fmean(assertion["after"] for assertion in assertions)
    return Pair(old, new, before, after, assertions)


def _pair_assertions(old: Run, new: Run) -> list[Flip]:
    """Pair assertions by what they test, so that a new description hides nothing."""
    rates_by_hash = {
        result["assertion"]: result["pass_rate"] for result in old["assertion_results"]
    }
    rates_by_text = {}
    if not (old["definition"] and new["definition"] and is_redefined(old, new)):
        # An import may know an assertion by its words alone.
        rates_by_text = {result["text"]: result["pass_rate"] for result in old["assertion_results"]}

    paired = []
    for result in new["assertion_results"]:
        text = result["text"]
        before = rates_by_hash.get(result["assertion"], rates_by_text.get(text))
        after = result["pass_rate"]
        if before is not None and after is not None:
            paired.append(Flip(text=text, before=before, after=after, evidence=result["evidence"]))
    return paired
