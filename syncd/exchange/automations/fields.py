"""The names that people give to a directive's fields, and the values that they type into a cell."""

import re
from typing import Any

from syncd.core.formats.csv import as_key
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema import schema
from syncd.core.formats.yaml.read import read_cell
from syncd.exchange.drafts import is_empty, shown
from syncd.exchange.sources import Unconvertible

_SPELLINGS = {
    "name": "directive directive_name",
    "description": "desc purpose",
    "category": "domain",
    "keywords": "tags",
    "parameters": "params",
    "enabled": "active",
    "trigger": "trigger_type",
    "time": "at time_of_day trigger_time",
    "days": "day weekday weekdays days_of_week day_of_week",
    "day_of_month": "days_of_month",
    "timezone": "time_zone tz",
    "cron": "cron_expression",
    "every": "interval check_interval",
    "event": "event_name",
    "when": "condition filter if only_if",
    "action": "helper",
    "command": "cmd",
    "service": "api",
    "endpoint": "path",
    **dict.fromkeys(("missed", "poll", "script", "url", "method", "timeout"), ""),
}
HEADINGS = {key: key for key in schema("directive")["properties"]} | {
    spelling: key for key, others in _SPELLINGS.items() for spelling in (key, *others.split())
}
_TRUTH = dict.fromkeys(("true", "yes", "y", "on", "1", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


def by_key(written: dict[str, Any]) -> dict[str, Any]:
    """The fields that hold something, under syncd's word for each."""
    fields: dict[str, Any] = {}
    for heading, value in written.items():
        key = HEADINGS.get(as_key(heading), as_key(heading) or heading)
        value = value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
        if not is_empty(value) and fields.setdefault(key, value) != value:
            raise Unconvertible(
                f"`{key}` is given twice, the second time as {shown(heading)}", "keep one of them"
            )
    return fields


def as_truth(key: str, written: object) -> bool:
    if str(written).lower() not in _TRUTH:
        raise Unconvertible(
            f"`{key}` is {shown(written)}, which is neither yes nor no", "write yes or no"
        )
    return _TRUTH[str(written).lower()]


def as_list(written: Any) -> list[Any]:
    if isinstance(written, list):
        return written
    parts = re.split(r"[,;|\n]", str(written).strip("[]"))
    return [part.strip(" \"'") for part in parts if part.strip()]


def as_map(key: str, written: Any) -> dict[str, Any]:
    """A map, or a cell that holds JSON, `a: 1` or `a=1; b=2`."""
    if isinstance(written, str) and re.match(r"[\w.-]+\s*(=|: )", written):
        parts = re.split(r"(?:^|[,;\n])\s*([\w.-]+)\s*(?:=|: )|\s([\w.-]+)=", written)[1:]
        names = [first or second for first, second in zip(parts[::3], parts[1::3], strict=True)]
        if len(set(names)) == len(names):
            return {
                name: _scalar(text.strip(" ;\n"))
                for name, text in zip(names, parts[2::3], strict=True)
            }
    try:
        value, repeats = read_cell(written) if isinstance(written, str) else (written, [])
    except Unreadable:
        value, repeats = None, []
    if repeats or not isinstance(value, dict):
        raise Unconvertible(
            f"`{key}` is not a set of distinct names with values",
            "write: room=hall; level=0, or JSON",
        )
    return value


def _scalar(text: str) -> Any:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    if text.startswith(("[", "{")):
        try:
            return read_cell(text)[0] if text[0] == "[" and text != "[masked]" else text
        except Unreadable:
            return text
    value = read_plain(text)
    # A code such as 007 or +4930123 is not a number.
    return text if value is None or re.match(r"0\d|\+", text) else value
