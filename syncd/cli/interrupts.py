"""Has SIGTERM unwind a command as Ctrl-C does.

By default it ends Python at once, and nothing is saved or stopped.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.cli.console import Console


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    previous_handler = None
    if threading.current_thread() is threading.main_thread():
        previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if previous_handler is not None:
            signal.signal(signal.SIGTERM, previous_handler)


@contextmanager
def interruptible(console: Console) -> Iterator[None]:
    """Let Ctrl-C, or the SIGTERM of a cancelled CI job, stop work that is recorded as it goes."""
    try:
        with termination_as_interrupt():
            yield
    except KeyboardInterrupt:
        console.tell(
            "Interrupted. What had finished is recorded, and the next run goes on from there."
        )
        raise
