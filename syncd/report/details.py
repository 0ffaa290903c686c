"""What the page has beyond the report's JSON: prompts, passing outputs, and two iterations."""

from typing import NamedTuple

from syncd.base.replies.evals import Iteration, Run
from syncd.base.replies.reports import BlamedChange, Report, SuiteReport
from syncd.repo.checkout import Checkout
from syncd.report.outputs import OutputReader, OutputView, choose_telling_attempt
from syncd.report.prompts import choose_title, load_runs
from syncd.report.side_by_side import PairView, read_pair, set_side_by_side
from syncd.storage.index.evals.queries import Logbook

# What the whole page may hold of these. Its suites share them equally.
_PAGE_RUNS = 200  # passing runs, and as many pairs
_PAGE_CHARACTERS = 1_000_000
_PAGE_CHANGES = 200

_MIN_TEXT_LENGTH = 300
_MAX_TEXT_LENGTH = 20_000


class PassingRun(NamedTuple):
    run: Run
    output: OutputView


class SuiteDetails(NamedTuple):
    titles: dict[str, str]
    total_passing: int
    passing: list[PassingRun]
    total_pairs: int
    pairs: list[PairView]
    changes: list[BlamedChange] | None
    max_changes: int
    max_length: int

    @property
    def has_transcripts(self) -> bool:
        outputs: list[OutputView | None] = [run.output for run in self.passing]
        outputs += [side for view in self.pairs for side in (view.before, view.after)]
        return any(output and output.text for output in outputs)


def collect_details(checkout: Checkout, report: Report, limit: int = 10) -> dict[str, SuiteDetails]:
    """Collect up to `limit` passing runs and pairs for each suite, by its name."""
    reader = OutputReader(checkout)
    if not report["transcripts"]:
        limit = 0  # Their evidence goes too, as it may quote an output.
    suites = report["suites"]
    return {
        suite["suite"]: _collect(checkout, reader, suite, len(suites), limit) for suite in suites
    }


def _collect(
    checkout: Checkout, reader: OutputReader, suite: SuiteReport, suites_on_page: int, limit: int
) -> SuiteDetails:
    logbook = Logbook(checkout.records().database)
    runs = load_runs(checkout, suite["iteration"])
    max_runs = min(limit, max(_PAGE_RUNS // suites_on_page, 1))
    # A passing run has one output, and a pair has two.
    share = _PAGE_CHARACTERS // suites_on_page // max(3 * max_runs, 1)
    max_length = min(max(share, _MIN_TEXT_LENGTH), _MAX_TEXT_LENGTH)

    unfailing = [run for run in runs if run["status"] in ("passed", "ungraded")]
    passing = []
    for run in unfailing[:max_runs]:
        attempt = choose_telling_attempt(logbook.attempts(run["run_id"]))
        if attempt:
            passing.append(PassingRun(run, reader.read(attempt, max_length)))

    before = _find_before(suite)
    sides = set_side_by_side(checkout, before, suite["iteration"]) if before else None
    pairs = sides.pairs if sides else []
    return SuiteDetails(
        titles={run["case"]: choose_title(run) for run in runs},
        total_passing=len(unfailing),
        passing=passing,
        total_pairs=len(pairs),
        pairs=[read_pair(logbook, reader, pair, max_length) for pair in pairs[:max_runs]],
        changes=sides.changes if sides else None,
        max_changes=max(_PAGE_CHANGES // suites_on_page, 1),
        max_length=max_length,
    )


def _find_before(suite: SuiteReport) -> Iteration | None:
    return suite["comparison"]["before"] if suite["comparison"] else None
