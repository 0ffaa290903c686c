"""Turns what was parsed from the command line into an operation's arguments."""

from collections.abc import Iterable
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError


def omit_unset(arguments: dict[str, Any]) -> dict[str, Any]:
    """Leave out the options that were not given, so that the operation's own defaults apply."""
    return {name: value for name, value in arguments.items() if value not in (None, ())}


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """Parse K=V arguments, where V is a YAML scalar."""
    values = {}
    for pair in pairs:
        from syncd.core.definitions.typed_values import parse_scalar  # Most calls have no pair.

        key, sign, value = pair.partition("=")
        if not sign:
            hint = f"write KEY=VALUE with no spaces, as in {pair}=true"
            raise UsageError(Code.USAGE, f"`{pair}` has no value", hint)
        if key.strip() in values:
            raise UsageError(Code.USAGE, f"`{key}` is given twice", "give each key once")
        values[key.strip()] = parse_scalar(value)
    return values
