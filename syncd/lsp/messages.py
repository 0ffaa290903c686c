"""Keeps an editor's oversized message out of memory."""

from collections.abc import Callable
from io import BufferedReader, RawIOBase

LARGEST_MESSAGE = 64 * 2**20

# The protocol lets a server ignore any notification whose name starts with `$/`.
_NOTHING = b'{"jsonrpc": "2.0", "method": "$/skipped", "params": null}'
_CHUNK = 2**20


class MessageReader(BufferedReader):
    """Skips a body that is too large. pygls reads each header as a line, and a body at once."""

    def __init__(self, stream: RawIOBase, warn: Callable[[str], None]) -> None:
        super().__init__(stream)
        self._warn = warn

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size <= LARGEST_MESSAGE:
            return super().read(size)
        while size:
            chunk = super().read(min(size, _CHUNK))
            if not chunk:
                return b""
            size -= len(chunk)
        self._warn(
            f"syncd skipped a message of more than {LARGEST_MESSAGE // 2**20} MiB from the editor. "
            "Close the large file, and run `syncd check` to check it."
        )
        return _NOTHING
