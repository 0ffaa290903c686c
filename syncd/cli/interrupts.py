"""What the command line does on a signal. One that is ignored, as under nohup, stays ignored."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from syncd.cli.console import Console

# The signals that ask a program to end, apart from Ctrl-C. Windows has only the first.
_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
]


def clean_up_on_signals() -> None:
    """Have commands and scratch folders gone by the time that a signal ends this process.

    After any other signal they go a moment later.
    """
    for number in _list_unclaimed_signals():
        signal.signal(number, _clean_up_and_die)


def clean_up() -> None:
    """Stop the commands that are running, and remove their folders."""
    if "syncd.effects.leftovers" in sys.modules:  # Otherwise none has started.
        from syncd.effects.leftovers import remove_leftovers

        remove_leftovers()


def die_on_interrupt() -> None:
    """Have Ctrl-C end a server on stdin at once.

    The thread that reads stdin cannot be interrupted, so an orderly exit would wait for a line.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Have a signal to end unwind the work as Ctrl-C does, so that it can save what it has."""
    previous_handlers = {
        number: signal.signal(number, signal.default_int_handler)
        for number in _list_unclaimed_signals()
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


@contextmanager
def interruptible(console: "Console") -> Iterator[None]:
    """Let Ctrl-C, or the SIGTERM of a cancelled CI job, stop work that is recorded as it goes."""
    try:
        with termination_as_interrupt():
            yield
    except KeyboardInterrupt:
        console.tell(
            "Interrupted. What had finished is recorded, and the next run goes on from there."
        )
        raise


def _list_unclaimed_signals() -> list[int]:
    """List the ending signals that are neither ignored nor handled by a caller."""
    if threading.current_thread() is not threading.main_thread():
        return []
    unclaimed = (signal.SIG_DFL, _clean_up_and_die)
    return [number for number in _ENDING_SIGNALS if signal.getsignal(number) in unclaimed]


def _clean_up_and_die(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    try:
        clean_up()
    finally:
        signal.raise_signal(number)
