"""Loads a great many files, and leaves the bulk of eval results unread until they are asked for.

An unread attempt has its row in `records`, so it is counted and its id is taken. Its body is empty.
"""

import msgspec

from syncd.storage.git.store import Store
from syncd.storage.index.database import Database
from syncd.storage.index.records.loader import EMPTY_BODY, Loader
from syncd.storage.records.layout import BLOBS, FORMAT, RECORDS

# As syncd writes them. A file that is laid out otherwise is simply read in full.
_ATTEMPT_TYPE = b'"type": "attempt"'
_TYPE_IS_WITHIN_BYTES = 100
_SUITE_SNAPSHOT_END = b',"type":"suite"}'


class _Header(msgspec.Struct):
    format: int
    id: str
    type: str
    time: str
    author: str


_decode_header = msgspec.json.Decoder(_Header).decode


class Skimmer(Loader):
    """A loader for a rebuild, which only notes attempts and the snapshots of suites."""

    def __init__(self, database: Database, store: Store) -> None:
        super().__init__(database, store, is_rebuild=True)
        self._unread: list[str] = []

    def _add_content(self, file: str, content: bytes) -> None:
        attempt = _read_attempt_header(content)
        if attempt and file.startswith(RECORDS.folder) and self._try_to_claim(attempt.id):
            cells = (attempt.id, "attempt", attempt.time, attempt.author, EMPTY_BODY)
            self._cells["records"].append(cells)
            self._unread.append(file)
        elif content.endswith(_SUITE_SNAPSHOT_END) and file.startswith(BLOBS):
            self._unread.append(file)
        else:
            super()._add_content(file, content)

    def _flush(self) -> None:
        if self._unread:
            self._rows["_unread_files"].append({"first": self._unread[0], "files": self._unread})
            self._unread = []
        super()._flush()


def _read_attempt_header(content: bytes) -> _Header | None:
    if content.find(_ATTEMPT_TYPE, 0, _TYPE_IS_WITHIN_BYTES) < 0:
        return None
    try:
        header = _decode_header(content)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return header if header.type == "attempt" and header.format == FORMAT else None
