"""What a running eval tells its listeners: the recorder, and a front end that shows progress.

A listener is called on the thread that started the eval, and ignores the events it has no use for.
"""

from collections.abc import Callable
from typing import NamedTuple


class Waiting(NamedTuple):
    """Another eval of the suite is running in this clone, and this one waits for it to end."""

    suite: str


class Progress(NamedTuple):
    """So many of the suite's jobs are done. The same count may be sent more than once."""

    suite: str
    done: int
    total: int


Event = Waiting | Progress
Listener = Callable[[Event], None]


def ignore_event(event: Event) -> None:
    """The listener of an eval that no one watches."""
