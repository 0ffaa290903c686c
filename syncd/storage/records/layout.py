"""Where records, snapshots, transcripts and tombstones live in git."""

from typing import NamedTuple

FORMAT = 1


class RecordRef(NamedTuple):
    """A ref whose files only a tombstone removes.

    It is a branch on the remote alone, where the user's `git push --all` cannot disturb it.
    """

    ref: str
    branch: str
    folder: str

    def tracking_ref(self, remote: str) -> str:
        return f"refs/remotes/{remote}/{self.branch}"


RECORDS = RecordRef("refs/syncd/records", "syncd-records", "records/")
TRANSCRIPTS = RecordRef("refs/syncd/transcripts", "syncd-transcripts", "transcripts/")
RECORD_REFS = (RECORDS, TRANSCRIPTS)

# These two folders lie beside the records.
BLOBS = "blobs/"
TOMBSTONES = "tombstones/"

REMOVABLE = (RECORDS.folder, BLOBS, TRANSCRIPTS.folder)


def record_file(record_id: str, time: str) -> str:
    """Return a record's path. It is sharded by time, as an append rewrites every tree above it."""
    month, day, hour, minute = time[:7], time[8:10], time[11:13], time[14:16]
    return f"{RECORDS.folder}{month}/{day}/{hour}/{minute}/{record_id}.json"


def blob_file(digest: str) -> str:
    return f"{BLOBS}{digest[:2]}/{digest}.json"


def extract_id(file: str) -> str:
    stem = file.rpartition("/")[2].removesuffix(".json")
    return stem.rpartition("-")[2] if file.startswith(TRANSCRIPTS.folder) else stem
