"""A project's state: a flat map from dotted keys to booleans, numbers and text."""

import math
import re
from collections.abc import Mapping

from syncd.base.replies.core import Value

State = Mapping[str, Value]

KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*(?:\.[A-Za-z0-9_-]+)*")
RESERVED = frozenset({"all", "any", "not"})
KEY_RULE = "a key is words of letters, digits, _ and -, joined by dots, such as tests.green; not all, any or not"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Unquoted(str):
    """A value as typed on a command line. Its type is settled once it is known whether text is wanted."""


def is_key(text: object) -> bool:
    return isinstance(text, str) and text not in RESERVED and KEY.fullmatch(text) is not None


def is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_value(value: object) -> bool:
    return isinstance(value, bool | str) or is_number(value)


def same(left: object, right: object) -> bool:
    """Equality with strict types; Python's own takes True for 1."""
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def lasting(state: State) -> dict[str, Value]:
    """What is left of a state after its walk ends."""
    return {key: value for key, value in state.items() if key.startswith("project.")}


def literal(value: Value) -> str:
    """A value as the text of a condition spells it, but on one line: a control character is shown as its escape."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return (
            "'"
            + _CONTROL.sub(
                lambda found: repr(found[0])[1:-1], value.replace("\\", "\\\\").replace("'", "\\'")
            )
            + "'"
        )
    return repr(value)


def describe(state: State) -> str:
    return ", ".join(f"{key}={literal(value)}" for key, value in sorted(state.items()))
