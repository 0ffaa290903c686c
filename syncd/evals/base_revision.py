"""The revision that `eval --confirm` compares with: the one that a review would."""

from functools import cached_property

from syncd.evals.load import find_runnable_suite
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.git.branches import find_merge_base


class BaseRevision:
    """The commit at which `head` left the branch `base`."""

    def __init__(self, checkout: Checkout, head: Revision, base: str) -> None:
        commit = find_merge_base(checkout.store, base, checkout.remote(), head.commit)
        self.revision = load_revision_quietly(checkout, commit, lasting=True)
        self._checkout = checkout
        self._head = head

    def find_suite(self, name: str) -> Suite | None:
        """Return what a suite of the branch was at the base, under whatever name."""
        if name not in self.revision.names("suite"):
            name = self._former_names.get(("suite", name), name)
        return find_runnable_suite(self.revision, name)

    @cached_property
    def _former_names(self) -> dict[tuple[str, str], str]:
        # These are slow to load, and few evals meet a renamed suite.
        from syncd.core.diff.revisions import RevisionDiff
        from syncd.repo.check import load_catalog

        old = load_catalog(self._checkout, self.revision.source)
        new = load_catalog(self._checkout, self._head.source)
        return RevisionDiff(old, new).former
