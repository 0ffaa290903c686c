"""A walk as its records tell it, and the reasons in those for which it does not count."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from syncd.base.wording import some
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.paths.model import Path, list_steps_keys
from syncd.core.definitions.state import keep_project_keys
from syncd.review.cover.history import Since
from syncd.storage.index.records.queries import Records
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.walks.work.baseline import add_up_records


class RecordedWalk:
    """One walk, from at least one of its records. `index` holds them."""

    def __init__(self, index: Records, records: Sequence[ProjectRecord]) -> None:
        self.index = index
        self.records = records
        latest = records[-1].walk
        assert latest is not None
        self.latest: Walk = latest
        self.id = latest.id
        self.path = latest.path
        self.work = add_up_records(records).work

    def __str__(self) -> str:
        return f"the walk of {self.path}"

    @property
    def base(self) -> str | None:
        """A commit that the base had reached when the work began."""
        return self.work.base or self.latest.start_commit

    @property
    def since(self) -> Since:
        return self.work.base, self._first.latest.start_commit

    @property
    def started(self) -> str:
        """When the work began, which for a restart is when the first walk did."""
        return self._first.latest.started

    @cached_property
    def restarted(self) -> "list[RecordedWalk]":
        """The unfinished walks whose work it inherits, the latest first."""
        walks = [self]
        while True:
            earlier = walks[-1].work.restarts
            # Any clone may have written the id, and it must not lead round in a circle.
            records = self.index.list_walk(earlier) if earlier and earlier < walks[-1].id else []
            if not records:
                return walks[1:]
            walks.append(RecordedWalk(self.index, records))

    def list_own_files(self) -> set[str]:
        """Return the files that its own steps changed, as against those that it inherited."""
        return set(add_up_records(self.records[1:]).work.changes)

    def list_undone_files(self) -> set[str]:
        """Return the files that were at some point put back as they were at the beginning."""
        looks = [record.work.unescape_names() for record in self.records if record.work]
        return {file for look in looks for file, change in look.changes.items() if change.is_empty}

    def find_scoped_work(self, file: str) -> set[str]:
        """Return the work of the steps that changed a file, if their `edits` named it."""
        files: set[str] = set()
        for walk in [self, *self.restarted]:
            for record in walk.records:
                changes = record.work.unescape_names().changes if record.work else {}
                snapshot = self.index.snapshot(record.walk.snapshot) if record.walk else None
                if file not in changes or not snapshot or record.step not in snapshot.path.steps:
                    continue
                if record.step and snapshot.build_scope(record.step).names(file):
                    files.update(changes)
        return {name for name in files if not is_by_product(name)}

    def list_evaluations(self) -> set[str]:
        return {record.evaluation for record in self.records if record.evaluation}

    def find_fault(self) -> str | None:
        """Return why the walk does not count, if its own records show a reason."""
        if self.latest.status == "stopped":
            return "it was stopped, and is unfinished"
        if self.latest.status != "completed":
            return f"it is unfinished, {self.latest.status} at {self.latest.step}"
        snapshot = self.index.snapshot(self.latest.snapshot)
        if snapshot is None:
            return "its definitions are redacted or missing"
        forced = list(self._list_forced_steps())
        if forced:
            return f"`resolve` let it past {some(forced)}"
        keys = sorted(self._list_keys_set_by_hand(snapshot.path))
        if keys:
            return f"{some(keys)} was set by hand, and is for a step to set"
        return None

    @property
    def _first(self) -> "RecordedWalk":
        return self.restarted[-1] if self.restarted else self

    def _list_forced_steps(self) -> Iterator[str]:
        """Yield each step that was accepted after an escalation. A planned sign-off is a wait."""
        for before, record in pairwise(self.records):
            was_escalated = before.walk is not None and before.walk.status == "escalated"
            if record.decision == "accept" and was_escalated:
                yield str(record.step)

    def _list_keys_set_by_hand(self, path: Path) -> set[str]:
        by_hand = self._list_unreported_inputs(path)
        for before, record in pairwise(self.records):
            if record.type in ("state", "refresh"):
                by_hand.update(record.change.keys)
            elif record.decision == "accept" and before.walk and not before.is_redacted:
                handed_in = before.walk.pending_report or {}
                report = record.report or {}
                by_hand.update(key for key in report if handed_in.get(key) != report[key])
        return by_hand & list_steps_keys(path)

    def _list_unreported_inputs(self, path: Path) -> set[str]:
        """Return the keys that were given before the first step, and that no step set again.

        One of them could have led the walk round the step that is meant to set it.
        """
        start = self._first.records[0].state
        given = start.keys() - keep_project_keys(start).keys()
        given.update(self.records[0].change.set)
        for walk in self.restarted:
            for record in walk.records:
                if record.type in ("start", "state", "refresh"):
                    given.update(record.change.set)

        for record in self.records:
            step = path.steps.get(record.step or "")
            if step and record.outcome == "success":
                given.difference_update(step.directive.produces, step.directive.reports)
        return given.difference(list_condition_keys(path.applies_when))
