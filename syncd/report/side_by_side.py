"""Two iterations side by side: the verdict, what changed between them, and each case's outputs."""

from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Flip, Iteration, Run
from syncd.base.replies.reports import BlamedChange
from syncd.core.engine.scores.match_cases import fingerprint_runs, match_cases
from syncd.evals.logbook.blame import list_setup_changes
from syncd.evals.logbook.versus import compare_iterations
from syncd.repo.checkout import Checkout
from syncd.report.outputs import OutputReader, OutputView, choose_telling_attempt
from syncd.report.prompts import choose_title, load_runs
from syncd.storage.index.evals.queries import Logbook

# What became of a case, the most pressing first.
KINDS = (
    "regressed",
    "errored",
    "improved",
    "redefined",
    "added",
    "removed",
    "unscored",
    "unchanged",
)


class CasePair(NamedTuple):
    """One case on both sides, under whatever id it has on each."""

    kind: str
    case: str
    title: str
    before: Run | None
    after: Run | None
    flipped: list[Flip]


class PairView(NamedTuple):
    pair: CasePair
    before: OutputView | None
    after: OutputView | None


class SideBySide(NamedTuple):
    comparison: Comparison
    changes: list[BlamedChange] | None  # None if a side does not say what it ran with.
    pairs: list[CasePair]


def set_side_by_side(checkout: Checkout, before: Iteration, after: Iteration) -> SideBySide:
    logbook = Logbook(checkout.records().database)
    comparison = compare_iterations(logbook, before, after)
    pairs = _pair_cases(comparison, load_runs(checkout, before), load_runs(checkout, after))
    pairs.sort(key=lambda pair: KINDS.index(pair.kind))
    return SideBySide(comparison, list_setup_changes(checkout, logbook, before, after), pairs)


def read_pair(logbook: Logbook, reader: OutputReader, pair: CasePair, max_length: int) -> PairView:
    def read_side(run: Run | None) -> OutputView | None:
        attempt = choose_telling_attempt(logbook.attempts(run["run_id"])) if run else None
        return reader.read(attempt, max_length) if attempt else None

    return PairView(pair, read_side(pair.before), read_side(pair.after))


def _pair_cases(comparison: Comparison, old_runs: list[Run], new_runs: list[Run]) -> list[CasePair]:
    new_ids = match_cases(fingerprint_runs(old_runs), fingerprint_runs(new_runs))
    old_by_new_id = {new_ids[run["case"]]: run for run in old_runs if run["case"] in new_ids}
    changes = comparison["changes"] + comparison["slipped"]
    flips = {change["case"]: change["flipped"] for change in changes}
    kinds: dict[str, str] = {}
    for kind in ("regressed", "errored", "improved", "redefined", "added", "unscored"):
        for case in comparison[kind]:
            kinds.setdefault(case, kind)

    pairs = []
    for run in new_runs:
        case = run["case"]
        kind = kinds.get(case, "unchanged")
        old = old_by_new_id.get(case)
        pairs.append(CasePair(kind, case, choose_title(run), old, run, flips.get(case, [])))
    for run in old_runs:
        if run["case"] not in new_ids:
            pairs.append(CasePair("removed", run["case"], choose_title(run), run, None, []))
    return pairs
