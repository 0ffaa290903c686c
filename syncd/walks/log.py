"""A project's line of records, while the lock is held: read where it stands, add to it, and commit."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.chains.status import names_a_chain
from syncd.core.definitions.state import State, lasting, same
from syncd.core.engine.walk import ENDED, WalkState
from syncd.effects.secrets import Masker
from syncd.repo.arguments import require_small
from syncd.repo.checkout import Checkout
from syncd.storage.records.journal import Journal, Record
from syncd.storage.records.summaries import summarise
from syncd.walks.position import progress_of, state_of, unfinished

_VISIT_ID_LENGTH = 10


def link_to(head: Record | None) -> dict[str, Any]:
    """The fields that put a record next in a line."""
    return {
        "previous": head["id"] if head else None,
        "sequence": head["sequence"] + 1 if head else 1,
    }


def visit_opened_by(record: Record) -> str:
    return str(record["id"][-_VISIT_ID_LENGTH:])


class ProjectLog:
    def __init__(self, checkout: Checkout, journal: Journal, project: str) -> None:
        self.project = project
        self.records = checkout.records()
        self.head = self.records.head(project)
        self.mask = Masker(checkout.config())
        self.added: list[Record] = []
        self.blobs: list[bytes] = []
        self.journal = journal
        self.warn = checkout.warn

    @property
    def state(self) -> State:
        return state_of(self.head)

    @property
    def walk(self) -> dict[str, Any] | None:
        """The unfinished walk."""
        return unfinished(self.head)

    def standing(self, state: State | None = None) -> WalkState:
        walk = self.walk
        assert walk is not None
        now = self.state if state is None else state
        return WalkState(
            walk["status"], walk["step"], now, progress_of(walk), walk["why"], tuple(walk["unmet"])
        )

    def add_state(self, state: State) -> None:
        """Records a change of state that leaves the walk where it is."""
        self._add(self.journal.draft("state"), state, self.head and self.head["walk"])

    def add_move(
        self,
        kind: str,
        standing: WalkState,
        walk: dict[str, Any],
        keep_state: bool = False,
        **facts: Any,
    ) -> None:
        """Records a walk's new standing. `walk` has its other fields; one with no id starts with this record."""
        record = self.journal.draft(kind) | {
            key: value for key, value in facts.items() if value is not None
        }
        if standing.skipped:
            record["skipped"] = list(standing.skipped)
        has_ended = standing.status in ENDED
        moved = {
            "id": record["id"],
            "started": record["time"],
            "commit": record["commit"],
            "last": None,
            "visit": None,
        } | walk
        moved |= {
            "status": standing.status,
            "step": None if has_ended else standing.step,
            "visit": (moved["visit"] or visit_opened_by(record))
            if standing.status == "active"
            else None,
            "why": standing.why,
            "unmet": list(standing.unmet),
            "steps": {step: progress._asdict() for step, progress in standing.progress.items()},
            "ended": record["time"] if has_ended else None,
        }
        if has_ended:
            moved["final_state"] = dict(standing.state)
        self._add(
            record,
            lasting(standing.state) if has_ended and not keep_state else standing.state,
            moved,
        )

    def _add(self, record: Record, state: State, walk: dict[str, Any] | None) -> None:
        require_small(state)
        before = self.state
        record |= {
            "project": self.project,
            **link_to(self.head),
            "change": {
                "set": {
                    key: value for key, value in state.items() if not same(before.get(key), value)
                },
                "unset": [key for key in before if key not in state],
            },
            "state": dict(state),
            "walk": walk,
        }
        self.added.append(record)
        self.head = record


@contextmanager
def append_to_project(checkout: Checkout, project: str | None) -> Iterator[ProjectLog]:
    """What is added is committed on leaving the block. If the block raises, nothing is."""
    name = checkout.project(project)
    with checkout.journal() as journal:
        if project is not None and names_a_chain(checkout, name):
            raise Refusal(
                Code.IS_A_CHAIN,
                f"{name} is a chain, which has no state and no steps",
                "name another project",
            )
        line = ProjectLog(checkout, journal, name)
        yield line
        if line.added:
            journal.append(f"{name}: {summarise(line.added[-1])}", line.added, line.blobs)
    # The record is safe in git, so no trouble here may make this look like a failure.
    with suppress(Exception):
        checkout.records()  # This saves the next read the work.
