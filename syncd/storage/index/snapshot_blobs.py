"""Finds the snapshots, and other files, that the records index has read."""

from syncd.storage.index.database import Database
from syncd.storage.records.layout import blob_file


def find_snapshot_blob(database: Database, snapshot: str) -> str | None:
    """Return the git id of a snapshot, if it is here and was understood."""
    return find_blob(database, blob_file(snapshot))


def find_blob(database: Database, file: str) -> str | None:
    """Return the git id of any file of the records, on the same terms."""
    sql = "SELECT blob FROM _files WHERE file = ? AND file NOT IN (SELECT file FROM _skipped)"
    blob: str | None = database.value(sql, file)
    return blob
