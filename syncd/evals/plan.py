"""Decides which iteration a suite is at, and which of its attempts are still to be made."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.replies.evals import Iteration
from syncd.evals.case import Case, Slot
from syncd.evals.suite import Suite
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import slot_id


class Shard(NamedTuple):
    """Every `total`th case, from the `number`th."""

    number: int
    total: int


ALL_CASES = Shard(1, 1)


class Target(NamedTuple):
    """An attempt that is wanted."""

    case: Case
    slot: Slot


class Plan(NamedTuple):
    suite: Suite
    iteration_id: str
    existing: Iteration | None  # The iteration, if it is on record already.
    # By grading hash. A round is empty, or names the forced iteration that asked for a new output.
    rounds: dict[str, str]
    cases: Sequence[Case]  # Those of the shard, or those that were named.
    stale: list[Target]

    @property
    def is_forced(self) -> bool:
        return self.iteration_id != self.suite.content


def make_plan(
    suite: Suite,
    logbook: Logbook,
    *,
    force: bool = False,
    shard: Shard = ALL_CASES,
    only: Collection[str] = (),
) -> Plan:
    """Plan the attempts of a shard, or of the cases that `only` names."""
    cases = suite.cases[shard.number - 1 :: shard.total]
    if only:
        cases = [case for case in cases if case.id in only]
    existing = logbook.find_latest(suite.content)
    if existing:
        rounds = logbook.rounds(existing["id"])
        stale = _find_stale(logbook, cases, rounds)
        resumed = Plan(suite, existing["id"], existing, rounds, cases, stale)
        if not force or _joins_forced_run(resumed, existing, shard):
            return resumed

    iteration_id = suite.content
    rounds = logbook.rounds(existing["id"]) if existing else _find_newest_rounds(suite, logbook)
    if force:
        iteration_id = hash_values(suite.content, existing["id"] if existing else None)
        if only:
            iteration_id = hash_values(iteration_id, sorted(only))
        forced = cases if only else suite.cases
        rounds |= {slot.grading: iteration_id[:16] for case in forced for slot in case.slots}
    return Plan(suite, iteration_id, None, rounds, cases, _find_stale(logbook, cases, rounds))


def _find_newest_rounds(suite: Suite, logbook: Logbook) -> dict[str, str]:
    """Carry the newest outputs over: they may have been forced since the model changed."""
    slots = [slot for case in suite.cases for slot in case.slots]
    latest = logbook.latest_rounds(slot.generation for slot in slots)
    return {slot.grading: latest.get(slot.generation, "") for slot in slots}


def plan_repeats(
    suite: Suite, logbook: Logbook, iteration: Iteration, wanted: list[Target]
) -> Plan:
    """Plan attempts that are beside an iteration's own, and count for none of its figures."""
    return Plan(
        suite, iteration["id"], iteration, {}, suite.cases, _drop_graded(logbook, wanted, {})
    )


def _joins_forced_run(resumed: Plan, existing: Iteration, shard: Shard) -> bool:
    """Return whether other shards began this forced iteration, and this one has yet to run.

    Every shard of one forced run must reach the same iteration, whether or not it saw the others.
    """
    has_not_run = len(resumed.stale) == sum(len(case.slots) for case in resumed.cases)
    return shard.total > 1 and resumed.is_forced and has_not_run and not existing["complete"]


def _find_stale(logbook: Logbook, cases: Sequence[Case], rounds: dict[str, str]) -> list[Target]:
    targets = [Target(case, slot) for case in cases for slot in case.slots]
    return _drop_graded(logbook, targets, rounds)


def _drop_graded(logbook: Logbook, targets: list[Target], rounds: dict[str, str]) -> list[Target]:
    slot_ids = [slot_id(slot.grading, rounds.get(slot.grading, "")) for _, slot in targets]
    graded = logbook.find_graded_slots(slot_ids)
    return [target for target, slot in zip(targets, slot_ids, strict=True) if slot not in graded]
