"""Where a suite's content came from, as far as git shows."""

from collections.abc import Callable

from syncd.evals.iteration import Origin
from syncd.evals.load import find_runnable_suite
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.storage.git import program
from syncd.storage.index.evals.queries import Logbook


def origin_of(
    checkout: Checkout, suite: Suite, logbook: Logbook, revision: Callable[[str], Revision]
) -> Origin:
    """Dirty only if this suite's own content is not that of HEAD."""
    commit, is_dirty = suite.library.commit, False
    if commit is None:
        return Origin(None, None)
    if suite.library.is_work_tree:
        committed = find_runnable_suite(revision(commit), suite.name)
        is_dirty = not (committed and suite.has_content_of(committed))
    version, existing = commit + "-dirty" * is_dirty, logbook.current(suite.content)
    if not existing and is_dirty and (edit := logbook.last_edit_of(suite.name, commit)):
        return Origin(version, edit["id"])
    if all(one == existing for one in logbook.iterations(suite.name)):
        return Origin(version, None)
    earlier = (
        commit
        if is_dirty
        else program.answer(checkout.location, "rev-parse", "-q", "--verify", f"{commit}^")
    )
    was = find_runnable_suite(revision(earlier), suite.name) if earlier else None
    parent = logbook.current(was.content) if was else None
    if not (earlier and parent) or parent == existing:
        return Origin(version, None)
    if existing is None:
        return Origin(version, parent["id"])
    first, is_older = existing["skill_version"] or "", existing["number"] < parent["number"]
    if first in (version, f"{earlier}-dirty") and not is_older:
        # Once committed, the last of several edits answers for them all.
        before = None if is_dirty else logbook.before(existing)
        follows_an_edit = before is not None and before["skill_version"] == f"{earlier}-dirty"
        return Origin(version, None, parent["id"] if follows_an_edit else None)
    # A merge or a squash also brings content that was measured elsewhere, but not from this line's own past.
    first = first.removesuffix("-dirty")
    has_come_back = is_older or checkout.store.contains(earlier, first)
    return Origin(version, parent["id"], parent["id"], has_come_back)
