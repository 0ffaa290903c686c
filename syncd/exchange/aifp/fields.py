"""Takes a record apart field by field. Whatever is not taken is left for `metadata`, so nothing is lost."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from syncd.core.definitions.state import is_number
from syncd.core.formats.scalars import read_plain
from syncd.exchange.aifp.read import require_writable
from syncd.exchange.drafts import as_name, is_empty, shown, without_empty
from syncd.exchange.sources import Unconvertible

Taken = TypeVar("Taken")
Complain = Callable[[Unconvertible], None]

_LARGEST = 10**9


class Fields:
    def __init__(self, record: dict[str, Any], complain: Complain) -> None:
        self.rest = without_empty(record)
        self.complain = complain

    def take(self, key: str, read: Callable[[Any], Taken]) -> Taken | None:
        """A value that does not fit is reported, and stays."""
        try:
            return self.need(key, read) if key in self.rest else None
        except Unconvertible as error:
            self.complain(Unconvertible(f"{error.message}; it is kept in `metadata`", error.hint))
            return None

    def need(self, key: str, read: Callable[[Any], Taken]) -> Taken:
        if key not in self.rest:
            raise Unconvertible(f"it has no `{key}`", f"add `{key}`")
        try:
            value = read(self.rest[key])
        except Unconvertible as error:
            raise Unconvertible(f"in `{key}`, {error.message}", error.hint) from None
        del self.rest[key]
        return value

    def name(self) -> str:
        written = self.rest.get("name")
        name = self.need("name", as_name)
        if name != written:
            self.rest["name"] = written
        return name


def misfit(value: object, wanted: str) -> Unconvertible:
    return Unconvertible(f"{shown(value)} is not {wanted}", f"make it {wanted}")


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise misfit(value, "text")
    return value


def _scalar(value: object) -> object:
    """A database or a spreadsheet exports numbers and booleans as text."""
    return read_plain(value.strip()) if isinstance(value, str) else value


def number(value: object, least: int = -_LARGEST, most: int = _LARGEST) -> int | float:
    found: Any = _scalar(value)
    if not is_number(found) or not least <= found <= most:
        raise misfit(value, f"a number from {least:,} to {most:,}")
    return found if isinstance(found, int) else float(found)


def whole(value: object, least: int = -_LARGEST) -> int:
    found = number(value, least)
    if found != int(found):
        raise misfit(value, "a whole number")
    return int(found)


def boolean(value: object) -> bool:
    if (found := _scalar(value)) not in (True, False):
        raise misfit(value, "true or false")
    return bool(found)


def structure(value: object) -> Any:
    """AIFP's database holds lists and objects as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            decoded = json.loads(value)
            json.dumps(decoded, allow_nan=False)
            require_writable(decoded)
        except (ValueError, RecursionError, Unconvertible):
            return value
        return decoded
    return value


def items(value: object) -> list[Any]:
    if not isinstance(found := structure(value), list):
        raise misfit(value, "a list")
    return [item for item in found if not is_empty(item)]


def texts(value: object) -> list[str]:
    return [text(item) for item in items(value)]


def mapping(value: object) -> dict[str, Any]:
    if not isinstance(found := structure(value), dict):
        raise misfit(value, "an object")
    return found


def unless(value: Taken, default: object) -> Taken | None:
    return None if value == default else value
