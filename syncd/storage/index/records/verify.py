"""Holds a project's latest record against git, before another is built on it."""

import json

from syncd.storage.git.store import Store
from syncd.storage.index.database import Database
from syncd.storage.index.errors import Unusable
from syncd.storage.index.snapshot_blobs import find_blob
from syncd.storage.records.layout import record_file

_HEAD = """
SELECT r.id, r.time, r.body, l.sequence
FROM _heads h JOIN records r ON r.id = h.record JOIN _lines l ON l.id = r.id
WHERE h.project = ?"""
_LAST_SEQUENCE = "SELECT max(sequence) FROM _lines WHERE project = ?"


def require_true_head(database: Database, store: Store, project: str) -> None:
    """Raise Unusable if the index has lost the project's latest record, or has it wrong."""
    if not _is_head_true(database, store, project):
        raise Unusable(f"it differs from git in the latest record of {project}")


def _is_head_true(database: Database, store: Store, project: str) -> bool:
    last_sequence = database.value(_LAST_SEQUENCE, project)
    rows = database.rows(_HEAD, project)
    if not rows:
        return last_sequence is None
    record_id, time, body, sequence = rows[0]
    if sequence != last_sequence:
        return False
    indexed = json.loads(body)
    wanted = {"id": record_id, "time": time, "project": project}
    if any(indexed.get(field) != value for field, value in wanted.items()):
        return False
    blob = find_blob(database, record_file(record_id, time))
    if blob is None:
        return True  # It stands in for a redacted record, or another program filed it elsewhere.
    if not store.has(blob):
        return False
    stored = json.loads(store.read(blob))
    # Another program may also have filed some other record there.
    return bool(stored.get("id") != record_id or stored == indexed)
