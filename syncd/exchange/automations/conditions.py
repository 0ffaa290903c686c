"""Converts a trigger's condition, as people write it, to syncd's spelling."""

import re
from typing import Any

from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.exchange.automations.conversion import Conversion

_QUOTED = re.compile(r"""('(?>(?:[^'\\]|\\.)*)'|"(?>(?:[^"\\]|\\.)*)")""")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_REPLACEMENTS = (
    (r"\s+", " "),
    (r"(?i)([\w.]+) is not (?:none|null)\b", r"exists(\1)"),
    (r"(?i)([\w.]+) is (?:none|null)\b", r"not exists(\1)"),
    (r"(?<![=!<>])=(?!=)", "=="),
    (r" ?&& ?", " and "),
    (r" ?\|\| ?", " or "),
    (r"\bAND\b", "and"),
    (r"\bOR\b", "or"),
    (r"\bNOT\b", "not"),
)


def convert_condition(written: Any, conversion: Conversion, *, is_on_event: bool) -> Any:
    """Return the value for `when`. It is false, with a gap, if syncd cannot express it."""
    condition = _respell(written, is_on_event=is_on_event) if isinstance(written, str) else written
    fault = _find_fault(condition)
    if fault is None:
        return condition
    conversion.draft.set_metadata("condition", written)
    conversion.add_gap(
        f"the condition in `metadata.condition` cannot be expressed ({fault})",
        "replace `when: false` with one that compares keys with fixed values",
    )
    return False


def _find_fault(condition: object) -> str | None:
    if not isinstance(condition, str | dict | bool):
        return "it is neither text nor a map"
    try:
        parse_condition(condition)
    except ConditionError as error:
        return error.message
    return None


def _respell(text: str, *, is_on_event: bool) -> str:
    # Every second part is quoted, and stays as it is.
    parts = _QUOTED.split(text.translate(_STRAIGHT_QUOTES))
    parts[::2] = [_respell_unquoted(part, is_on_event=is_on_event) for part in parts[::2]]
    return "".join(parts)


def _respell_unquoted(text: str, *, is_on_event: bool) -> str:
    for pattern, replacement in _REPLACEMENTS:
        text = re.sub(pattern, replacement, text)
    if is_on_event:  # `emit` gives an event's values under their own names.
        text = re.sub(r"(?<![\w.])event\.", "", text)
    return text
