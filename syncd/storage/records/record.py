"""Typed values that are stored as JSON, and the fields that every record has."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Self, get_args

import msgspec
from msgspec.structs import FieldInfo, fields, force_setattr, replace

_EXTRA = "(extra)"  # No stored key is spelt like this, so one named "extra" is kept too.


class Stored(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A value that is stored as a JSON object.

    A newer release may have written keys that this one has no field for. They are kept in `extra`,
    at every depth, and written back. A field that has its default value is not written.
    A subclass repeats `frozen=True, kw_only=True`, which are not passed down.
    """

    extra: dict[str, Any] = msgspec.field(default_factory=dict, name=_EXTRA)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        # Not strict, because the schemas take 1.0 for a whole number.
        value = msgspec.convert(stored, cls, strict=False)
        _keep_unknown_keys(value, stored)
        return value

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = msgspec.to_builtins(self, enc_hook=_to_plain_value)
        _restore_unknown_keys(self, stored)
        return stored

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)


class Record(Stored, frozen=True, kw_only=True):
    """One thing that happened. Each type of record adds its own fields to these."""

    format: int
    id: str
    type: str
    time: str
    author: str
    actor: str | None = None
    branch: str | None
    commit: str | None

    @property
    def acted_by(self) -> str:
        """Who acted. A record of an older release knows only its author."""
        return self.actor or self.author

    @property
    def is_redacted(self) -> bool:
        """Whether this is only what a tombstone kept of the record. The index adds the mark."""
        return bool(self.extra.get("redacted"))


def encode_readably(stored: dict[str, Any]) -> bytes:
    """Encode a record or a transcript as its file has it."""
    # With `indent`, the standard library would use its slow encoder. The bytes are the same.
    compact = json.dumps(stored, ensure_ascii=False, allow_nan=False).encode()
    return msgspec.json.format(compact, indent=1) + b"\n"


def _to_plain_value(value: object) -> object:
    """Convert a subclass of str or float, which a Python caller may give and msgspec refuses."""
    return json.loads(json.dumps(value))


def _keep_unknown_keys(value: Stored, stored: dict[str, Any]) -> None:
    known = _list_known_keys(type(value))
    if not known.issuperset(stored):
        force_setattr(value, "extra", {key: stored[key] for key in stored if key not in known})
    for inner, inner_stored in _pair_nested_values(value, stored):
        _keep_unknown_keys(inner, inner_stored)


def _restore_unknown_keys(value: Stored, stored: dict[str, Any]) -> None:
    for inner, inner_stored in _pair_nested_values(value, stored):
        _restore_unknown_keys(inner, inner_stored)
    stored.update(stored.pop(_EXTRA, {}))


def _pair_nested_values(value: Stored, stored: dict[str, Any]) -> Iterator[tuple[Stored, Any]]:
    """Pair each `Stored` in a field, or in a field's list or map, with its JSON."""
    for field in _list_nesting_fields(type(value)):
        if field.encode_name not in stored:
            continue
        inner = getattr(value, field.name)
        inner_stored = stored[field.encode_name]
        pairs: Iterable[tuple[Any, Any]]
        if isinstance(inner, dict):
            pairs = zip(inner.values(), inner_stored.values(), strict=True)
        elif isinstance(inner, list | tuple):
            pairs = zip(inner, inner_stored, strict=True)
        else:
            pairs = [(inner, inner_stored)]
        yield from (pair for pair in pairs if isinstance(pair[0], Stored))


@cache
def _list_known_keys(kind: type[Stored]) -> frozenset[str]:
    return frozenset(kind.__struct_encode_fields__)


@cache
def _list_nesting_fields(kind: type[Stored]) -> list[FieldInfo]:
    return [field for field in fields(kind) if _mentions_stored(field.type)]


def _mentions_stored(annotation: object) -> bool:
    if isinstance(annotation, type) and issubclass(annotation, Stored):
        return True
    return any(map(_mentions_stored, get_args(annotation)))
