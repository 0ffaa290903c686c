"""Has SIGTERM unwind a command as Ctrl-C does. By default it ends Python at once, and nothing is saved or stopped."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.cli.console import Console


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler) if is_main else None
    try:
        yield
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)


@contextmanager
def interruptible(console: Console) -> Iterator[None]:
    """For work that is recorded as it goes. A CI job is cancelled with SIGTERM."""
    try:
        with termination_as_interrupt():
            yield
    except KeyboardInterrupt:
        console.tell(
            "Interrupted. What had finished is recorded, and the next run goes on from there."
        )
        raise
