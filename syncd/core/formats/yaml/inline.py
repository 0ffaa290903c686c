"""Writes any value as one line of YAML."""

import json
import re
from typing import Any

from syncd.core.formats.scalars import read_plain

_PLAIN = re.compile(r"[^\W\d](?:[\w .=!<>()'/+-]*[\w.)'/+-])?")
# Other tools in a repository may still read YAML 1.1.
_YAML_1_1_BOOLEANS = ("y", "n", "yes", "no", "on", "off")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')
_SHORT_ESCAPES = {
    '"': '\\"',
    "\\": "\\\\",
    "\0": "\\0",
    "\a": "\\a",
    "\b": "\\b",
    "\t": "\\t",
    "\n": "\\n",
    "\v": "\\v",
    "\f": "\\f",
    "\r": "\\r",
    "\x1b": "\\e",
    "\x85": "\\N",
    "\u2028": "\\L",
    "\u2029": "\\P",
}


def format_inline(value: Any, quote: str = "", key_quote: str = "") -> str:
    """Write a value in flow style.

    Text is in `quote` and keys are in `key_quote`. With no quote, they are bare where that is safe.
    """
    if isinstance(value, dict):
        entries = (
            f"{format_inline(key, key_quote)}: {format_inline(item, quote, key_quote)}"
            for key, item in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(format_inline(item, quote, key_quote) for item in value) + "]"
    if isinstance(value, str):
        return _format_text(value, quote)
    return json.dumps(value)


def _format_text(text: str, quote: str) -> str:
    if not quote and _can_be_bare(text):
        return text
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + _NEEDS_ESCAPE.sub(_escape, text) + '"'


def _can_be_bare(text: str) -> bool:
    return (
        _PLAIN.fullmatch(text) is not None
        and read_plain(text) == text
        and text.lower() not in _YAML_1_1_BOOLEANS
    )


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character in _SHORT_ESCAPES:
        return _SHORT_ESCAPES[character]
    code = ord(character)
    return f"\\x{code:02X}" if code <= 0xFF else f"\\u{code:04X}"
