"""Compares two iterations of a suite."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.base.replies.evals import Comparison
from syncd.evals.logbook.lookup import History
from syncd.evals.logbook.versus import compare_iterations
from syncd.repo.checkout import Checkout


def compare(
    checkout: Checkout, suite: str, before: str | int | None = None, after: str | int | None = None
) -> Comparison:
    """Compare two iterations, each given as a number, an id or a revision.

    By default they are the present iteration and the one before it.
    """
    history = History(checkout, suite)
    new = history.resolve_iteration(after)
    old = history.before(new) if before is None else history.resolve_iteration(before)
    if old is None:
        message = f"{history.suite} has no complete iteration before {new['number']}"
        hint = Hint("name two to compare, or change something and ", Run("eval"))
        raise Refusal(Code.NO_RESULTS, message, hint)
    history.warn_if_incomplete(old)
    history.warn_if_incomplete(new)
    return compare_iterations(history.logbook, old, new)
