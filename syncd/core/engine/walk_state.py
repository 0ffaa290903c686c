"""Where a walk is, and what it has done. `walk.py` has the rules that move it."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.replies.core import Outcome, Status
from syncd.core.definitions.state import State

ENDED = ("completed", "stopped")
HELD = ("waiting", "blocked")
PAST_TENSE = {"success": "succeeded", "failure": "failed", "skip": "was skipped"}


class Progress(NamedTuple):
    """What a walk has done at one step."""

    visits: int = 0
    failures: int = 0  # since the last success
    outcome: Outcome | None = None  # the latest
    # Those from before the call around the step was last entered. No limit counts them.
    earlier_visits: int = 0
    earlier_failures: int = 0

    @property
    def total_visits(self) -> int:
        return self.earlier_visits + self.visits

    @property
    def total_failures(self) -> int:
        return self.earlier_failures + self.failures

    def add_outcome(self, outcome: Outcome) -> "Progress":
        if outcome == "success":
            return self._replace(outcome=outcome, failures=0, earlier_failures=0)
        if outcome == "failure":
            return self._replace(outcome=outcome, failures=self.failures + 1)
        return self._replace(outcome=outcome)


class WalkState(NamedTuple):
    """Where a walk is, and why."""

    status: Status
    step: str | None
    state: State
    progress: Mapping[str, Progress]
    why: str
    unmet: tuple[str, ...] = ()  # the clauses that hold it back
    skipped: tuple[str, ...] = ()  # the optional steps that it passed over on its way here
