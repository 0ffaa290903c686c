"""Typed values that are stored as JSON objects.

msgspec would do most of this, but loading it takes a fifth of a `next` with no daemon.
"""

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import (
    Any,
    Final,
    Literal,
    NoReturn,
    Self,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

# For each type of JSON value that a field accepts, what makes the field's value of it.
_Decoders = dict[type, Callable[[Any], Any]]

_JSON_TYPES = (NoneType, bool, int, float, str, list, dict)


class Unset(Enum):
    """The type of UNSET, which a field that may be null has if it was absent."""

    UNSET = "unset"

    def __bool__(self) -> Literal[False]:
        return False


UNSET: Final = Unset.UNSET


class WrongShape(ValueError):
    """The JSON lacks a field, or has a value of another type than the field's."""


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Stored:
    """A value that is stored as a JSON object. A subclass lists its fields, as a dataclass does.

    A newer release may have written keys that this one has no field for. They are kept in `extra`,
    at every depth, and written back. A field that has its default value is not written.
    """

    extra: Mapping[str, Any] = {}

    def __init__(self, **fields: Any) -> None:
        shape = self._describe()
        if not shape.required <= fields.keys() <= shape.decoders.keys():
            raise TypeError(f"{type(self).__name__} cannot be made of {', '.join(fields)}")
        vars(self).update(shape.defaults, extra={}, **fields)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        shape = cls._describe()
        if not shape.required <= stored.keys():
            raise WrongShape(f"{cls.__name__} lacks {min(shape.required - stored.keys())}")
        fields = dict(shape.defaults)
        extra = fields["extra"] = {}
        for key, value in stored.items():
            if key in shape.decoders:
                fields[key] = _decode(shape.decoders[key], value)
            else:
                extra[key] = value
        return cls._assemble(fields)

    def to_json(self) -> dict[str, Any]:
        shape = self._describe()
        stored = {
            name: _encode(getattr(self, name))
            for name in shape.decoders
            if not shape.is_default(name, getattr(self, name))
        }
        return {**stored, **self.extra}

    def replace(self, **changes: Any) -> Self:
        if not changes.keys() <= vars(self).keys():
            raise TypeError(f"{type(self).__name__} lacks one of {', '.join(changes)}")
        return self._assemble(vars(self) | changes)

    @classmethod
    @cache
    def _describe(cls) -> "_Shape":
        return _Shape(cls)

    @classmethod
    def _assemble(cls, fields: dict[str, Any]) -> Self:
        value = cls.__new__(cls)
        vars(value).update(fields)
        return value

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} never changes; use `replace`")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.to_json()})"


class _Shape:
    """The fields of a subclass of `Stored`, in order."""

    def __init__(self, kind: type) -> None:
        types = get_type_hints(kind)
        del types["extra"]
        self.decoders = {name: _find_decoders(field_type) for name, field_type in types.items()}
        self.defaults = {name: getattr(kind, name) for name in types if hasattr(kind, name)}
        self.required = types.keys() - self.defaults.keys()

    def is_default(self, name: str, value: object) -> bool:
        if name not in self.defaults:
            return False
        default = self.defaults[name]
        return type(value) is type(default) and value == default


def _find_decoders(field_type: Any) -> _Decoders:
    container = get_origin(field_type)
    members = get_args(field_type)
    if field_type is Any:
        return dict.fromkeys(_JSON_TYPES, _keep)
    if container is Literal:
        return {type(member): _keep for member in members}
    if container in (Union, UnionType):
        return _find_union_decoders(members)
    if container in (list, tuple):
        item = _find_decoders(members[0])
        return {list: lambda values: container([_decode(item, value) for value in values])}
    if container is dict:
        item = _find_decoders(members[1])
        return {dict: lambda values: {key: _decode(item, values[key]) for key in values}}
    if field_type in (int, float):
        return {int: field_type, float: field_type}  # The schemas take 1.0 for a whole number.
    if issubclass(field_type, Stored):
        return {dict: field_type.from_json}
    return {field_type: _keep}


def _find_union_decoders(members: tuple[Any, ...]) -> _Decoders:
    decoders: _Decoders = {}
    for member in members:
        decoders |= _find_decoders(member)
    # `int | float` keeps a number as it was written.
    return decoders | {member: _keep for member in members if member in (int, float)}


def _decode(decoders: _Decoders, value: object) -> Any:
    decoder = decoders.get(type(value))
    if decoder is None:
        raise WrongShape(f"{value!r:.40} has the wrong type")
    return decoder(value)


def _keep(value: object) -> object:
    return value


def _encode(value: object) -> object:
    """Convert a field's value. A `Stored` lies in a field, or in a field's list or map."""
    if isinstance(value, dict):
        return {key: _encode_item(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode_item(item) for item in value]
    return _encode_item(value)


def _encode_item(value: object) -> object:
    return value.to_json() if isinstance(value, Stored) else value
