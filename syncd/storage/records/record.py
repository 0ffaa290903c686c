"""Typed values that are stored as JSON, and the fields that every record has."""

from typing import Any, Self

import msgspec
from msgspec.structs import force_setattr, replace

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
        stored: dict[str, Any] = msgspec.to_builtins(self)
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
    branch: str | None
    commit: str | None


def _keep_unknown_keys(value: Stored, stored: dict[str, Any]) -> None:
    known = value.__struct_encode_fields__
    force_setattr(value, "extra", {key: stored[key] for key in stored if key not in known})
    for inner, inner_stored in _pair_nested_values(value, stored):
        _keep_unknown_keys(inner, inner_stored)


def _restore_unknown_keys(value: Stored, stored: dict[str, Any]) -> None:
    for inner, inner_stored in _pair_nested_values(value, stored):
        _restore_unknown_keys(inner, inner_stored)
    stored.update(stored.pop(_EXTRA, {}))


def _pair_nested_values(value: Stored, stored: dict[str, Any]) -> list[tuple[Stored, Any]]:
    """Pair each `Stored` in a field, or in a field's list or map, with its JSON."""
    pairs: list[tuple[Any, Any]] = []
    for name, key in zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True):
        if key not in stored:
            continue
        field = getattr(value, name)
        if isinstance(field, dict):
            pairs += zip(field.values(), stored[key].values(), strict=False)
        elif isinstance(field, list | tuple):
            pairs += zip(field, stored[key], strict=True)
        else:
            pairs.append((field, stored[key]))
    return [pair for pair in pairs if isinstance(pair[0], Stored)]
