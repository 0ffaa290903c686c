"""Where a running eval reads and writes the logbook."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.location import Location
from syncd.base.wording import counted
from syncd.evals.events import AttemptEnded, Event, OutputMade, Progress
from syncd.storage.git import program
from syncd.storage.git.store import Store
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.records.queries import Records
from syncd.storage.records.eval_records import AttemptRecord, SuiteSnapshot
from syncd.storage.records.journal import draft, open_journal
from syncd.storage.records.layout import BLOBS, TRANSCRIPTS, blob_file
from syncd.storage.records.record import Record
from syncd.storage.records.tombstones import load_tombstones, redacted_snapshot_error
from syncd.storage.records.transcripts import Transcripts


class ResultRecorder:
    """The clone's logbook. It needs no worktree, as a run in the background may outlive its own."""

    def __init__(self, store: Store, remote: str, actor: str | None) -> None:
        common_dir = store.location.common_dir
        self.location = store.location
        self.head = store.head()
        self._author = program.read_identity(store.location)
        self._actor = actor
        self._remote = remote
        self._store = Store(Location(common_dir, common_dir, common_dir))
        self._records = Records(self._store)

    def open_logbook(self) -> Logbook:
        """Return the logbook, with all that has been recorded so far."""
        self._records.refresh(self._remote)
        return Logbook(self._records.database)

    def open_transcripts(self) -> Transcripts:
        return Transcripts(self._store, self._remote)

    def load_snapshot(self, iteration_id: str) -> SuiteSnapshot:
        name = self.open_logbook().snapshot_name(iteration_id)
        return dict(json.loads(self._records.blob(name) or b"{}"))

    def require_unredacted(self, unforced_snapshot: str) -> None:
        """Raise Refusal if this snapshot was redacted, or a forced one of the same definitions.

        Forcing changes a snapshot's hash, and must be no way to record those definitions again.
        """
        tombstones = load_tombstones(self._store, self._remote)
        if not tombstones.reaches(BLOBS):
            return
        forced = self.open_logbook().forced_snapshots(unforced_snapshot)
        if any(tombstones.covers(blob_file(name)) for name in (unforced_snapshot, *forced)):
            raise redacted_snapshot_error()

    def draft_header(self, record_type: str, commit: str | None) -> dict[str, Any]:
        """Return the fields that every record has. `commit` is the one that is evaluated."""
        head = self.head._replace(commit=commit or self.head.commit)
        return draft(record_type, self._author, self._actor, head)

    def commit(
        self,
        message: str,
        records: Sequence[Record] = (),
        *,
        blobs: Sequence[bytes] = (),
        transcripts: Mapping[str, bytes] | None = None,
    ) -> None:
        with open_journal(self._store, self._remote, self._author) as journal:
            # Transcripts go first, so that no record ever names one that a crash lost.
            if transcripts:
                journal.commit_files(TRANSCRIPTS, message, transcripts)
            if records:
                journal.append(message, records, blobs)

    def close(self) -> None:
        self._records.database.close()
        self._store.close()


class RecordingListener:
    """Commits the outputs and attempts of a running suite, a burst of events at a time.

    What happens during one commit goes into the next, so a fast run costs few commits.
    """

    def __init__(self, recorder: ResultRecorder) -> None:
        self._recorder = recorder
        self._transcripts: dict[str, bytes] = {}
        self._attempts: dict[str, AttemptRecord] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case OutputMade(transcript=transcript):
                self._transcripts[transcript.file] = transcript.content
            case AttemptEnded(record=record):
                self._attempts[record.id] = record
            case Progress(suite=suite):
                self._commit_burst(suite)

    def _commit_burst(self, suite: str) -> None:
        if self._attempts:
            summary = counted(len(self._attempts), "attempt")
        elif self._transcripts:
            summary = counted(len(self._transcripts), "output")
        else:
            return
        attempts = list(self._attempts.values())
        self._recorder.commit(f"{suite}: {summary}", attempts, transcripts=self._transcripts)
        # They are dropped last. If Ctrl-C lands before that, writing them again changes nothing.
        self._attempts = {}
        self._transcripts = {}
