"""Compares two iterations of a suite, or its results with two subjects."""

from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option, Run
from syncd.base.replies.evals import Comparison
from syncd.evals.histories import name_history, split_history
from syncd.evals.logbook.lookup import History
from syncd.evals.logbook.versus import compare_iterations
from syncd.repo.checkout import Checkout


def compare(
    checkout: Checkout,
    suite: str,
    before: str | int | None = None,
    after: str | int | None = None,
    *,
    subjects: Sequence[str] = (),
) -> Comparison:
    """Compare two iterations, each given as a number, an id or a revision.

    By default they are the present iteration and the one before it. With two `subjects`, they are
    the present iteration of each. One subject is compared with the suite's own.
    """
    subjects = [subjects] if isinstance(subjects, str) else subjects
    if subjects and before is None and after is None:
        return _compare_subjects(checkout, suite, subjects)
    if subjects:
        example = Call("compare", name_history(suite, subjects[0]), "1", "2")
        hint = Hint(example, " compares two iterations of one subject")
        raise UsageError(Code.USAGE, "subjects are compared at their present iterations", hint)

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


def _compare_subjects(checkout: Checkout, suite: str, subjects: Sequence[str]) -> Comparison:
    if len(subjects) > 2:
        hint = Hint("give ", Option("with"), " once or twice")
        raise UsageError(Code.USAGE, f"a comparison has two sides, not {len(subjects)}", hint)
    names = [suite, *(name_history(split_history(suite)[0], subject) for subject in subjects)]
    first, second = (History(checkout, name) for name in names[-2:])
    if first.suite == second.suite:
        raise UsageError(Code.USAGE, f"both sides are {first.suite}", "name two subjects")
    old = first.resolve_iteration(None)
    new = second.resolve_iteration(None)
    first.warn_if_incomplete(old)
    second.warn_if_incomplete(new)
    return compare_iterations(second.logbook, old, new)
