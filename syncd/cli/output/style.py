"""Colours, and the rule that no text but syncd's own may control the terminal."""

import re
from typing import Any

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLE = re.compile(r"\x1b\[[;?0-9]*[a-zA-Z]")
_COLOUR_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_STATUS_COLOURS = {
    "active": "green",
    "completed": "green",
    "passed": "green",
    "waiting": "yellow",
    "blocked": "red",
    "escalated": "red",
    "failed": "red",
}


class Styled(str):
    """Text that syncd has coloured itself, and that is printed as it is.

    `+` and f-strings give a plain str, whose colours would be escaped: use `concat`.
    """


def escape(text: str) -> str:
    """Make the control characters of any text that is not Styled visible."""
    if isinstance(text, Styled):
        return text
    return _CONTROL_CHARACTER.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def paint(text: str, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> Styled:
    codes = [_COLOUR_CODES[fg]] if fg else []
    if bold:
        codes.append(1)
    if dim:
        codes.append(2)
    opening = "".join(f"\x1b[{code}m" for code in codes)
    return Styled(f"{opening}{escape(text)}\x1b[0m")


def strip_styles(text: str) -> str:
    return _STYLE.sub("", text)


def concat(*parts: str) -> Styled:
    return Styled("".join(map(escape, parts)))


def bold(text: str) -> Styled:
    return paint(text, bold=True)


def paint_error(label: str) -> Styled:
    return paint(label, fg="red", bold=True)


def status_colour(status: str | None) -> str | None:
    return _STATUS_COLOURS.get(status or "")


def paint_status(status: str, **style: Any) -> Styled:
    return paint(status, fg=status_colour(status), **style)
