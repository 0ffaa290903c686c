"""Appends records, as commits on a ref of their own. HEAD, the staging area and the work tree are never touched."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from filelock import FileLock, Timeout

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.storage.git import program
from syncd.storage.git.store import Head, Store
from syncd.storage.git.trees import with_files
from syncd.storage.records.layout import FORMAT, RECORDS, RecordRef, blob_file, new_id, record_file
from syncd.storage.records.merge import is_foreign, merged
from syncd.storage.records.record import Record as TypedRecord
from syncd.storage.records.tombstones import admitted

Record = dict[str, Any]

_LOCK_PATIENCE_SECONDS = 60
# Each loose object costs a flush to disk, and each pack slows every look-up until git gathers them.
_SMALLEST_BURST = 8


def draft(kind: str, author: tuple[str, str], head: Head) -> Record:
    record_id, stamp = new_id()
    return {
        "format": FORMAT,
        "id": record_id,
        "type": kind,
        "time": stamp,
        "author": "{} <{}>".format(*author),
        "branch": head.branch,
        "commit": head.commit,
    }


class Journal:
    """Exists only while the lock is held, which makes reading, deciding and appending one act."""

    def __init__(self, store: Store, remote: str, author: tuple[str, str]) -> None:
        self._store = store
        self._remote = remote
        self.author = author
        # The git of a killed writer may yet move the ref, after what this one decides by has been read.
        self._tips = {RECORDS: store.ref(RECORDS.ref)}

    def draft(self, kind: str) -> Record:
        return draft(kind, self.author, self._store.head())

    def append(
        self, message: str, records: Sequence[Record | TypedRecord], blobs: Sequence[bytes] = ()
    ) -> None:
        """One commit, on disk by the time this returns."""
        self.commit_files(RECORDS, message, _contents(records, blobs))

    def propose(
        self, message: str, records: Sequence[Record | TypedRecord], blobs: Sequence[bytes] = ()
    ) -> str:
        """The commit that `append` would make. It counts for nothing until it is absorbed."""
        return self._commit(RECORDS, message, _contents(records, blobs))

    def commit_files(self, shelf: RecordRef, message: str, contents: Mapping[str, bytes]) -> None:
        tip = self._tips[shelf] if shelf in self._tips else self._store.ref(shelf.ref)
        with self._store.burst() if len(contents) >= _SMALLEST_BURST else nullcontext():
            self._store.move_ref(shelf.ref, commit := self._commit(shelf, message, contents), tip)
        self._tips[shelf] = commit

    def absorb(self, shelf: RecordRef, other: str | None = None) -> tuple[str | None, str | None]:
        """Merges a commit, or what was last fetched, into the clone's own ref. Returns its tip before and after."""
        tip, fetched = (
            self._store.ref(shelf.ref),
            other or self._store.ref(shelf.tracking_ref(self._remote)),
        )
        commit = merged(self._store, shelf, self._remote, tip, fetched, self.author)
        if commit and commit != tip:
            self._store.move_ref(shelf.ref, commit, tip)
        self._tips[shelf] = commit
        return tip, commit

    def _commit(self, shelf: RecordRef, message: str, contents: Mapping[str, bytes]) -> str:
        store = self._store
        parent = store.ref(shelf.ref) or self._fetched(shelf)
        files = {
            path: store.write_blob(content)
            for path, content in admitted(store, self._remote, contents).items()
        }
        tree = with_files(store, store.tree_of(parent) if parent else None, files)
        return store.write_commit(tree, [parent] if parent else [], message + "\n", self.author)

    def _fetched(self, shelf: RecordRef) -> str | None:
        tip = self._store.ref(shelf.tracking_ref(self._remote))
        return None if tip is None or is_foreign(self._store, shelf, tip) else tip


def _contents(records: Sequence[Record | TypedRecord], blobs: Sequence[bytes]) -> dict[str, bytes]:
    contents = {blob_file(digest(blob)): blob for blob in blobs}
    for record in records:
        if isinstance(record, TypedRecord):  # SHIM: dicts go once every writer is typed
            record = record.to_json()
        text = json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
        contents[record_file(record["id"], record["time"])] = text.encode()
    return contents


@contextmanager
def open_journal(
    store: Store, remote: str, author: tuple[str, str] | None = None
) -> Iterator[Journal]:
    author = author or program.identity(store.location)
    file = store.location.of_clone("records.lock")
    os.makedirs(os.path.dirname(file), exist_ok=True)
    lock = FileLock(file)
    try:
        lock.acquire(timeout=_LOCK_PATIENCE_SECONDS, poll_interval=0.005)
    except Timeout:
        message = f"another syncd process has held the records for {_LOCK_PATIENCE_SECONDS} s"
        raise Fault(
            Code.RECORDS_BUSY, message, f"end the process that holds {file}, then try again"
        ) from None
    try:
        yield Journal(store, remote, author)
    finally:
        lock.release()
