"""Shortens the texts of a snapshot's cases. Their hashes still say what each case is."""

from typing import Any

from syncd.base.canonical import digest

_TEXT_KEYS = ("prompt", "turns", "expected_output", "assertions")
_MARK = "… [shortened; {}]"


def shorten_case(entry: dict[str, Any], length: int) -> dict[str, Any]:
    return entry | {key: _shorten(entry[key], length) for key in _TEXT_KEYS if key in entry}


def _shorten(value: Any, length: int) -> Any:
    if isinstance(value, list):
        return [_shorten(item, length) for item in value]
    if isinstance(value, dict):
        return {key: _shorten(item, length) for key, item in value.items()}
    if not isinstance(value, str) or len(value) <= length:
        return value
    # With the hash, a change in the part that is cut off still shows as a change.
    short = value[:length] + _MARK.format(digest(value.encode())[:8])
    return min(value, short, key=len)
