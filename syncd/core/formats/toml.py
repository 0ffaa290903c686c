"""Reads TOML, in which clients keep their settings and Gemini CLI its commands."""

import re
from collections.abc import Callable
from typing import Any

MAX_KEY_PARTS = 64

_PART = r"""[ \t]*+(?:[\w-]++|"(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[{{,\[])(?:{_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


def read_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises ValueError, whose message has `at line N` if the line is known."""
    import tomllib  # It is slow to load, and most checks meet no TOML.

    # tomllib's time and memory grow with the square of the number of parts.
    long_key = _LONG_KEY.search(text)
    if long_key:
        line = text.count("\n", 0, long_key.start()) + 1
        raise ValueError(f"a key has more than {MAX_KEY_PARTS} parts (at line {line})")
    try:
        return tomllib.loads(text, parse_float=parse_float)
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
