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
    r"(?P<decimal>[-+]?[0-9]+)"
    r"|(?P<octal_or_hex>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_MAX_NUMBER_LENGTH = 200


def read_plain(spelling: str) -> Value | None:
    """Read an unquoted scalar.

    All values end up as JSON, so numbers that it cannot hold (`.inf`, `.nan`, `1e999`) stay text.
    """
    if spelling in _WORDS:
        return _WORDS[spelling]
    if spelling[0] not in "0123456789+-." or len(spelling) > _MAX_NUMBER_LENGTH:
        return spelling
    match = _NUMBER.fullmatch(spelling)
    if match is None:
        return spelling
    if match.lastgroup == "decimal":
        return int(spelling)
    if match.lastgroup == "octal_or_hex":
        return int(spelling, base=0)
    return read_float(spelling)


def read_float(spelling: str) -> float | str:
    """Read a float, but leave one that overflows, such as `1e999`, as text."""
    number = float(spelling)
    return number if math.isfinite(number) else spelling


def same(left: object, right: object) -> bool:
    """Return whether two scalars are equal. Unlike `==`, this does not take True for 1."""
    return isinstance(left, bool) == isinstance(right, bool) and left == right
