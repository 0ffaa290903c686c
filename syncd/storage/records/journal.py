"""Appends records, as commits on a ref of their own.

HEAD, the staging area and the work tree are never touched.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from syncd.base.canonical import digest
from syncd.storage.git import program
from syncd.storage.git.store import Head, Store
from syncd.storage.git.trees import edit_tree
from syncd.storage.records.clock import new_id
from syncd.storage.records.layout import FORMAT, RECORDS, RecordRef, blob_file, record_file
from syncd.storage.records.lock import hold_records_lock
from syncd.storage.records.merge import is_foreign, merge_commits
from syncd.storage.records.record import Record, encode_readably
from syncd.storage.records.tombstones import drop_redacted


def format_author(author: tuple[str, str]) -> str:
    name, email = author
    return f"{name} <{email}>"


def draft(kind: str, author: tuple[str, str], actor: str | None, head: Head) -> dict[str, Any]:
    """Return the fields that every record has, for a new one of this type."""
    record_id, time = new_id()
    return {
        "format": FORMAT,
        "id": record_id,
        "type": kind,
        "time": time,
        "author": format_author(author),
        "actor": actor or format_author(author),
        "branch": head.branch,
        "commit": head.commit,
    }


class Journal:
    """The writer of a clone's records.

    It exists only while the lock is held, which makes reading, deciding and appending one act.
    """

    def __init__(
        self, store: Store, remote: str, author: tuple[str, str], actor: str | None
    ) -> None:
        self._store = store
        self._remote = remote
        self.author = author
        self.actor = actor or format_author(author)
        # The git user alone may be a person or any of their agents.
        self.is_actor_named = bool(actor)
        # The git process of a killed writer may still move the ref, after this writer has read the
        # records and decided. So the ref may move only from where it is now.
        self._tips = {RECORDS: store.ref(RECORDS.ref)}

    def draft(self, kind: str) -> dict[str, Any]:
        """Return the fields that every record has, for a new one of this type."""
        return draft(kind, self.author, self.actor, self._store.head())

    def append(self, message: str, records: Sequence[Record], blobs: Sequence[bytes] = ()) -> None:
        """Add records and snapshots in one commit, which is on disk when this returns."""
        self.commit_files(RECORDS, message, _encode_files(records, blobs))

    def propose(self, message: str, records: Sequence[Record], blobs: Sequence[bytes] = ()) -> str:
        """Write the commit that `append` would. It counts for nothing until it is absorbed."""
        with self._store.writing_loose_batch():
            return self._write_commit(RECORDS, message, _encode_files(records, blobs))

    def commit_files(self, target: RecordRef, message: str, contents: Mapping[str, bytes]) -> None:
        """Add files to one of the clone's refs, in one commit."""
        tip = self._tips[target] if target in self._tips else self._store.ref(target.ref)
        with self._store.writing_pack():
            commit = self._write_commit(target, message, contents)
            self._store.move_ref(target.ref, commit, tip)
        self._tips[target] = commit

    def absorb(self, target: RecordRef, other: str | None = None) -> tuple[str | None, str | None]:
        """Merge the commit `other`, or else what was last fetched, into the clone's own ref.

        Return the ref's tip before and after.
        """
        tip = self._store.ref(target.ref)
        incoming = other or self._store.ref(target.tracking_ref(self._remote))
        commit = merge_commits(self._store, target, self._remote, tip, incoming, self.author)
        if commit and commit != tip:
            self._store.move_ref(target.ref, commit, tip)
        self._tips[target] = commit
        return tip, commit

    def _write_commit(self, target: RecordRef, message: str, contents: Mapping[str, bytes]) -> str:
        store = self._store
        parent = store.ref(target.ref) or self._find_fetched_tip(target)
        allowed = drop_redacted(store, self._remote, contents)
        blobs = {file: store.write_blob(content) for file, content in allowed.items()}
        tree = edit_tree(store, store.find_tree(parent) if parent else None, blobs)
        return store.write_commit(tree, [parent] if parent else [], message + "\n", self.author)

    def _find_fetched_tip(self, target: RecordRef) -> str | None:
        tip = self._store.ref(target.tracking_ref(self._remote))
        if tip is None or is_foreign(self._store, target, tip):
            return None
        return tip


@contextmanager
def open_journal(
    store: Store, remote: str, author: tuple[str, str] | None = None, actor: str | None = None
) -> Iterator[Journal]:
    """Hold the lock on the clone's records for the length of the block."""
    author = author or program.read_identity(store.location)
    with hold_records_lock(store.location.clone_path("records.lock")):
        yield Journal(store, remote, author, actor)


def _encode_files(records: Sequence[Record], blobs: Sequence[bytes]) -> dict[str, bytes]:
    contents = {blob_file(digest(blob)): blob for blob in blobs}
    for record in records:
        contents[record_file(record.id, record.time)] = encode_readably(record.to_json())
    return contents
