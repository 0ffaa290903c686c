"""Bytes to text, however an editor saved them."""

import codecs

from syncd.base.codes import Code
from syncd.core.formats.problems import Problem, Unreadable

MAX_FILE_BYTES = 2 * 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(content: bytes) -> str:
    """The text, with no byte order mark and with LF line ends."""
    if len(content) > MAX_FILE_BYTES:
        message = f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB"
        raise Unreadable(
            Problem(Code.TOO_LARGE, message, "split it, or list it under `ignore`", place=(1, 1, 2))
        )
    encoding = _encoding(content)
    try:
        return _tidy(content.decode(encoding))
    except UnicodeDecodeError as error:
        place = place_after(_tidy(content[: error.start].decode(encoding, "replace")))
        message = f"byte 0x{content[error.start]:02X} is not valid {encoding.upper()}"
        raise Unreadable(
            Problem(Code.YAML_SYNTAX, message, "save the file as UTF-8", place=place)
        ) from None


def decode_loosely(content: bytes) -> str:
    return _tidy(content[:MAX_FILE_BYTES].decode(_encoding(content), "replace"))


def place_after(before: str) -> tuple[int, int, int]:
    """The line and columns of the character that follows `before`."""
    column = len(before) - before.rfind("\n")
    return before.count("\n") + 1, column, column + 1


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if len(content) > 1 and (content[0] == 0) != (content[1] == 0):
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    return "utf-8"


def _tidy(text: str) -> str:
    text = text.lstrip("\ufeff")
    return (
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\r" in text
        else text
    )
