"""The ids and times of records.

An id is a ULID in lower case: milliseconds, and then random bits. Ids order records, so they go
on rising when the clock falls back.
"""

import os
import time

_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_BITS_PER_DIGIT = 5
_ID_DIGITS = 26
_TIME_DIGITS = 10
_RANDOM_BITS = 80
_CENTURY_MILLISECONDS = 100 * 365 * 86_400_000

_latest = 0  # The milliseconds in the latest id that this process has made or seen.


def new_id() -> tuple[str, str]:
    """Return a new id, and the time."""
    global _latest
    milliseconds = _read_milliseconds()
    id_milliseconds = max(milliseconds, _latest + 1)
    _latest = id_milliseconds
    random_bits = int.from_bytes(os.urandom(_RANDOM_BITS // 8))
    return _encode_id(id_milliseconds, random_bits), _format_time(milliseconds)


def note_id(record_id: str | None) -> None:
    """Make each new id come after this one."""
    global _latest
    milliseconds = 0
    for digit in (record_id or "")[:_TIME_DIGITS]:
        milliseconds = milliseconds * len(_DIGITS) + _DIGITS.index(digit)
    _latest = max(_latest, milliseconds)


def latest_plausible_id() -> str:
    """Return an id a century ahead. To follow a later one could use up the ids that are left."""
    return _encode_id(_read_milliseconds() + _CENTURY_MILLISECONDS, random_bits=0)


def now(plus_seconds: int = 0) -> str:
    """Return the time, in a form that sorts as text."""
    return _format_time(_read_milliseconds() + plus_seconds * 1000)


def _read_milliseconds() -> int:
    return time.time_ns() // 1_000_000


def _encode_id(milliseconds: int, random_bits: int) -> str:
    number = milliseconds << _RANDOM_BITS | random_bits
    shifts = reversed(range(0, _ID_DIGITS * _BITS_PER_DIGIT, _BITS_PER_DIGIT))
    return "".join(_DIGITS[(number >> shift) % len(_DIGITS)] for shift in shifts)


def _format_time(milliseconds: int) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{fraction:03}Z"
