"""A project as its latest record leaves it: its state, and its walk."""

from typing import TYPE_CHECKING

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.repo.checkout import Checkout
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot

if TYPE_CHECKING:
    from syncd.storage.records.chain_records import EvaluationRecord


class Project:
    """A project, for reading. The name None stands for this worktree's own."""

    def __init__(self, checkout: Checkout, name: str | None) -> None:
        self.checkout = checkout
        self.name = checkout.project(name)
        self.records = checkout.records()
        self.head = self.records.latest_record(self.name)

    @property
    def state(self) -> dict[str, Value]:
        return dict(sorted(self.head.state.items())) if self.head else {}

    @property
    def latest_walk(self) -> Walk | None:
        """The last walk to have started, whether or not it has ended."""
        return self.head.walk if self.head else None

    @property
    def walk(self) -> Walk | None:
        """The unfinished walk."""
        walk = self.latest_walk
        return None if walk is None or walk.has_ended else walk

    def require_walk(self, action: str) -> Walk:
        """Return the unfinished walk. `action` is what the caller wants to do, for the refusal."""
        if self.walk:
            return self.walk
        message = f"the project {self.name} has no walk to {action}"
        status = "idle"
        if self.latest_walk:
            status = self.latest_walk.status
            message += f"; its walk of {self.latest_walk.path} is {status}"
            if status == "stopped":
                message += f" ({self.latest_walk.why})"
        from syncd.walks.elsewhere import explain_walk_elsewhere  # A read need not load it.

        hint = explain_walk_elsewhere(self.checkout) or Hint(Call("start"), " begins one")
        raise Refusal(Code.NO_WALK, message, hint, status=status)

    def require_snapshot(self, walk: Walk) -> Snapshot:
        """Return the definitions that an unfinished walk is pinned to."""
        snapshot = self.records.snapshot(walk.snapshot)
        if snapshot and walk.step in snapshot.path.steps:
            return snapshot
        message = (
            f"the definitions that this walk of {walk.path} started with are redacted or missing"
        )
        refresh = Call("start", refresh=True, project=self.name)
        hint = Hint(refresh, " pins it anew; ", Call("stop", project=self.name), " ends it")
        raise Refusal(Code.MISSING_SNAPSHOT, message, hint)

    def load_snapshot(self) -> Snapshot | None:
        """Return the definitions of the unfinished walk, if there is one."""
        return self.require_snapshot(self.walk) if self.walk else None

    def find_evaluation(self, evaluation_id: str | None) -> "EvaluationRecord | None":
        if evaluation_id is None:
            return None
        return self.checkout.records().chains.find_evaluation(evaluation_id)
