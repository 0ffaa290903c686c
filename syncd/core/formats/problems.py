"""What is wrong with a file. A problem gets its line and column only when it is reported."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from syncd.base.replies.core import TraceEvent

Pointer = Sequence[str | int]  # The keys and indexes that lead to a value in a document.
KeyPath = tuple[str | int, ...]  # A pointer that can be hashed.

MAX_PROBLEMS = 500  # Of one kind in one file. The rest show once these are mended.
MAKE_SMALLER = "shorten it, or split it"  # A reader that knows what a file is for says how.


class Place(NamedTuple):
    """A stretch of one line, counted from 1. An `end_column` of 0 means the end of the line."""

    line: int
    column: int = 1
    end_column: int = 0


class Problem(NamedTuple):
    """One finding. It is at `pointer`, or at `place` where there is no document to point into."""

    code: str
    message: str
    hint: str
    pointer: Pointer = ()
    on_key: bool = False  # Mark the key at the pointer, not its value.
    within: Sequence[int] | None = None  # The start and end inside the text at the pointer.
    place: Sequence[int] | None = None  # A Place, or its fields as a list if it was cached.
    severity: Literal["error", "warning"] = "error"
    step: str | None = None
    trace: list[TraceEvent] | None = None
    start_state: dict[str, Any] | None = None


class Unreadable(Exception):
    """A file that cannot be read any further."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def has_error(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)
