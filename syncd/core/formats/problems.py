"""What is wrong with a file. A problem gets its line and column only when it is reported."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from syncd.base.replies.core import TraceEvent
from syncd.base.wording import nearest
from syncd.core.formats.pointers import Pointer

MAX_PROBLEMS = 500  # Of one kind in one file. The rest show once these are mended.
# A suggestion compares one name with all the others, which is too slow to do thousands of times.
MAX_SUGGESTIONS = 50
MAKE_SMALLER = "shorten it, or split it"  # A reader that knows what a file is for says how.


class Place(NamedTuple):
    """A stretch of one line, counted from 1. An `end_column` of 0 means the end of the line."""

    line: int
    column: int = 1
    end_column: int = 0


class Fix(NamedTuple):
    """The edit that a hint asks for, where it is known exactly. An editor offers to make it.

    - `respell` changes the word `subject` to `new`, where the problem is.
    - `respell_requirement` does so in what the directive of the problem's step requires.
    - `rewrite` writes `new` in place of the value that has the problem.
    - `remove` removes that value, with its key. `subject` is what to call it.
    - `require` drops `required: false` from the step `subject`.
    - `create` makes the file `new`, for a definition of the kind `subject`.
    """

    action: Literal["respell", "respell_requirement", "rewrite", "remove", "require", "create"]
    subject: str
    new: str = ""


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
    fix: Sequence[Any] | None = None  # A Fix, or its fields as a list if it was cached.

    def suggest(self, written: str, known: Iterable[str]) -> "Problem":
        """If one of the known words is near the written one, give that in place of the hint."""
        return self.respell(written, nearest(written, known))

    def respell(self, written: str, meant: str | None) -> "Problem":
        if not meant:
            return self
        return self._replace(hint=f"did you mean `{meant}`?", fix=Fix("respell", written, meant))

    def offer_removal(self) -> "Problem":
        """Say that removing the key at the pointer mends this."""
        return self._replace(fix=Fix("remove", f"`{self.pointer[-1]}`"))


class Unreadable(Exception):
    """A file that cannot be read any further."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def has_error(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)
