"""Writes files whole or not at all."""

import codecs
import contextlib
import os
import shutil
from collections.abc import Callable, Iterator

from syncd.base.codes import Code
from syncd.base.errors import Refusal

# UTF-32 comes first, as its mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def inside(top: str, path: str) -> str:
    """The absolute form of a path from the top. A cloned repository's links must not steer a write elsewhere."""
    real = os.path.realpath(os.path.join(top, path))
    if os.path.commonpath([top, real]) != top or ".git" in os.path.relpath(real, top).split(os.sep):
        raise Refusal(
            Code.OUTSIDE_REPOSITORY,
            f"{path} leads out of the work tree",
            "replace the link with a real one",
        )
    return real


def create(file: str, content: bytes, mode: int = 0o666) -> bool:
    """Writes a file that does not exist yet. False if it does."""
    with _draft(file, content, mode) as draft:
        try:
            os.link(draft, file)
        except OSError:
            # Some file systems have no hard links.
            if os.path.lexists(file):
                return False
            os.replace(draft, file)
    return True


def replace(file: str, content: bytes, mode: int | None = None) -> None:
    keeps_mode = mode is None and os.path.exists(file)
    # The draft of a private file must not be readable while it is written.
    with _draft(file, content, 0o600 if keeps_mode else mode or 0o666) as draft:
        if keeps_mode:
            shutil.copymode(file, draft)
        os.replace(draft, file)


def read(file: str, most: int = -1) -> bytes | None:
    try:
        with open(file, "rb") as stream:
            return stream.read(most)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def as_text(content: bytes) -> tuple[str, Callable[[str], bytes]]:
    """The text, and how to save it again with the same encoding and byte order mark."""
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    if not mark and content[:2].count(0) == 1:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    return content[len(mark) :].decode(encoding), lambda text: mark + text.encode(encoding)


@contextlib.contextmanager
def _draft(file: str, content: bytes, mode: int) -> Iterator[str]:
    folder = os.path.dirname(file)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".syncd-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        yield draft
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
