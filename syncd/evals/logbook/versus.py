"""Sets one iteration against another, with the fresh repeats that were run for the two."""

from typing import NamedTuple

from syncd.base.replies.evals import Breach, Comparison, Iteration
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.confirm import Batch, Repeats
from syncd.core.engine.scores.limits import find_breaches
from syncd.core.engine.scores.statistics import EPSILON
from syncd.evals.suite import Suite
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import Confirmation


class Side(NamedTuple):
    """The results of a branch, or of its base."""

    iteration: Iteration  # The one that counts.
    set_aside: Iteration | None = None  # A forced one, which would flatter the branch.


def choose_side(logbook: Logbook, suite: Suite, *, is_base: bool) -> Side | None:
    """Choose the results that a branch is judged by, so that --force cannot fish for better."""
    current = logbook.find_current(suite.content)
    if current is None:
        return None
    first = logbook.find_first_complete(suite.content)
    if first is None or first == current:
        return Side(current)
    gain = (current["pass_rate"] or 0) - (first["pass_rate"] or 0)
    if is_base:
        flatters = gain < -EPSILON
    else:
        had_breach = bool(list_breaches(logbook, suite, first))
        flatters = gain > EPSILON or (had_breach and not list_breaches(logbook, suite, current))
    return Side(first, set_aside=current) if flatters else Side(current)


def list_breaches(logbook: Logbook, suite: Suite, iteration: Iteration) -> list[Breach]:
    return find_breaches(suite.document, logbook.runs(iteration["id"]))


def compare_iterations(logbook: Logbook, before: Iteration, after: Iteration) -> Comparison:
    old_runs = logbook.runs(before["id"])
    new_runs = logbook.runs(after["id"])
    return compare_runs(before, old_runs, after, new_runs, load_batches(logbook, before, after))


def load_batches(logbook: Logbook, before: Iteration, after: Iteration) -> list[Batch]:
    confirmations = logbook.find_confirmations(before["id"], after["id"])
    return [_load_batch(logbook, confirmation) for confirmation in confirmations]


def _load_batch(logbook: Logbook, confirmation: Confirmation) -> Batch:
    """Load the cases that have all their repeats. Those that are missing may be the hard ones."""
    cases = []
    for entry in confirmation.cases:
        old = logbook.find_graded_results(confirmation.list_gradings(entry.before))
        new = logbook.find_graded_results(confirmation.list_gradings(entry.after))
        if len(old) == len(new) == confirmation.repeats:
            cases.append(Repeats(entry.case, old, new))
    return Batch(cases, confirmation.among)
