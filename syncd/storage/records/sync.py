"""Exchanges records with a remote: fetch, merge, push, and again if another clone got in first."""

import random
import re
import time
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.storage.git import program
from syncd.storage.git.remotes import Rejected, Remote
from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_commits
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORD_REFS, TOMBSTONES, RecordRef
from syncd.storage.records.merge import is_foreign, merge_commits
from syncd.storage.records.tombstones import load_tombstones

MOST_TRIES = 12
_FETCH_RETRIES = 2
_CONTENTION = re.compile(
    r"cannot lock ref|failed to (update|lock)|incorrect old value|already exists|fetch first"
)


class Exchange(NamedTuple):
    """How many files went each way, and anything that the user should hear of."""

    received: int = 0
    sent: int = 0
    # The remote has no other branch yet, and a forge makes its first branch the default.
    is_too_early: bool = False
    # The push went to another repository than the one that is fetched from.
    is_elsewhere: bool = False
    # The commit at which the branch held other files, and no records.
    replaced: str | None = None


class Pusher:
    """Pushes to one branch of a remote that other clones push to as well."""

    def __init__(self, store: Store, remote: Remote, target: RecordRef) -> None:
        self._store = store
        self._remote = remote
        self._target = target
        self._tracking_ref = target.tracking_ref(remote.name)
        self._branches: dict[str, str] | None = None  # As they were after the last lost race.

    def fetch(self) -> str | None:
        """Return the branch's tip on the remote, once this clone has it."""
        branches = self._remote.branches() if self._branches is None else self._branches
        theirs = branches.get(self._target.branch)
        if not theirs or theirs == self._store.ref(self._tracking_ref):
            return theirs
        self._store.clear_stale_lock(self._tracking_ref)
        self._fetch_with_retries()
        return self._store.ref(self._tracking_ref)

    def push(self, commit: str, theirs: str | None, attempt: int) -> Exchange | None:
        """Push to the branch, last seen at `theirs`. None means that another clone got in first."""
        remote = self._remote
        branch = self._target.branch
        try:
            has_moved = remote.push(commit, branch)
        except Rejected as rejection:
            # Without jitter, clones that lost together would try again together.
            time.sleep(random.uniform(0, min(0.1 * 2**attempt, 3)))
            self._branches = remote.branches()
            if self._branches.get(branch) != theirs or _CONTENTION.search(str(rejection)):
                return None
            raise Fault(
                Code.PUSH_REJECTED,
                f"{remote.name} did not take {branch}: {rejection}",
                "the records are safe here; "
                "let this account push it, or set records.push to none in .syncd.yaml",
            ) from None
        is_elsewhere = remote.has_push_url() and remote.branches().get(branch) == theirs
        # git moves the tracking ref only if the clone's refspec covers it, but then for any URL.
        self._set_tracking_ref(theirs if is_elsewhere else commit)
        sent = _count_new_files(self._store, self._target, theirs, commit) if has_moved else 0
        return Exchange(sent=sent, is_elsewhere=is_elsewhere)

    def busy_error(self) -> Fault:
        where = f"{self._target.branch} on {self._remote.name}"
        return Fault(
            Code.REMOTE_BUSY,
            f"{where} changed during each of {MOST_TRIES} tries",
            "the records are safe here; try again",
        )

    def _fetch_with_retries(self) -> None:
        for retries_left in range(_FETCH_RETRIES, -1, -1):
            try:
                self._remote.fetch(self._target.branch, self._tracking_ref)
                return
            except Fault as fault:
                # The user's own `git fetch` may be moving the same ref.
                if not (retries_left and _CONTENTION.search(fault.message)):
                    raise
            time.sleep(random.uniform(0.05, 0.3))

    def _set_tracking_ref(self, commit: str | None) -> None:
        self._store.clear_stale_lock(self._tracking_ref)
        if commit:
            program.attempt(self._store.location, "update-ref", self._tracking_ref, commit)
        else:
            program.attempt(self._store.location, "update-ref", "-d", self._tracking_ref)


def exchange_files(store: Store, remote: Remote, target: RecordRef, *, may_push: bool) -> Exchange:
    """Take in the remote's files, and send it those that it lacks."""
    pusher = Pusher(store, remote, target)
    received = 0
    for attempt in range(MOST_TRIES):
        theirs = pusher.fetch()
        # The lock is taken for the merge alone, so a slow network never holds up a writer.
        with open_journal(store, remote.name) as journal:
            before, ours = journal.absorb(target)
        received += _count_new_files(store, target, before, ours)
        if not may_push or ours is None or ours == theirs:
            return Exchange(received)
        if theirs is None and not _has_users_branch(remote):
            return Exchange(received, is_too_early=True)
        pushed = pusher.push(ours, theirs, attempt)
        if pushed is not None:
            replaced = theirs if theirs and is_foreign(store, target, theirs) else None
            return pushed._replace(received=received, replaced=replaced)
    raise pusher.busy_error()


def withdraw_redacted(store: Store, remote: Remote, target: RecordRef) -> None:
    """Take redacted files off a branch that this clone does not push to, and send nothing else."""
    if not load_tombstones(store, remote.name).reaches(target.folder):
        return
    pusher = Pusher(store, remote, target)
    for attempt in range(MOST_TRIES):
        theirs = pusher.fetch()
        author = program.read_identity(store.location)
        commit = merge_commits(store, target, remote.name, ours=None, theirs=theirs, author=author)
        if commit is None or commit == theirs:
            return
        if pusher.push(commit, theirs, attempt) is not None:
            return
    raise pusher.busy_error()


def _count_new_files(store: Store, target: RecordRef, old: str | None, new: str | None) -> int:
    added = (file for file, old_blob, _ in diff_commits(store, old, new) if old_blob is None)
    return sum(file.startswith((target.folder, TOMBSTONES)) for file in added)


def _has_users_branch(remote: Remote) -> bool:
    """Return whether each repository that is pushed to has a branch other than syncd's."""
    own_branches = {target.branch for target in RECORD_REFS}
    return all(remote.branches(url).keys() - own_branches for url in remote.push_urls())
