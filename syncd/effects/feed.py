"""Feeds a program text that is costly to make, and makes no more than the program reads."""

import os
import select
from collections.abc import Iterable


class Feed:
    """A pipe for a program's standard input. The next piece is made once the last is in it."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = iter(pieces)
        self._unsent = memoryview(b"")
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        self.reader = os.fdopen(reader, "rb")
        self._writer = os.fdopen(writer, "wb")

    @property
    def is_open(self) -> bool:
        return not self._writer.closed

    def send_some(self, seconds: float) -> None:
        """Write what fits, if there is room within `seconds`."""
        poll = select.poll()
        poll.register(self._writer, select.POLLOUT)
        if not poll.poll(seconds * 1000):
            return
        if not self._unsent:
            piece = next(self._pieces, None)
            if piece is None:
                self._writer.close()
                return
            self._unsent = memoryview(piece.encode(errors="replace"))
        # `reader` is still open here, so a program that closes its input breaks no pipe.
        sent = os.write(self._writer.fileno(), self._unsent)
        self._unsent = self._unsent[sent:]

    def close(self) -> None:
        self.reader.close()
        self._writer.close()
