"""Finds the snapshots that the records index has read."""

from syncd.storage.index.database import Database
from syncd.storage.records.layout import blob_file


def find_snapshot_blob(database: Database, snapshot: str) -> str | None:
    """Return the git id of a snapshot, if it is here and was understood."""
    blob: str | None = database.value(
        "SELECT blob FROM _files WHERE file = ? AND file NOT IN (SELECT file FROM _skipped)",
        blob_file(snapshot),
    )
    return blob
