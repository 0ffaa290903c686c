"""The text that a gate reads in one file, or why it can read none."""

import codecs
import re
from typing import NamedTuple

from syncd.base.wording import printable
from syncd.core.definitions.source import READ_LIMIT, Unavailable
from syncd.core.formats.media import is_media_name
from syncd.core.formats.text import decode_verbatim, normalize_line_ends
from syncd.storage.git.changes import File

_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_BAD_BYTE = re.compile("[\udc80-\udcff]")
# Control characters that text does not have. A log may have a bell, a backspace or an escape.
_CONTROL = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")


class Unread(NamedTuple):
    """Why a file, or a part of it, was not read, and what to do about that."""

    message: str
    hint: str


class FileText(NamedTuple):
    """A file's text. With none, and no reason either, it is an image, a sound or a font."""

    text: str | None = None
    unread: Unread | None = None
    is_too_large: bool = False
    is_undecoded: bool = False  # Lines that count have bad bytes, but can be searched.

    @property
    def is_media(self) -> bool:
        return self.text is None and not (self.unread or self.is_too_large)

    @property
    def has_control_characters(self) -> bool:
        return bool(self.text and _CONTROL.search(self.text))

    def list_undecoded_lines(self) -> set[str]:
        """List the lines that have bytes of an unknown encoding, which `text` keeps as escapes."""
        if self.text is None or not _BAD_BYTE.search(self.text):
            return set()
        return {line for line in self.text.split("\n") if _BAD_BYTE.search(line)}


def read_text(path: str, file: File) -> FileText:
    has_media_name = is_media_name(path)
    try:
        content = file.read()
    except Unavailable as error:
        return FileText(unread=Unread(error.message, error.hint))
    if len(content) > READ_LIMIT:
        return FileText(is_too_large=not has_media_name)
    text = _decode(content)
    if has_media_name and (text is None or _BAD_BYTE.search(text)):
        return FileText()
    if text is None:
        return FileText(unread=Unread(f"{printable(path)} is not text", "save it as UTF-8 text"))
    return FileText(text)


def explain_encoding(path: str) -> Unread:
    hint = "save it as UTF-8, or give it a `working-tree-encoding` in .gitattributes"
    return Unread(f"{printable(path)} has bytes that are not UTF-8", hint)


def _decode(content: bytes) -> str | None:
    """Return the text without any NUL, or None if the file is binary.

    Only a byte order mark makes it UTF-16. A guess would turn text with a NUL into nonsense.
    """
    if content.startswith(_BYTE_ORDER_MARKS):
        try:
            text = decode_verbatim(content)
        except UnicodeError:
            return None
    else:
        text = content.decode(errors="surrogateescape")
    if "\0" in text and (_CONTROL.search(text) or _BAD_BYTE.search(text)):
        return None
    return normalize_line_ends(text.replace("\0", "").lstrip("\ufeff"))
