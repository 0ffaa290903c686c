"""Where a suite's content came from, as far as git shows."""

from collections.abc import Callable

from syncd.evaluation.iterating import Origin
from syncd.evaluation.library import Library
from syncd.evaluation.suites import Suite
from syncd.git import program
from syncd.index.logbook import Logbook
from syncd.operations.checkout import Checkout
from syncd.operations.libraries import runnable_suite


def origin_of(checkout: Checkout, suite: Suite, logbook: Logbook, revision: Callable[[str], Library]) -> Origin:
    """Dirty only if this suite's own content is not that of HEAD."""
    commit, is_dirty = suite.library.commit, False
    if commit is None:
        return Origin(None, None)
    if suite.library.is_work_tree:
        committed = runnable_suite(revision(commit), suite.name)
        is_dirty = not (committed and suite.has_content_of(committed))
    parent, known = None, logbook.iterations(suite.name)
    # Content that has an older iteration may have come back, as by a revert.
    if known and logbook.current(suite.content) != known[-1]:
        earlier = commit if is_dirty else program.answer(checkout.location, "rev-parse", "-q", "--verify", f"{commit}^")
        was = runnable_suite(revision(earlier), suite.name) if earlier else None
        parent = logbook.last_edit_of(suite.name, commit) if is_dirty else None
        if parent is None and was:
            parent = logbook.current(was.content)
    return Origin(commit + "-dirty" * is_dirty, parent["id"] if parent else None)
