"""A project's state: a flat map from dotted keys to booleans, numbers and text."""

import math
import re
from collections.abc import Mapping

from syncd.base.replies.value import Value

State = Mapping[str, Value]

KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*(?:\.[A-Za-z0-9_-]+)*")
KEY_RULE = (
    "a key is words of letters, digits, _ and -, joined by dots, such as tests.green; "
    "not all, any or not"
)

_RESERVED = frozenset({"all", "any", "not"})
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Unquoted(str):
    """A value as typed on a command line. It gets a type once it is known whether text is due."""


def is_key(text: object) -> bool:
    return isinstance(text, str) and text not in _RESERVED and KEY.fullmatch(text) is not None


def is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_value(value: object) -> bool:
    return isinstance(value, bool | str) or is_number(value)


def is_project_key(key: str) -> bool:
    return key.startswith("project.")


def keep_project_keys(state: State) -> dict[str, Value]:
    """Return what is left of a state after its walk ends."""
    return {key: value for key, value in state.items() if is_project_key(key)}


def format_literal(value: Value) -> str:
    """Spell a value as a condition does. Control characters are escaped, to keep it on one line."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace("'", "\\'")
        escaped = _CONTROL.sub(lambda match: repr(match[0])[1:-1], escaped)
        return f"'{escaped}'"
    return repr(value)


def describe_state(state: State) -> str:
    return ", ".join(f"{key}={format_literal(value)}" for key, value in sorted(state.items()))
