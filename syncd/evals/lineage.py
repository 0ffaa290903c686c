"""Where a suite's content came from, as far as git shows."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from syncd.base.replies.evals import Iteration
from syncd.evals.load import find_runnable_suite
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.storage.git import program
from syncd.storage.index.evals.queries import Logbook

_DIRTY = "-dirty"


class Origin(NamedTuple):
    """The commit that a suite's content is of, and the ids of the iterations that it follows."""

    # The commit, with -dirty if the suite's own content is not that commit's.
    version: str | None = None
    # The iteration that it was made from.
    parent: str | None = None
    # The iteration of the commit before, if the content was first measured on top of another.
    replaced: str | None = None
    # Whether it is earlier content that is back, as by a revert.
    has_come_back: bool = False


def is_committed(version: str | None) -> bool:
    return version is not None and not version.endswith(_DIRTY)


def trace_origin(
    checkout: Checkout, suite: Suite, logbook: Logbook, load_revision: Callable[[str], Revision]
) -> Origin:
    commit = suite.revision.commit
    if commit is None:
        return Origin()

    @cache  # Hashing the cases of a large suite takes seconds.
    def find_suite(at: str) -> Suite | None:
        return find_runnable_suite(load_revision(at), suite.name)

    is_dirty = suite.revision.is_work_tree and _differs_from(suite, find_suite(commit))
    version = commit + _DIRTY if is_dirty else commit

    existing = logbook.find_current(suite.content)
    last_edit = logbook.find_last_edit(suite.name, commit)
    if is_dirty and last_edit and not existing:
        return Origin(version, parent=last_edit["id"])
    if all(iteration == existing for iteration in logbook.iterations(suite.name)):
        return Origin(version)

    base = commit if is_dirty else _find_parent_commit(checkout, commit)
    if not base:
        return Origin(version)
    base_suite = find_suite(base)
    parent = logbook.find_current(base_suite.content) if base_suite else None
    if parent is None or parent == existing:
        return Origin(version)
    if existing is None:
        return Origin(version, parent=parent["id"])
    return _trace_measured_content(checkout, logbook, version, existing, base, parent)


def find_suite_iteration(revision: Revision, name: str, logbook: Logbook) -> Iteration | None:
    """Return the results of a suite as a revision has it."""
    suite = find_runnable_suite(revision, name)
    return logbook.find_current(suite.content) if suite else None


def _trace_measured_content(
    checkout: Checkout,
    logbook: Logbook,
    version: str,
    existing: Iteration,
    base: str,
    parent: Iteration,
) -> Origin:
    """Trace content that has an iteration already. `parent` is that of the commit `base`."""
    first_version = existing["skill_version"] or ""
    edit_of_base = base + _DIRTY
    is_older = existing["number"] < parent["number"]
    if first_version in (version, edit_of_base) and not is_older:
        # Once committed, the last of several edits answers for them all.
        previous = logbook.find_previous(existing) if is_committed(version) else None
        if previous and previous["skill_version"] == edit_of_base:
            return Origin(version, replaced=parent["id"])
        return Origin(version)
    # A merge or a squash also brings content that was measured before, but not in this history.
    has_come_back = is_older or checkout.store.contains(base, first_version.removesuffix(_DIRTY))
    return Origin(version, parent=parent["id"], replaced=parent["id"], has_come_back=has_come_back)


def _differs_from(suite: Suite, other: Suite | None) -> bool:
    return other is None or not suite.has_same_content(other)


def _find_parent_commit(checkout: Checkout, commit: str) -> str | None:
    return program.answer(checkout.location, "rev-parse", "-q", "--verify", f"{commit}^")
