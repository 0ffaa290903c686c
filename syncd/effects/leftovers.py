"""Tells the reaper of the commands and folders that must not outlive this process.

The reaper sees its pipe close, whatever ended syncd. So this needs no signal handler: it works
from any thread, and a program that calls syncd keeps its own handlers.
"""

import atexit
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from syncd.effects import reaper
from syncd.effects.runtime import Cancelled

Kind = Literal["command", "group", "folder"]


class _Leftovers:
    """What is under way in this process, and the reaper that knows of it."""

    def __init__(self) -> None:
        self._reaper: subprocess.Popen[bytes] | None = None
        self._under_way: set[tuple[Kind, str]] = set()
        self._lock = threading.RLock()  # A signal handler may run while its own thread holds it.
        self._is_closed = False

    @contextmanager
    def watch(self, kind: Kind, name: str) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise Cancelled
            self._require_reaper()
            self._under_way.add((kind, name))
            self._tell(kind, name, is_there=True)
        try:
            yield
        finally:
            with self._lock:
                self._under_way.discard((kind, name))
                self._tell(kind, name, is_there=False)
        if self._is_closed:  # The reaper ended it, which is no result.
            raise Cancelled

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._reaper is None:
                return
            if not self._under_way:
                self._reaper.kill()
            self._close_pipe()
            self._reaper.wait()

    def disown(self) -> None:
        """Let go in a forked child, which would keep the pipe open after its parent's end."""
        self._close_pipe()
        self._reaper = None
        self._under_way = set()
        self._lock = threading.RLock()

    def _require_reaper(self) -> None:
        if self._reaper and self._reaper.poll() is None:
            return
        self._close_pipe()
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__],
            bufsize=0,
            cwd=os.path.abspath(os.sep),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for kind, name in self._under_way:
            self._tell(kind, name, is_there=True)

    def _tell(self, kind: Kind, name: str, *, is_there: bool) -> None:
        if self._reaper and self._reaper.stdin and not self._is_closed:
            with suppress(OSError):  # It was killed, and the next command starts another.
                self._reaper.stdin.write(json.dumps([kind, name, is_there]).encode() + b"\n")

    def _close_pipe(self) -> None:
        if self._reaper and self._reaper.stdin:
            self._reaper.stdin.close()


_leftovers = _Leftovers()
atexit.register(_leftovers.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leftovers.disown)


@contextmanager
def remove_on_death(kind: Kind, name: str) -> Iterator[None]:
    """Have a command, a process group or a folder removed if syncd ends inside this block."""
    with _leftovers.watch(kind, name):
        yield


def remove_leftovers() -> None:
    """Remove all that is under way, and let nothing more start, as this process is ending."""
    _leftovers.close()


@contextmanager
def scratch_folder() -> Iterator[str]:
    """Yield a temporary folder, which is removed even if syncd is killed."""
    temporary = tempfile.TemporaryDirectory(prefix="syncd-", ignore_cleanup_errors=True)
    with remove_on_death("folder", temporary.name), temporary as folder:
        yield folder
