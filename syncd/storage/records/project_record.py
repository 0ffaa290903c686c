"""A project's record and the walk in it, as schemas/record.schema.json describes them.

Any clone may have written a record, so no field is stricter than the schema. A field whose type has
`Unset` may be null or absent, and is written back as it was found.
"""

from collections.abc import Mapping
from typing import Any

from syncd.base.replies.core import Outcome, Status
from syncd.core.engine.walk_state import ENDED, Progress, WalkState
from syncd.storage.records.record import Record
from syncd.storage.records.stored import UNSET, Stored, Unset
from syncd.storage.records.work import Work

STATUS_AFTER = {"success": "completed", "failure": "failed", "skip": "skipped"}


class FinishedStep(Stored):
    """The step that a walk finished last, and how it went."""

    step: str
    outcome: Outcome
    note: str | None
    evaluation: str | Unset | None = UNSET

    @property
    def evaluation_id(self) -> str | None:
        return None if self.evaluation is UNSET else self.evaluation


class StepProgress(Stored):
    """How a walk has fared at one step."""

    visits: int
    failures: int
    outcome: Outcome | None
    earlier_visits: int = 0
    earlier_failures: int = 0


class Walk(Stored):
    """One walk of a path, as a record leaves it."""

    id: str  # of the record that started it
    started: str
    commit: str | Unset | None = UNSET  # HEAD when it started
    last: FinishedStep | None
    visit: str | None
    path: str
    snapshot: str
    status: Status
    step: str | None
    why: str
    unmet: list[str]
    steps: dict[str, StepProgress]
    ended: str | None
    # The report of a success that a gate has not let through.
    handed_in: dict[str, Any] | Unset | None = UNSET
    final_state: dict[str, Any] | None = None

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED

    @property
    def current_step(self) -> str:
        """The step that an unfinished walk is at."""
        assert self.step is not None
        return self.step

    @property
    def start_commit(self) -> str | None:
        return None if self.commit is UNSET else self.commit

    @property
    def pending_report(self) -> dict[str, Any] | None:
        return None if self.handed_in is UNSET else self.handed_in

    @property
    def awaits_verdict(self) -> bool:
        """Whether it waits at a gate's manual criterion, which no change of state can end."""
        return self.status == "waiting" and self.pending_report is not None

    @property
    def progress(self) -> dict[str, Progress]:
        return {
            name: Progress(
                step.visits, step.failures, step.outcome, step.earlier_visits, step.earlier_failures
            )
            for name, step in self.steps.items()
        }

    @property
    def step_statuses(self) -> dict[str, Any]:
        outcomes = {name: step.outcome for name, step in self.steps.items()}
        return derive_step_statuses(outcomes, self.step, self.status)

    def to_walk_state(self, state: Mapping[str, Any]) -> WalkState:
        """Return the walk as the engine takes it, in a project that has `state`."""
        return WalkState(self.status, self.step, state, self.progress, self.why, tuple(self.unmet))


class StateChange(Stored):
    """The keys that a record gave a new value, and those that it removed."""

    set: dict[str, Any]
    unset: list[str]

    @property
    def keys(self) -> list[str]:
        return [*self.set, *self.unset]


class ProjectRecord(Record):
    """One thing that happened to a project, with its whole state and latest walk afterwards.

    Its `type` is start, refresh, done, submit, resolve, state or stop.
    """

    step: str | None = None
    outcome: Outcome | None = None
    visit: str | None = None
    report: dict[str, Any] | None = None
    note: str | None = None
    decision: str | None = None
    reason: str | None = None
    evaluation: str | None = None
    skipped: list[str] | None = None
    project: str
    previous: str | None
    sequence: int
    change: StateChange
    state: dict[str, Any]
    walk: Walk | None
    work: Work | None = None
    task: str | None = None  # What `syncd run` was asked to do.
    transcript: str | None = None  # Of the conversation that worked on the visit.


def derive_step_statuses(
    outcomes: Mapping[str, str | None], current_step: str | None, walk_status: str
) -> dict[str, Any]:
    """Give the current step the walk's status, and each other the one that its outcome left."""
    statuses = {step: STATUS_AFTER[outcome] for step, outcome in outcomes.items() if outcome}
    if current_step:
        statuses[current_step] = walk_status
    return statuses
