"""Names the fresh repeats of a case that differs between a branch and its base.

Their hashes follow from what the two sides' outputs depend on. So a second run, in any clone, finds
the same repeats, and cannot draw new ones.
"""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.canonical import hash_values
from syncd.evals.case import Case, Slot
from syncd.evals.plan import Target
from syncd.evals.suite import Suite
from syncd.storage.records.eval_records import Confirmation, RepeatSeries


class CasePair(NamedTuple):
    """One case, as the base and the branch define it."""

    old: Case
    new: Case

    def name_series(self) -> RepeatSeries:
        return RepeatSeries(
            case=self.new.id,
            before=self._hash(self.old.slots[0].grading),
            after=self._hash(self.new.slots[0].grading),
        )

    def list_targets(self, confirmation: Confirmation, *, is_base: bool) -> Iterator[Target]:
        case = self.old if is_base else self.new
        first = case.slots[0]
        gradings = confirmation.list_gradings(self._hash(first.grading))
        for repeat, grading in enumerate(gradings, 1):
            generation = self._hash(first.generation, repeat)
            yield Target(case, Slot(False, repeat, generation, grading))

    def count_calls(self, base: Suite, head: Suite) -> int:
        """Return the most calls that one repeat takes, on both sides together."""
        criteria = [*self.old.criteria, *self.new.criteria]
        judged = sum(criterion.is_judged for criterion in criteria)
        on_base = base.subject.count_calls(self.old.document)
        on_head = head.subject.count_calls(self.new.document)
        return judged + on_base + on_head

    def _hash(self, *values: object) -> str:
        # With the id, cases that ask the same get outputs of their own, as the tests assume.
        outputs = (self.old.slots[0].generation, self.new.slots[0].generation)
        return hash_values("repeat", self.old.id, *outputs, *values)[:32]
