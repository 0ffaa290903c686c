"""Unquoted scalars as the YAML 1.2 core schema reads them: `no` is text, and `0123` is decimal."""

import math
import re

from syncd.base.replies.core import Value

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_LONGEST_NUMBER = 200


def read_plain(spelling: str) -> Value | None:
    """Numbers that JSON cannot hold (`.inf`, `.nan`, `1e999`) stay text, since all values end up as JSON."""
    if spelling in _WORDS:
        return _WORDS[spelling]
    if spelling[0] not in "0123456789+-." or len(spelling) > _LONGEST_NUMBER:
        return spelling
    match = _NUMBER.fullmatch(spelling)
    if match is None:
        return spelling
    if match.lastgroup:
        return int(spelling, 10 if match.lastgroup == "decimal" else 0)
    number = float(spelling)
    return number if math.isfinite(number) else spelling


def read_float(spelling: str) -> float | str:
    """For a JSON reader, so that it too leaves `1e999` as text."""
    number = float(spelling)
    return number if math.isfinite(number) else spelling
