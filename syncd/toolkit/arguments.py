"""Checks a caller's arguments against their annotations, as click does for the command line."""

import inspect
import math
import os
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, is_typeddict

import msgspec

from syncd.base.codes import Code
from syncd.base.errors import UsageError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_DEEPEST = 70
_ROOM_TO_WRAP = 4  # Levels that a toolkit function may put around its argument.
_MOST_BITS = 2000  # Python may be set to print no more than 640 digits.


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Refuse a value of the wrong type by name, before it can fail far from its cause."""
    signature = inspect.signature(function)

    @wraps(function)
    def check_and_call(*positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        try:
            arguments = signature.bind(*positional, **named).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}(): {error}") from None
        for name, value in arguments.items():
            annotation = signature.parameters[name].annotation
            if not _has_type(value, annotation):
                message = f"{function.__name__}() cannot take {_Brief().repr(value)} as `{name}`"
                raise UsageError(Code.BAD_ARGUMENT, message, f"give {_spell_type(annotation)}")
        return function(*positional, **named)

    return check_and_call


def copy_as_json(value: object, depth: int = 0) -> Any:
    """Copy an argument as plain JSON values. Raises ValueError if JSON cannot hold it."""
    if depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    match value:
        case None | bool():
            return value
        case str():
            return str.__str__(value)  # Plain text, also for a member of an enumeration.
        case int() if value.bit_length() <= _MOST_BITS:
            return int(value)
        case float() if math.isfinite(value):
            return float(value)
        case os.PathLike():
            return os.fsdecode(value)
        case Mapping() if all(isinstance(key, str) for key in value):
            return {copy_as_json(key): copy_as_json(item, depth + 1) for key, item in value.items()}
        case Sequence() if not isinstance(value, bytes | bytearray):
            return [copy_as_json(item, depth + 1) for item in value]
    raise ValueError("it is not a JSON value")


def _has_type(value: object, annotation: Any) -> bool:
    if annotation is inspect.Parameter.empty:
        return True
    if inspect.isclass(annotation) and annotation.__module__ != "builtins":
        return isinstance(value, annotation)
    try:
        msgspec.convert(copy_as_json(value, depth=_ROOM_TO_WRAP), _loosen(annotation))
    except (ValueError, msgspec.ValidationError):
        return False
    return True


@cache
def _loosen(annotation: Any) -> Any:
    """Leave out what the operation itself refuses in better words: choices, and a map's keys."""
    origin = get_origin(annotation)
    if origin in (Literal, os.PathLike):
        return str
    if is_typeddict(annotation):
        return dict[str, Any]
    if origin is None:
        return annotation
    inner = tuple(map(_loosen, get_args(annotation)))
    return Union[inner] if origin in (Union, UnionType) else origin[inner]  # noqa: UP007


def _spell_type(annotation: Any) -> str:
    without_modules = re.sub(r"<class '|'>|\b(?:\w+\.)+", "", str(annotation))
    return without_modules.replace("Repository", "what syncd.open() returns")


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        if x.bit_length() > _MOST_BITS:
            return "a number of over 600 digits"
        return super().repr_int(x, level)
