"""The fields that every record has, and how its file is written."""

import json
import sys
from typing import Any

from syncd.storage.records.stored import Stored


class Record(Stored):
    """One thing that happened. Each type of record adds its own fields to these."""

    format: int
    id: str
    type: str
    time: str
    author: str
    actor: str | None = None
    branch: str | None
    commit: str | None

    @property
    def acted_by(self) -> str:
        """Who acted. A record of an older release knows only its author."""
        return self.actor or self.author

    @property
    def is_redacted(self) -> bool:
        """Whether this is only what a tombstone kept of the record. The index adds the mark."""
        return bool(self.extra.get("redacted"))


def encode_readably(stored: dict[str, Any]) -> bytes:
    """Encode a record or a transcript as its file has it."""
    if "msgspec" not in sys.modules:  # For a few records, loading it costs more than it saves.
        return json.dumps(stored, ensure_ascii=False, allow_nan=False, indent=1).encode() + b"\n"
    import msgspec

    # With `indent`, the standard library uses its slow encoder. The bytes are the same.
    compact = json.dumps(stored, ensure_ascii=False, allow_nan=False).encode()
    return msgspec.json.format(compact, indent=1) + b"\n"
