"""Any value as one line of YAML."""

import io
import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from syncd.core.formats.scalars import read_plain

_PLAIN = re.compile(r"[^\W\d](?:[\w .=!<>()'/+-]*[\w.)'/+-])?")
# Other tools in a repository may still read YAML 1.1.
_ONCE_BOOLEAN = ("y", "n", "yes", "no", "on", "off")


def inline(value: Any, quote: str = "", key_quote: str = "") -> str:
    """Text is in `quote` and keys are in `key_quote`, or else bare where that is safe."""
    # ruamel would drop the braces of a one-key map inside a list, so it is given scalars only.
    if isinstance(value, dict):
        entries = (
            f"{inline(key, key_quote)}: {inline(item, quote, key_quote)}"
            for key, item in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, quote, key_quote) for item in value) + "]"
    if isinstance(value, str):
        if (
            not quote
            and _PLAIN.fullmatch(value)
            and read_plain(value) == value
            and value.lower() not in _ONCE_BOOLEAN
        ):
            return value
        value = (
            SingleQuotedScalarString
            if quote == "'" and value.isprintable()
            else DoubleQuotedScalarString
        )(value)
    writer, stream = YAML(), io.StringIO()
    writer.default_flow_style, writer.width = True, sys.maxsize
    writer.dump([value], stream)
    return "null" if value is None else stream.getvalue().strip()[1:-1]
