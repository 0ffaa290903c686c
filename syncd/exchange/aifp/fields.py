"""Takes a record apart field by field, and reads each value as the type that it should have."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from syncd.core.definitions.state import is_number
from syncd.core.formats.scalars import read_plain
from syncd.exchange.aifp.read import require_writable
from syncd.exchange.drafts import drop_empty, is_empty, read_name
from syncd.exchange.problems import Unconvertible, quote

T = TypeVar("T")
ReportError = Callable[[Unconvertible], None]

_LARGEST = 10**9


class Fields:
    """A record's fields. What is not taken stays in `rest`, for `metadata`, so nothing is lost."""

    def __init__(self, record: dict[str, Any], report: ReportError) -> None:
        self.rest = drop_empty(record)
        self.report = report

    def take(self, key: str, read: Callable[[Any], T], *, unless: object = None) -> T | None:
        """Take an optional field. One that does not fit is reported, and stays.

        `unless` is syncd's default for it, which need not be written, and gives None.
        """
        if key not in self.rest:
            return None
        try:
            value = self.take_required(key, read)
        except Unconvertible as error:
            self.report(error.with_suffix("; it is kept in `metadata`"))
            return None
        return None if value == unless else value

    def take_required(self, key: str, read: Callable[[Any], T]) -> T:
        if key not in self.rest:
            raise Unconvertible(f"it has no `{key}`", f"add `{key}`")
        try:
            value = read(self.rest[key])
        except Unconvertible as error:
            raise error.with_prefix(f"in `{key}`, ") from None
        del self.rest[key]
        return value

    def take_name(self) -> str:
        """Take the name. If it has to be mended, the source's spelling stays."""
        written = self.rest.get("name")
        name = self.take_required("name", read_name)
        if name != written:
            self.rest["name"] = written
        return name

    def get_text(self, key: str) -> str:
        """Return a field if it is text, and leave it there."""
        value = self.rest.get(key)
        return value if isinstance(value, str) else ""


def explain_mismatch(value: object, wanted: str) -> Unconvertible:
    return Unconvertible(f"{quote(value)} is not {wanted}", f"make it {wanted}")


def read_text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise explain_mismatch(value, "text")
    return value


def read_number(value: object, least: int = -_LARGEST, most: int = _LARGEST) -> int | float:
    number = _decode_scalar(value)
    if not is_number(number) or not least <= number <= most:
        raise explain_mismatch(value, f"a number from {least:,} to {most:,}")
    return number if isinstance(number, int) else float(number)


def read_integer(value: object, least: int = -_LARGEST) -> int:
    number = read_number(value, least)
    if number != int(number):
        raise explain_mismatch(value, "a whole number")
    return int(number)


def read_boolean(value: object) -> bool:
    scalar = _decode_scalar(value)
    if scalar not in (True, False):
        raise explain_mismatch(value, "true or false")
    return bool(scalar)


def read_list(value: object) -> list[Any]:
    items = decode_json_text(value)
    if not isinstance(items, list):
        raise explain_mismatch(value, "a list")
    return [item for item in items if not is_empty(item)]


def read_texts(value: object) -> list[str]:
    return [read_text(item) for item in read_list(value)]


def read_object(value: object) -> dict[str, Any]:
    fields = decode_json_text(value)
    if not isinstance(fields, dict):
        raise explain_mismatch(value, "an object")
    return fields


def decode_json_text(value: object) -> Any:
    """Return the list or object that text spells, as in AIFP's database, or else the value."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        decoded = json.loads(value)
        json.dumps(decoded, allow_nan=False)  # Refuses NaN and Infinity.
        require_writable(decoded)
    except (ValueError, RecursionError, Unconvertible):
        return value
    return decoded


def _decode_scalar(value: object) -> Any:
    # A database or a spreadsheet exports numbers and booleans as text.
    return read_plain(value.strip()) if isinstance(value, str) else value
