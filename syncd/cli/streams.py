"""The two output streams of a command."""

import io
import os
import sys
from typing import TextIO


class OutputLost(Exception):
    """Stdout took no more. It is no OSError, so that nothing on the way takes it for its own."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(cause)
        self.cause = cause


class Streams:
    """This process's stdout and stderr."""

    def is_terminal(self, *, err: bool = False) -> bool:
        return (sys.stderr if err else sys.stdout).isatty()

    def write(self, text: str, *, err: bool = False) -> None:
        """Write to stdout or stderr. A remark that is lost must not cost the reply or the work."""
        stream = sys.stderr if err else sys.stdout
        try:
            stream.write(text)
            stream.flush()
        except OSError as error:
            discard_stream(stream)
            if not err:
                raise OutputLost(error) from None


def prepare_streams() -> None:
    """Make both streams take any text. One that the caller closed then fails at its first write."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            stream = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", encoding="utf-8")
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            # As click does, take ASCII for a locale that nobody has set.
            encoding = "utf-8" if stream.encoding == "ascii" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def discard_stream(stream: TextIO) -> None:
    """Aim a stream that has failed at nothing, or Python would fail again to flush it at exit."""
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), stream.fileno())
