"""Tells a branch's records from those of a merged branch that had the same name."""

from syncd.review.cover.history import BaseHistory
from syncd.review.cover.sources import Sources
from syncd.storage.git.branches import Branch
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Versions
from syncd.storage.index.records.queries import Records


def exclude_merged_work(store: Store, branch: Branch, records: Records) -> Branch:
    """Return the branch as it is since the last walk under its name whose work is in the base."""
    history = BaseHistory(Versions(store), branch.merge_base)
    for walk in reversed(Sources(branch, records, fork=None).on_branch):
        changes = {file: change for file, change in walk.work.changes.items() if not change.loose}
        if changes and all(history.has_received(walk.since, *item) for item in changes.items()):
            return branch._replace(named_since=walk.records[-1].id)
    return branch
