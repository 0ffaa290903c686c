"""A hook's JSON, which a client or its model may have put anything in."""

import json

from syncd.base.codes import Code
from syncd.base.errors import UsageError


class Payload:
    """A JSON object. A field that is absent, or is of another type, reads as empty."""

    def __init__(self, value: object) -> None:
        self.fields: dict[str, object] = value if isinstance(value, dict) else {}

    def has(self, *keys: str) -> bool:
        return any(key in self.fields for key in keys)

    def text(self, *keys: str) -> str:
        """Return the first of these fields that has text."""
        values = [self.fields.get(key) for key in keys]
        return next((value for value in values if value and isinstance(value, str)), "")

    def texts(self, key: str) -> list[str]:
        return [item for item in self._list(key) if item and isinstance(item, str)]

    def child(self, key: str) -> "Payload":
        return Payload(self.fields.get(key))

    def children(self, key: str) -> "list[Payload]":
        return [Payload(item) for item in self._list(key)]

    def arguments(self, key: str) -> "Payload":
        """Return a tool's arguments. They may be JSON in a string, or free text, as `input`."""
        text = self.text(key)
        if not text:
            return self.child(key)
        try:
            return Payload(json.loads(text))
        except (ValueError, RecursionError):
            return Payload({"input": text})

    def _list(self, key: str) -> list[object]:
        value = self.fields.get(key)
        return value if isinstance(value, list) else []


def parse_payload(content: bytes) -> Payload:
    try:
        value = json.loads(content.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        hint = "a client's hook sends one; `syncd init --agent CLIENT` sets that up"
        raise UsageError(Code.USAGE, "stdin does not hold a JSON object", hint)
    return Payload(value)
