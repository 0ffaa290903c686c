"""Reads the files that a program writes while it runs, within limits."""

import os
from collections.abc import Iterator
from typing import Any

from syncd.agents.headless.cleaning import parse_json

LARGEST_TRAJECTORY_MIB = 32
LARGEST_TRAJECTORY = LARGEST_TRAJECTORY_MIB * 2**20
_LONGEST_LINE = 16 * 2**20
_CHUNK = 2**20


class LineReader:
    """Follows a growing file. A line that is too long to hold is skipped, and counted."""

    def __init__(self, descriptor: int) -> None:
        self.skipped = 0
        self._descriptor = descriptor
        self._offset = 0
        self._start_of_line = bytearray()
        self._is_skipping = False

    @property
    def is_behind(self) -> bool:
        return self._offset < os.fstat(self._descriptor).st_size

    def read_lines(self) -> Iterator[bytes]:
        """Yield the next whole lines. It reads little at a time, so that limits are kept."""
        # Its writer shares the descriptor's position, so that must not move.
        chunk = os.pread(self._descriptor, _CHUNK, self._offset)
        self._offset += len(chunk)
        *line_ends, rest = chunk.split(b"\n")
        for line_end in line_ends:
            self._extend_line(line_end)
            yield from self._end_line()
        self._extend_line(rest)

    def read_last_line(self) -> Iterator[bytes]:
        """Yield what follows the last line break, once nothing more will be written."""
        if self._start_of_line:
            yield from self._end_line()

    def _extend_line(self, piece: bytes) -> None:
        if self._is_skipping:
            return
        self._start_of_line += piece
        if len(self._start_of_line) > _LONGEST_LINE:
            self._start_of_line.clear()
            self._is_skipping = True
            self.skipped += 1

    def _end_line(self) -> Iterator[bytes]:
        if not self._is_skipping:
            yield bytes(self._start_of_line)
        self._start_of_line.clear()
        self._is_skipping = False


def read_json_file(file: str) -> Any:
    """Return the value in a file. Raises ValueError, which says why there is none."""
    if not os.path.isfile(file):  # To open a pipe would be to wait for ever.
        raise ValueError("it is not a file")
    try:
        with open(file, "rb") as stream:
            content = stream.read(LARGEST_TRAJECTORY + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(content) > LARGEST_TRAJECTORY:
        raise ValueError(f"it is over {LARGEST_TRAJECTORY_MIB} MiB")
    return parse_json(content)
