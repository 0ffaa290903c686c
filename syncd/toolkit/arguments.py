"""Holds a caller's arguments against their annotations, as the command line's parser does for its own."""

import inspect
import math
import os
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from types import UnionType
from typing import (
    Any,
    Literal,
    ParamSpec,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from syncd.base.codes import Code
from syncd.base.errors import UsageError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_DEEPEST = 64
_MOST_BITS = 2000  # Python may be set to print no more than 640 digits.
_JSON = bool | int | float | str | None | Mapping[str, Any] | Sequence[Any]


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return (
            super().repr_int(x, level)
            if x.bit_length() <= _MOST_BITS
            else "a number of over 600 digits"
        )


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A value of the wrong type is refused by name, before it can fail far from its cause or be misread."""
    signature = inspect.signature(function)
    hints = cache(lambda: get_type_hints(function))

    @wraps(function)
    def checking(*arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        try:
            given = signature.bind(*arguments, **named).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}(): {error}") from None
        for name, value in given.items():
            if name in hints() and not _conforms(value, hints()[name]):
                message = f"{function.__name__}() cannot take {_Brief().repr(value)} as `{name}`"
                raise UsageError(Code.BAD_ARGUMENT, message, f"give {_spelled(hints()[name])}")
        return function(*arguments, **named)

    return checking


def _conforms(value: Any, hint: Any, depth: int = 0) -> bool:
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return depth < _DEEPEST and _conforms(value, _JSON, depth + 1)
    if origin in (Union, UnionType):
        return any(_conforms(value, one, depth) for one in inner)
    if origin is Literal:
        return isinstance(value, str)  # The operation names the choices.
    if is_typeddict(hint):
        return _conforms(
            value, Mapping[str, Any], depth
        )  # The schema has better words for the rest.
    if origin is Mapping:
        return isinstance(value, Mapping) and all(
            isinstance(key, str) and _conforms(item, inner[1], depth) for key, item in value.items()
        )
    if origin is Sequence:
        is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)
        return is_list and all(_conforms(item, inner[0], depth) for item in value)
    if origin in (int, float):
        is_whole = (
            isinstance(value, int)
            and not isinstance(value, bool)
            and value.bit_length() <= _MOST_BITS
        )
        return is_whole or (origin is float and isinstance(value, float) and math.isfinite(value))
    return isinstance(value, origin)


def _spelled(hint: Any) -> str:
    return re.sub(r"<class '|'>|\b(?:\w+\.)+", "", str(hint)).replace(
        "Repository", "what syncd.open() returns"
    )


def as_json_value(value: object) -> object:
    """For `json.dumps`: the kinds of argument that it does not know."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    assert isinstance(value, Sequence)
    return list(value)
