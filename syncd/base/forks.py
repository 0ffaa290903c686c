"""Runs work in copies of this process, which start at no cost and have all that it has loaded."""

import contextlib
import marshal
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn


def count_usable_cores() -> int:
    """Return 1 where a fork is not safe: off Linux, or while another thread may hold a lock."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def run_together(
    own_work: Callable[[], Any], others: Sequence[Callable[[], Any]]
) -> tuple[Any, list[Any]]:
    """Run one work here and each other in a copy. Return its result, and their plain values.

    A copy that fails, or cannot start, gives nothing. So the caller must be able to do without.
    """
    with contextlib.ExitStack() as copies:
        readers = []
        for work in others:
            with contextlib.suppress(OSError):
                readers.append(copies.enter_context(_start_copy(work)))
        own_result = own_work()
        results = []
        for read_result in readers:
            with contextlib.suppress(EOFError, ValueError):
                results.append(marshal.loads(read_result()))
        return own_result, results


@contextlib.contextmanager
def _start_copy(work: Callable[[], Any]) -> Iterator[Callable[[], bytes]]:
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader:
        with open(write_end, "wb"):
            child = os.fork()
            if child == 0:
                _work_and_exit(work, read_end, write_end)
        try:
            yield reader.read
        finally:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _work_and_exit(work: Callable[[], Any], read_end: int, write_end: int) -> NoReturn:
    try:
        os.close(read_end)  # Or the write would wait forever, once the parent is killed.
        with open(write_end, "wb") as writer:
            writer.write(marshal.dumps(work()))
    finally:
        os._exit(0)  # The parent's files and databases are not this process's to close.
