"""Clears redacted text out of what lies beside the index's tables: its write-ahead log, and copies."""

import contextlib
import os

from syncd.storage.index.database import Database

# A file and not a row, as it must outlive a crash, and a reader that pins the log for a while.
_MARK = ".unswept"


def note_unswept(database: Database) -> None:
    if not database.is_in_memory:
        with open(database.file + _MARK, "wb"):
            pass


def sweep(database: Database, seconds: float = 0.2) -> bool:
    """Outside any transaction. False if another process is still reading the old pages."""
    if database.is_in_memory or not os.path.exists(database.file + _MARK):
        return True
    import shutil

    folder, own = os.path.split(database.file)
    shutil.rmtree(os.path.join(folder, "transcripts"), ignore_errors=True)
    for name in os.listdir(folder):
        if name.startswith("records-") and not name.startswith(own):  # another release's index
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(folder, name))
    patience = database.value("PRAGMA busy_timeout")
    database.run(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
    try:
        if database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            return False
    finally:
        database.run(f"PRAGMA busy_timeout = {patience}")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(database.file + _MARK)
    return True
