"""Clears redacted text out of what lies beside the index: its write-ahead log, and copies."""

import contextlib
import os

from syncd.storage.index.database import Database

# A file and not a row, as it must outlive a crash, and a reader that pins the log for a while.
_MARK_SUFFIX = ".unswept"


def request_scrub(database: Database) -> None:
    if not database.is_in_memory:
        with open(database.file + _MARK_SUFFIX, "wb"):
            pass


def scrub_if_requested(database: Database, seconds: float = 0.2) -> bool:
    """Scrub, outside any transaction. False if another process is still reading the old pages."""
    if database.is_in_memory or not os.path.exists(database.file + _MARK_SUFFIX):
        return True
    _delete_copies(database.file)
    if not _truncate_log(database, seconds):
        return False
    with contextlib.suppress(FileNotFoundError):
        os.unlink(database.file + _MARK_SUFFIX)
    return True


def _delete_copies(index_file: str) -> None:
    """Delete the copies of transcripts, and the indexes of other releases."""
    import shutil

    folder, own_name = os.path.split(index_file)
    shutil.rmtree(os.path.join(folder, "transcripts"), ignore_errors=True)
    for name in os.listdir(folder):
        if name.startswith("records-") and not name.startswith(own_name):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(folder, name))


def _truncate_log(database: Database, seconds: float) -> bool:
    with database.waiting_at_most(seconds):
        was_blocked = database.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not was_blocked
