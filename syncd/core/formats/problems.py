"""A finding before it has a line and column. Files are only read for positions once something is wrong."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from syncd.base.replies.core import TraceEvent

Pointer = Sequence[str | int]

MOST_PROBLEMS = 500  # of one kind in one file; the rest show once these are mended


class Problem(NamedTuple):
    code: str
    message: str
    hint: str
    pointer: Pointer = ()
    on_key: bool = False  # mark the key at the pointer, not its value
    within: Sequence[int] | None = None  # start and end inside the text at the pointer
    place: Sequence[int] | None = (
        None  # line, column and end column, where there is no document to point into
    )
    severity: Literal["error", "warning"] = "error"
    step: str | None = None
    trace: list[TraceEvent] | None = None
    start_state: dict[str, Any] | None = None


class Unreadable(Exception):
    """A file that cannot be read any further."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def any_error(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)
