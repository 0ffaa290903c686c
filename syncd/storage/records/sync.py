"""Exchanges records with a remote: fetch, merge by union, push, and try again if another clone got in first."""

import random
import re
import time
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.storage.git import program
from syncd.storage.git.remotes import Rejected, Remote
from syncd.storage.git.store import Store
from syncd.storage.git.trees import changed_files
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import SHELVES, TOMBSTONES, RecordRef
from syncd.storage.records.merge import is_foreign, merged
from syncd.storage.records.tombstones import known_tombstones

MOST_TRIES = 12
_CONTENTION = re.compile(
    r"cannot lock ref|failed to (update|lock)|incorrect old value|already exists|fetch first"
)


class Exchange(NamedTuple):
    received: int
    sent: int
    is_too_early: bool = (
        False  # The remote has no other branch yet, and a forge makes its first the default.
    )
    is_elsewhere: bool = (
        False  # The push went to another repository than the one that is fetched from.
    )
    replaced: str | None = None  # The branch held no records, but other files, at this commit.


class Pusher:
    """Pushes to one branch of a remote that other clones push to as well."""

    def __init__(self, store: Store, remote: Remote, shelf: RecordRef) -> None:
        self.branches: dict[str, str] = {}  # as they were after the last race that was lost
        self._store, self._remote, self._shelf = store, remote, shelf

    def push(self, commit: str, theirs: str | None, attempt: int) -> Exchange | None:
        """`theirs` is where the branch was last seen. None means that another clone got in first."""
        store, remote, shelf = self._store, self._remote, self._shelf
        try:
            has_moved = remote.push(commit, shelf.branch)
        except Rejected as rejection:
            # Without jitter, clones that lost together would try again together.
            time.sleep(random.uniform(0, min(0.1 * 2**attempt, 3)))
            self.branches = remote.branches()
            if self.branches.get(shelf.branch) == theirs and not _CONTENTION.search(str(rejection)):
                hint = "the records are safe here; let this account push it, or set records.push to none in .syncd.yaml"
                raise Fault(
                    Code.PUSH_REJECTED,
                    f"{remote.name} did not take {shelf.branch}: {rejection}",
                    hint,
                ) from None
            return None
        is_elsewhere = remote.has_push_url() and remote.branches().get(shelf.branch) == theirs
        # git moves the tracking ref only where the clone's refspec covers the branch, and then whatever the URL.
        seen, tracking = theirs if is_elsewhere else commit, shelf.tracking_ref(remote.name)
        store.clear_stale_lock(tracking)
        program.attempt(
            store.location, "update-ref", *((tracking, seen) if seen else ("-d", tracking))
        )
        return Exchange(
            0,
            count_new(store, shelf, theirs, commit) if has_moved else 0,
            is_elsewhere=is_elsewhere,
        )

    def gave_up(self) -> Fault:
        message = (
            f"{self._shelf.branch} on {self._remote.name} changed during each of {MOST_TRIES} tries"
        )
        return Fault(Code.REMOTE_BUSY, message, "the records are safe here; try again")


def exchange(store: Store, remote: Remote, shelf: RecordRef, may_push: bool) -> Exchange:
    pusher = Pusher(store, remote, shelf)
    received = 0
    for attempt in range(MOST_TRIES):
        theirs = _fetched(store, remote, shelf, pusher.branches if attempt else remote.branches())
        before, ours = _absorb(store, remote, shelf)
        received += count_new(store, shelf, before, ours)
        if not may_push or ours in (None, theirs):
            return Exchange(received, 0)
        assert ours is not None
        if theirs is None and not all(_has_other_branch(remote, url) for url in remote.push_urls()):
            return Exchange(received, 0, is_too_early=True)
        if pushed := pusher.push(ours, theirs, attempt):
            replaced = theirs if theirs and is_foreign(store, shelf, theirs) else None
            return pushed._replace(received=received, replaced=replaced)
    raise pusher.gave_up()


def withdraw(store: Store, remote: Remote, shelf: RecordRef) -> None:
    """Takes redacted files off a branch that this clone does not push to, and sends nothing of its own."""
    if not known_tombstones(store, remote.name).reach(shelf.folder):
        return
    pusher = Pusher(store, remote, shelf)
    for attempt in range(MOST_TRIES):
        theirs = _fetched(store, remote, shelf, pusher.branches if attempt else remote.branches())
        commit = merged(store, shelf, remote.name, None, theirs, program.identity(store.location))
        if commit is None or commit == theirs or pusher.push(commit, theirs, attempt):
            return
    raise pusher.gave_up()


def count_new(store: Store, shelf: RecordRef, old: str | None, new: str | None) -> int:
    trees = (store.tree_of(commit) if commit else None for commit in (old, new))
    changes = changed_files(store, next(trees), next(trees))
    return sum(
        file.startswith((shelf.folder, TOMBSTONES)) and was is None for file, was, _ in changes
    )


def _absorb(store: Store, remote: Remote, shelf: RecordRef) -> tuple[str | None, str | None]:
    # The lock is taken for the merge alone, so a slow network never holds up a writer.
    with open_journal(store, remote.name) as journal:
        return journal.absorb(shelf)


def _fetched(
    store: Store, remote: Remote, shelf: RecordRef, branches: dict[str, str]
) -> str | None:
    """The remote's tip, once this clone has it."""
    theirs, tracking = branches.get(shelf.branch), shelf.tracking_ref(remote.name)
    if theirs and theirs != store.ref(tracking):
        store.clear_stale_lock(tracking)
        _fetch(remote, shelf)
        return store.ref(tracking)
    return theirs


def _fetch(remote: Remote, shelf: RecordRef) -> None:
    for tries_left in (2, 1, 0):
        try:
            return remote.fetch(shelf.branch, shelf.tracking_ref(remote.name))
        except Fault as fault:
            # The user's own `git fetch` may be moving the same ref.
            if not (tries_left and _CONTENTION.search(fault.message)):
                raise
            time.sleep(random.uniform(0.05, 0.3))
    return None


def _has_other_branch(remote: Remote, url: str) -> bool:
    return bool(remote.branches(url).keys() - {shelf.branch for shelf in SHELVES})
