"""A suite in one line, for Home and the list of suites."""

from typing import NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.evals.histories import split_history
from syncd.evals.logbook.versus import compare_iterations
from syncd.repo.checkout import Checkout
from syncd.report import charts
from syncd.storage.index.evals.queries import Logbook

_ITERATIONS_IN_TREND = 30


class SuiteRow(NamedTuple):
    name: str
    latest: Iteration | None
    verdict: str | None  # Against the iteration that the latest was made from.
    trend: charts.Line | None


class _Verdicts(dict[str, str]):
    """Verdicts by all that they depend on. Each takes reading every run of two iterations."""


def list_suite_names(checkout: Checkout) -> list[str]:
    """List the suites with results and then the rest. Those that HEAD lacks come last of each."""
    defined = set(checkout.definitions().names("suite"))
    recorded = set(Logbook(checkout.records().database).suites())

    def rank(name: str) -> tuple[bool, bool, str]:
        return name not in recorded, split_history(name)[0] not in defined, name

    return sorted(defined | recorded, key=rank)


def build_suite_row(checkout: Checkout, name: str) -> SuiteRow:
    logbook = Logbook(checkout.records().database)
    iterations = logbook.iterations(name)[-_ITERATIONS_IN_TREND:]
    if not iterations:
        return SuiteRow(name, latest=None, verdict=None, trend=None)
    rates = [iteration["pass_rate"] for iteration in iterations]
    trend = charts.sparkline(rates) if len(rates) > 1 else None
    return SuiteRow(name, iterations[-1], _find_verdict(checkout, logbook, iterations[-1]), trend)


def _find_verdict(checkout: Checkout, logbook: Logbook, latest: Iteration) -> str | None:
    before = logbook.find_previous(latest) if latest["complete"] else None
    if before is None:
        return None
    if logbook.find_confirmations(before["id"], latest["id"]):
        # Its fresh repeats arrive with no change to either iteration.
        return compare_iterations(logbook, before, latest)["verdict"]
    verdicts = checkout.cache(_Verdicts)
    key = repr((before, latest))
    if key not in verdicts:
        verdicts[key] = compare_iterations(logbook, before, latest)["verdict"]
    return verdicts[key]
