"""Where records live, and what they are called."""

import os
import time
from typing import NamedTuple

FORMAT = 1

_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_TIME_DIGITS = 10
_CENTURY_MILLISECONDS = 100 * 365 * 86_400_000

_latest = 0  # the time in the latest id that this process has made or seen


class RecordRef(NamedTuple):
    """Files that only a tombstone removes. They are a branch on the remote alone, where `push --all` cannot reach."""

    ref: str
    branch: str
    folder: str

    def tracking_ref(self, remote: str) -> str:
        return f"refs/remotes/{remote}/{self.branch}"


RECORDS = RecordRef("refs/syncd/records", "syncd-records", "records/")
TRANSCRIPTS = RecordRef("refs/syncd/transcripts", "syncd-transcripts", "transcripts/")
SHELVES = (RECORDS, TRANSCRIPTS)
BLOBS, TOMBSTONES = "blobs/", "tombstones/"  # beside the records
REMOVABLE = (RECORDS.folder, BLOBS, TRANSCRIPTS.folder)


def new_id() -> tuple[str, str]:
    """A ULID in lower case, and the time. Ids order records, so they go on rising when the clock falls back."""
    global _latest
    milliseconds = time.time_ns() // 1_000_000
    _latest = rising = max(milliseconds, _latest + 1)
    return _spelt(rising << 80 | int.from_bytes(os.urandom(10))), _stamp(milliseconds)


def note_id(record_id: str | None) -> None:
    """Each new id will come after this one."""
    global _latest
    digits = reversed((record_id or "")[:_TIME_DIGITS])
    _latest = max(
        _latest, sum(_DIGITS.index(digit) << 5 * place for place, digit in enumerate(digits))
    )


def latest_plausible_id() -> str:
    """To follow one beyond this could use up the ids that are left."""
    return _spelt((time.time_ns() // 1_000_000 + _CENTURY_MILLISECONDS) << 80)


def _spelt(number: int) -> str:
    return "".join(_DIGITS[number >> shift & 31] for shift in range(125, -1, -5))


def now(plus_seconds: int = 0) -> str:
    """Times in this form sort as text."""
    return _stamp(time.time_ns() // 1_000_000 + plus_seconds * 1000)


def _stamp(milliseconds: int) -> str:
    return (
        time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(milliseconds // 1000))
        + f".{milliseconds % 1000:03}Z"
    )


def record_file(record_id: str, stamp: str) -> str:
    """Sharded by month, day, hour and minute, since an append rewrites every tree above its file."""
    return f"records/{stamp[:7]}/{stamp[8:10]}/{stamp[11:13]}/{stamp[14:16]}/{record_id}.json"


def blob_file(name: str) -> str:
    return f"{BLOBS}{name[:2]}/{name}.json"
