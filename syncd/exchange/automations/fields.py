"""The names that people give to a directive's fields, and the values that they type into a cell."""

import re
from typing import Any

from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema import load_schema
from syncd.core.formats.yaml.read import read_cell
from syncd.effects.secrets import MASK
from syncd.exchange.drafts import is_empty
from syncd.exchange.problems import Unconvertible, quote

_ALIASES = {
    "name": ("directive", "directive_name"),
    "description": ("desc", "purpose"),
    "category": ("domain",),
    "keywords": ("tags",),
    "parameters": ("params",),
    "enabled": ("active",),
    "trigger": ("trigger_type",),
    "time": ("at", "time_of_day", "trigger_time"),
    "days": ("day", "weekday", "weekdays", "days_of_week", "day_of_week"),
    "day_of_month": ("days_of_month",),
    "timezone": ("time_zone", "tz"),
    "cron": ("cron_expression",),
    "every": ("interval", "check_interval"),
    "event": ("event_name",),
    "when": ("condition", "filter", "if", "only_if"),
    "action": ("helper",),
    "command": ("cmd",),
    "service": ("api",),
    "endpoint": ("path",),
    "missed": (),
    "poll": (),
    "script": (),
    "url": (),
    "method": (),
    "timeout": (),
}
# syncd's key for each heading that it knows.
HEADINGS = {key: key for key in load_schema("directive")["properties"]}
HEADINGS |= {alias: key for key, aliases in _ALIASES.items() for alias in (key, *aliases)}

_YES = ("true", "yes", "y", "on", "1", "x")
_NO = ("false", "no", "n", "off", "0")
_STARTS_WITH_A_PAIR = re.compile(r"[\w.-]+\s*(=|: )")
# A name follows a separator, or else a space if `=` comes right after it.
_NAME_OF_A_PAIR = re.compile(r"(?:^|[,;\n])\s*([\w.-]+)\s*(?:=|: )|\s([\w.-]+)=")


def normalize_fields(written: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that hold something, under syncd's key for each."""
    fields: dict[str, Any] = {}
    for heading, value in written.items():
        key = normalize_key(heading)
        key = HEADINGS.get(key, key or heading)
        if isinstance(value, str):
            value = value.replace("\r\n", "\n").strip()
        if not is_empty(value) and fields.setdefault(key, value) != value:
            message = f"`{key}` is given twice, the second time as {quote(heading)}"
            raise Unconvertible(message, "keep one of them")
    return fields


def read_boolean(key: str, written: object) -> bool:
    word = str(written).lower()
    if word not in (*_YES, *_NO):
        message = f"`{key}` is {quote(written)}, which is neither yes nor no"
        raise Unconvertible(message, "write yes or no")
    return word in _YES


def read_list(cell: str) -> list[str]:
    parts = re.split(r"[,;|\n]", cell.strip("[]"))
    return [part.strip(" \"'") for part in parts if part.strip()]


def read_map(key: str, written: Any) -> dict[str, Any]:
    """Read a map, or a cell that holds JSON, `a: 1` or `a=1; b=2`."""
    value = written
    if isinstance(written, str):
        value = _read_pairs(written) or _read_yaml_cell(written)
    if not isinstance(value, dict):
        message = f"`{key}` is not a set of distinct names with values"
        raise Unconvertible(message, "write: room=hall; level=0, or JSON")
    return value


def _read_pairs(cell: str) -> dict[str, Any] | None:
    """Read `a=1; b=2`. None if the cell has another form, or repeats a name."""
    if not _STARTS_WITH_A_PAIR.match(cell):
        return None
    # The split gives three items for each pair: the pattern's two groups, and the value.
    parts = _NAME_OF_A_PAIR.split(cell)[1:]
    pairs = {}
    for start in range(0, len(parts), 3):
        after_separator, after_space, text = parts[start : start + 3]
        name = after_separator or after_space
        if name in pairs:
            return None
        pairs[name] = _read_value(text.strip(" ;\n"))
    return pairs


def _read_yaml_cell(cell: str) -> Any:
    try:
        value, repeated_keys = read_cell(cell)
    except Unreadable:
        return None
    return None if repeated_keys else value


def _read_value(text: str) -> Any:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    if text.startswith("{") or text == MASK:
        return text
    if text.startswith("["):
        try:
            return read_cell(text)[0]
        except Unreadable:
            return text
    if re.match(r"0\d|\+", text):
        return text  # A code such as 007 or +4930123 is not a number.
    value = read_plain(text)
    return text if value is None else value
