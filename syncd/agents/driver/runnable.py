"""What the loop needs of a path or a chain, and what the two share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol

from syncd.agents.headless.spec import AgentSpec
from syncd.base.assignment import Assignment
from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint
from syncd.base.location import Location
from syncd.base.locks import hold_lock
from syncd.base.replies.core import Position
from syncd.base.replies.runs import RunEnding


class RunEnd(Exception):
    """Why a run ends, and how to go on."""

    def __init__(self, ending: RunEnding, why: str, hint: Hint | str) -> None:
        super().__init__(why)
        self.ending: RunEnding = ending
        self.why = why
        self.hint = hint


class Attempt(NamedTuple):
    """One try of a step or a contract, which one conversation makes."""

    label: str  # The step, or CHAIN/CONTRACT.
    agent: AgentSpec
    assignment: Assignment
    folder: str
    prompt: str


class Result(NamedTuple):
    """What became of an attempt's visit."""

    outcome: Literal["success", "failure", "skip", "waiting"] | None
    words: str
    is_overtaken: bool = False  # Someone other than its agent ended the visit.


class AttemptHandler(Protocol):
    """What is done about an attempt once its conversation has ended."""

    def find_result(self, attempt: Attempt) -> Result | None:
        """Return what became of the visit, or None if it is still open."""

    def close_attempt(self, attempt: Attempt) -> None:
        """Tidy up after a conversation whose visit is no longer open."""

    def fail_attempt(self, attempt: Attempt, note: str) -> None:
        """Record a failure for a conversation that ended without a report."""

    def abandon_attempt(self, attempt: Attempt, reason: str) -> None:
        """Leave the work of a conversation that was cut short for another to go on with."""


class Runnable(Protocol):
    """A walk or a chain. Any method may raise RunEnd or Refusal to end the run."""

    task: str | None

    def begin_attempt(self, running: Sequence[Attempt]) -> Attempt | None:
        """Return another attempt, if there is one that can begin now."""

    def keep_open(self, attempt: Attempt) -> None:
        """Keep others from taking over an attempt that goes on. This is called often."""

    def find_handler(self, attempt: Attempt) -> AttemptHandler: ...

    def conclude(self) -> RunEnd | None:
        """Say why there is nothing left that a run can do, or None if there is."""

    def find_position(self) -> Position: ...

    def list_branches(self) -> list[str]: ...


def hold_run(location: Location, what: str) -> AbstractContextManager[None]:
    """Keep other runs in this clone away from `what`, such as "the project shop"."""
    message = f"another `syncd run` is at work in {what}"
    busy = Refusal(Code.ALREADY_RUNNING, message, "wait for it, or end it with Ctrl-C")
    return hold_lock(location.clone_path("runs", hash_values(what)[:24] + ".lock"), 0, busy)
