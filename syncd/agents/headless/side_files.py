"""Reads the files that a program writes while it runs, within limits."""

import glob
import json
import os
import re
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from syncd.agents.headless.cleaning import parse_json
from syncd.core.formats.jsonc import Jsonc
from syncd.effects.runtime import EffectError

LARGEST_TRAJECTORY_MIB = 32
LARGEST_TRAJECTORY = LARGEST_TRAJECTORY_MIB * 2**20
_LONGEST_LINE = 16 * 2**20
_CHUNK = 2**20
_SESSION_ID = re.compile(r"[\w-]{8,100}", re.ASCII)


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


class SessionFile:
    """The log that a client keeps of a session. It may appear late, or never."""

    def __init__(self) -> None:
        self._pattern: str | None = None
        self._lines: LineReader | None = None

    def look_for(self, home: str, pattern: str, session_id: str) -> None:
        """Say where it will be. `pattern` is a glob under `home`, with {} for the id."""
        if _SESSION_ID.fullmatch(session_id) and self._lines is None:
            self._pattern = os.path.join(glob.escape(home), pattern.format(session_id))

    def skip_lines(self) -> bool:
        """Pass over what is there, which is of the turns before. Return whether there was any."""
        return sum(1 for _ in self.read_lines()) > 0

    def give_up(self) -> None:
        self._pattern = None
        self._lines = None

    def read_lines(self) -> Iterator[bytes]:
        """Yield the whole lines that are new."""
        if self._lines is None:
            self._open()
        if self._lines:
            yield from self._lines.read_lines()
            while self._lines.is_behind:
                yield from self._lines.read_lines()

    def _open(self) -> None:
        if self._pattern is None:
            return
        files = list(filter(os.path.isfile, glob.glob(self._pattern)))
        with suppress(OSError, IndexError):
            descriptor = os.open(files[0], os.O_RDONLY)
            self._lines = LineReader(descriptor)
            weakref.finalize(self._lines, os.close, descriptor)


def read_settings(file: str) -> dict[str, Any]:
    """Return a client's settings, which are none if there is no file. Raises EffectError."""
    if not os.path.isfile(file):
        return {}
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as stream:
            return parse_settings(stream.read(), file)
    except OSError as error:
        raise EffectError(f"cannot read {file}: {error.strerror}") from None


def parse_settings(text: str, origin: str) -> dict[str, Any]:
    """Parse JSON that may have comments. Raises EffectError."""
    try:
        settings = Jsonc(text).get()
    except json.JSONDecodeError as error:
        raise EffectError(f"{origin}:{error.lineno} is not JSON: {error.msg}", "mend it") from None
    return settings if isinstance(settings, dict) else {}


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
