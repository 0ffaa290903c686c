"""What the guard's operations return. None of it is public."""

from typing import TypedDict

from syncd.base.replies.core import Position


class Briefing(TypedDict):
    """What a conversation is told when it starts."""

    position: Position
    names_project: bool
    rules: list[str]  # Those of `require`, in words.


class OpenStep(TypedDict):
    """A step that a conversation has yet to report."""

    visit: str
    reminder: str
