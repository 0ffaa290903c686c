"""What a run tells its listener, on the thread that started it."""

from collections.abc import Callable
from typing import NamedTuple

from syncd.base.replies.runs import RunConversation


class Began(NamedTuple):
    """A conversation has begun. `step` is a step, or CHAIN/CONTRACT."""

    step: str
    actor: str


class Acted(NamedTuple):
    """The agent called a tool, or said something."""

    step: str
    summary: str


class Ended(NamedTuple):
    conversation: RunConversation
    result: str


class Warned(NamedTuple):
    warning: str


class Tick(NamedTuple):
    """This comes several times a second while nothing else does."""


Event = Began | Acted | Ended | Warned | Tick
Listener = Callable[[Event], None]


def ignore_event(event: Event) -> None:
    """The listener of a run that no one watches."""
