"""Where an eval reads and writes the logbook. It needs no worktree, as a run in the background may outlive its own."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.store import Store
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records.queries import Records
from syncd.storage.records.journal import Journal, Record, draft, open_journal
from syncd.storage.records.layout import BLOBS, TRANSCRIPTS, blob_file
from syncd.storage.records.tombstones import known_tombstones, redacted_before
from syncd.storage.records.transcripts import Transcripts


class ResultRecorder:
    def __init__(self, store: Store, remote: str) -> None:
        common = store.location.common_dir
        self.location = store.location
        self.head = store.head()
        self._author = program.identity(store.location)
        self._remote = remote
        self._store = Store(Location(common, common, common))
        self._records = Records(self._store)

    def logbook(self) -> Logbook:
        self._records.refresh(self._remote)
        return Logbook(self._records.database)

    def snapshot(self, iteration: str) -> dict[str, Any]:
        return dict(
            json.loads(self._records.blob(self.logbook().snapshot_name(iteration)) or b"{}")
        )

    def require_unredacted(self, unforced_snapshot: str) -> None:
        """Forcing changes a snapshot's hash, and must be no way to record the same definitions again."""
        tombstones = known_tombstones(self._store, self._remote)
        if tombstones.reach(BLOBS):
            twins = (unforced_snapshot, *self.logbook().forced_snapshots(unforced_snapshot))
            if any(tombstones.name(blob_file(name)) for name in twins):
                raise redacted_before()

    def transcripts(self) -> Transcripts:
        return Transcripts(self._store, self._remote)

    def draft(self, kind: str, commit: str | None = None) -> Record:
        return draft(kind, self._author, self.head._replace(commit=commit or self.head.commit))

    def record(
        self,
        message: str,
        records: Sequence[Record],
        blobs: Sequence[bytes] = (),
        transcripts: Mapping[str, bytes] = {},
    ) -> None:
        """Transcripts go first, so that no record ever names one that a crash lost."""
        with self._journal() as journal:
            if transcripts:
                journal.commit_files(TRANSCRIPTS, message, transcripts)
            if records:
                journal.append(message, records, blobs)

    def close(self) -> None:
        self._records.database.close()
        self._store.close()

    def _journal(self) -> AbstractContextManager[Journal]:
        return open_journal(self._store, self._remote, self._author)
