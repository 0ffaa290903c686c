"""Adds records to a project. Reading where it stands, deciding and appending share one lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypedDict, Unpack

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Outcome, Value
from syncd.core.definitions.state import State, keep_project_keys
from syncd.core.engine.walk_state import ENDED, WalkState
from syncd.core.formats.scalars import same
from syncd.effects.secrets import Masker
from syncd.repo.arguments import require_small
from syncd.repo.checkout import Checkout
from syncd.storage.index.records.verify import require_true_head
from syncd.storage.records.chain_records import EvaluationRecord
from syncd.storage.records.journal import Journal
from syncd.storage.records.project_record import ProjectRecord, StateChange, StepProgress, Walk
from syncd.storage.records.record import Record
from syncd.storage.records.stored import UNSET
from syncd.storage.records.summaries import summarise
from syncd.storage.records.work import Work
from syncd.walks.project import Project

_VISIT_ID_LENGTH = 10


class Facts(TypedDict, total=False):
    """The fields of a record that say what happened. One that is None is not stored."""

    step: str | None
    outcome: Outcome
    visit: str | None
    report: dict[str, Value]
    note: str | None
    decision: str | None
    reason: str | None
    evaluation: str | None
    task: str | None
    transcript: str | None


class ProjectLog(Project):
    """A project while the lock is held. It reads as if what has been added were committed."""

    def __init__(self, checkout: Checkout, journal: Journal, name: str) -> None:
        require_true_head(checkout.records().database, checkout.store, checkout.project(name))
        super().__init__(checkout, name)
        self.journal = journal
        self.mask = Masker(checkout.config())
        self._added: list[ProjectRecord | EvaluationRecord] = []
        self._snapshots: list[bytes] = []
        self.cleanups: list[Callable[[], None]] = []  # To run once the records are committed.

    def find_evaluation(self, evaluation_id: str | None) -> EvaluationRecord | None:
        for record in self._added:
            if isinstance(record, EvaluationRecord) and record.id == evaluation_id:
                return record
        return super().find_evaluation(evaluation_id)

    def add_snapshot(self, content: bytes) -> str:
        """Keep a snapshot, to be committed if any record is. Return its name."""
        self._snapshots.append(content)
        return digest(content)

    def add_evaluation(self, evaluation: EvaluationRecord) -> None:
        self._added.append(evaluation)

    def add_state(self, state: State) -> None:
        """Record a change of state that leaves the walk where it is."""
        self._add(self.journal.draft("state"), state, self.latest_walk)

    def add_remark(self, **facts: Unpack[Facts]) -> None:
        """Record a fact about the walk. It is stored as a change of state that changes nothing."""
        self._add({**self.journal.draft("state"), **facts}, self.state, self.latest_walk)

    def add_start(
        self, path: str, snapshot: str, begun: WalkState, task: str | None = None
    ) -> None:
        """Record a new walk of `path`, which is pinned to the snapshot of that name."""
        fields = self.journal.draft("start")
        fields["task"] = task
        walk = Walk(
            id=fields["id"],
            started=fields["time"],
            commit=fields["commit"],
            last=None,
            visit=None,
            path=path,
            snapshot=snapshot,
            status=begun.status,
            step=begun.step,
            why=begun.why,
            unmet=[],
            steps={},
            ended=None,
        )
        self._add_walk(fields, walk, begun)

    def add_move(self, kind: str, walk: Walk, moved: WalkState, **facts: Unpack[Facts]) -> None:
        """Record that `walk` has moved. If it is active and has no visit, this opens one."""
        self._add_walk({**self.journal.draft(kind), **facts}, walk, moved)

    def add_stop(
        self, walk: Walk, why: str, reason: str | None, *, keep_state: bool = False
    ) -> None:
        stopped = walk.to_walk_state(self.state)._replace(status="stopped", why=why, unmet=())
        fields = self.journal.draft("stop") | {"reason": reason}
        self._add_walk(fields, walk, stopped, keep_state=keep_state)

    def attach_work(self, work: Work) -> None:
        """Add to the last record what the walk did to the work tree."""
        assert self.head is not None and self._added[-1] is self.head
        self.head = self.head.replace(work=work.escape_names())
        self._added[-1] = self.head

    def commit(self) -> None:
        if self._added and self.head:
            message = f"{self.name}: {summarise(self.head)}"
            self.journal.append(message, self._added, self._snapshots)
        for cleanup in self.cleanups:
            cleanup()

    def _add_walk(
        self, fields: dict[str, Any], walk: Walk, moved: WalkState, *, keep_state: bool = False
    ) -> None:
        walk = _move_walk(walk, moved, fields)
        state = keep_project_keys(moved.state) if walk.has_ended and not keep_state else moved.state
        self._add(fields | {"skipped": list(moved.skipped) or None}, state, walk)

    def _add(self, fields: dict[str, Any], state: State, walk: Walk | None) -> None:
        require_small(state)
        self.head = ProjectRecord(
            **fields,
            project=self.name,
            previous=self.head.id if self.head else None,
            sequence=self.head.sequence + 1 if self.head else 1,
            change=diff_states(self.state, state),
            state=dict(state),
            walk=walk,
        )
        self._added.append(self.head)


@contextmanager
def append_to_project(checkout: Checkout, project: str | None) -> Iterator[ProjectLog]:
    """Lock a project, and commit what was added when the block ends. If it raises, nothing is."""
    name = checkout.project(project)
    with checkout.journal() as journal:
        log = ProjectLog(checkout, journal, name)
        yield log
        log.commit()
    # Index it at once, to save the next read the work. The record is safe in git, so no trouble
    # with that may make this look like a failure.
    with suppress(Exception):
        checkout.records()


def require_latest(head: Record | None, seen: str | None) -> None:
    """Refuse a caller who decided on the record `seen`, if another has followed it."""
    if seen is not None and (head is None or head.id != seen):
        message = "something else was recorded since you looked, so nothing was changed"
        raise Refusal(Code.OUT_OF_ORDER, message, Hint(Call("status"), " shows where it stands"))


def diff_states(before: State, after: State) -> StateChange:
    return StateChange(
        set={key: value for key, value in after.items() if not same(before.get(key), value)},
        unset=[key for key in before if key not in after],
    )


def derive_visit_id(record_id: str) -> str:
    """Return the id of the visit that a record opens."""
    return record_id[-_VISIT_ID_LENGTH:]


def _move_walk(walk: Walk, moved: WalkState, record: dict[str, Any]) -> Walk:
    """Return the walk as a new record leaves it."""
    visit = None
    if moved.status == "active":
        visit = walk.visit or derive_visit_id(record["id"])
    walk = walk.replace(
        commit=record["commit"] if walk.commit is UNSET else walk.commit,
        visit=visit,
        status=moved.status,
        step=moved.step,
        why=moved.why,
        unmet=list(moved.unmet),
        steps={step: StepProgress(**tally._asdict()) for step, tally in moved.progress.items()},
        ended=None,
    )
    if moved.status in ENDED:
        return walk.replace(step=None, ended=record["time"], final_state=dict(moved.state))
    return walk
