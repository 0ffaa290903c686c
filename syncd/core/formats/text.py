"""Turns bytes into text and back, however an editor saved them."""

import codecs
from json import detect_encoding

from syncd.base.codes import Code
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_CASES_BYTES = 256 * 1024 * 1024  # Room for 50,000 cases of 5 KB.


def decode_verbatim(content: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or UTF-32, changing nothing. `encode_like` undoes it."""
    return content.decode(detect_encoding(content), errors)


def encode_like(text: str, original: bytes) -> bytes:
    """Encode text with the encoding and the byte order mark of `original`."""
    encoding = detect_encoding(original)
    if original.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        # The codecs that write a mark choose their own byte order.
        return f"\ufeff{text}".encode(f"{encoding}-be")
    return text.encode(encoding)


def decode(content: bytes, *, keep_line_ends: bool = False, limit: int = MAX_FILE_BYTES) -> str:
    """Return a file's text, with no byte order mark and with LF line ends. Raises Unreadable."""
    if len(content) > limit:
        message = f"the file is larger than {limit // 2**20} MiB"
        raise Unreadable(Problem(Code.TOO_LARGE, message, MAKE_SMALLER, place=Place(1, 1, 2)))
    try:
        text = decode_verbatim(content).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise Unreadable(_describe_bad_byte(error, detect_encoding(content))) from None
    return text if keep_line_ends else normalize_line_ends(text)


def decode_loosely(content: bytes, limit: int = MAX_FILE_BYTES) -> str:
    """Like `decode`, but cut a large file short and replace bad bytes."""
    text = decode_verbatim(content[:limit], errors="replace")
    return normalize_line_ends(text.lstrip("\ufeff"))


def find_line_end(text: str) -> str:
    """Return what a line that is added to this text should end with."""
    return "\r\n" if "\r\n" in text else "\n"


def normalize_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def place_after(before: str) -> Place:
    """Return the place of the character that follows `before`."""
    column = len(before) - before.rfind("\n")
    return Place(before.count("\n") + 1, column, column + 1)


def _describe_bad_byte(error: UnicodeDecodeError, encoding: str) -> Problem:
    before = error.object[: error.start].decode(encoding, "replace")
    place = place_after(normalize_line_ends(before.lstrip("\ufeff")))
    name = encoding.removesuffix("-sig").upper()
    message = f"byte 0x{error.object[error.start]:02X} is not valid {name}"
    return Problem(Code.YAML_SYNTAX, message, "save the file as UTF-8", place=place)
