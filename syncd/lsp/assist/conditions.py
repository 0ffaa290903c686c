"""What comes next in a condition that is being typed as text."""

import re
from typing import Literal, NamedTuple

from syncd.core.definitions.state import KEY

_LITERAL = r"""(?:'[^']*'|"[^"]*"|[\w.+-]+)"""
_AWAITS_VALUE = re.compile(
    rf"""(?<![\w.-])(?P<key>{KEY.pattern})
    (?: \s*[=!<>]=\s* | \s*[<>]\s* | \s+(?:not\s+)?in\s*[\[(]\s*(?:{_LITERAL}\s*,\s*)* )
    (?P<typed>'[^']*|"[^"]*|[\w.+-]*)\Z""",
    re.VERBOSE,
)
_AWAITS_KEY = re.compile(r"(?:\A|\(|\b(?:and|or|not)\s)\s*[\w.-]*\Z")
_FOLLOWS_KEY = re.compile(r"(?:\A|\(|\b(?:and|or|not)\s)\s*[\w.-]+\s+\w*\Z")
_MAX_LOOK_BACK = 500


class Awaited(NamedTuple):
    what: Literal["key", "operator", "value", "joiner"]
    key: str = ""  # for a value, whose it is
    typed: str = ""  # for a value, what there is of it, with any opening quote


def find_awaited(before: str) -> Awaited:
    """Say what may follow the start of a condition."""
    before = before[-_MAX_LOOK_BACK:]
    value = _AWAITS_VALUE.search(before)
    if value:
        return Awaited("value", value["key"], value["typed"])
    if _AWAITS_KEY.search(before):
        return Awaited("key")
    return Awaited("operator" if _FOLLOWS_KEY.search(before) else "joiner")
