"""Finds the steps that a walk had to do, and can now get around.

From each point of a path, some duties lie on every way to the end. A path is weaker if a walk that
starts, or leaves a step in the same way and the same state, has fewer of them ahead.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from syncd.core.definitions.conditions.implication import find_unimplied_clauses
from syncd.core.definitions.conditions.model import ALWAYS, AllOf, Condition, Not
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document
from syncd.core.diff.differences import Difference
from syncd.core.engine.flat_path import DETOURS

Steps = dict[str, Document]  # By id, in order, each with its next_on_success spelt out.
_Act = Literal["arrive", "succeed"]


class _Duty(NamedTuple):
    step: str
    act: _Act


_Duties = int  # A set, with a bit for each duty.


class _Exit(NamedTuple):
    """Where a success leads, and all that holds of the state when it does."""

    conditions: tuple[Condition, ...]
    next: str


class _Numbering:
    """Gives each duty a bit. As sets, the duties ahead of all steps would take quadratic room."""

    def __init__(self, duties: list[_Duty]) -> None:
        self.all: _Duties = (1 << len(duties)) - 1
        self._duties = duties
        self._positions = {duty: position for position, duty in enumerate(duties)}

    def select(self, step: str, *acts: _Act) -> _Duties:
        duties = [_Duty(step, act) for act in acts]
        return sum(1 << self._positions[duty] for duty in duties if duty in self._positions)

    def find_first(self, duties: _Duties) -> _Duty:
        lowest_bit = duties & -duties
        return self._duties[lowest_bit.bit_length() - 1]


def find_bypassed_steps(before: Steps, after: Steps) -> Iterator[Difference]:
    """Yield one weakening for each step that can be got around in a way that it could not."""
    # The loss of a step, of its wait or of its being required is told by itself.
    kept = set(_list_duties(after))
    numbering = _Numbering([duty for duty in _list_duties(before) if duty in kept])
    old = _find_duties_ahead(before, numbering)
    new = _find_duties_ahead(after, numbering)
    untold = numbering.all
    for occasion, lost in _list_lost_duties(before, after, old, new):
        while lost & untold:
            name, act = numbering.find_first(lost & untold)
            untold &= ~numbering.select(name, "succeed", "arrive")
            what = f"{name} succeeding" if act == "succeed" else f"reaching {name}"
            yield Difference(f"{occasion}a walk can now complete without {what}", weakens=True)


def _list_lost_duties(
    before: Steps, after: Steps, old: dict[str, _Duties], new: dict[str, _Duties]
) -> Iterator[tuple[str, _Duties]]:
    """Yield the duties that are gone at each point of a walk, after words for that point."""
    yield "", old[next(iter(before))] & ~new[next(iter(after))]
    for name, step in before.items():
        if name not in after:
            continue
        # What only a failure led to, such as a step that mends the work, was never a duty.
        owed = old[_follow_failure(step)] & old[name]
        for target in _list_failure_targets(after[name]):
            yield f"after {name} fails, ", owed & ~new[target]
        for old_next, new_next in _pair_successes(step, after[name]):
            yield f"after {name}, ", old[old_next] & ~new[new_next]


def _list_duties(steps: Steps) -> Iterator[_Duty]:
    for name, step in steps.items():
        if step["required"]:
            yield _Duty(name, "succeed")
        if step["required"] or "waits_for" in step:  # An optional step's wait cannot be skipped.
            yield _Duty(name, "arrive")


def _find_duties_ahead(steps: Steps, numbering: _Numbering) -> dict[str, _Duties]:
    """For each step, return the duties on every way from it to the end, whatever the conditions."""
    ahead = dict.fromkeys(steps, numbering.all)
    ahead[END] = 0
    order = list(steps.items())
    is_settled = False
    while not is_settled:
        is_settled = True
        order.reverse()  # Routes that run either way then settle in a few rounds.
        for name, step in order:
            on_success = ahead[step["next_on_success"]]
            for branch in step.get("branches", ()):
                on_success &= ahead[branch["next"]]
            on_both = on_success | numbering.select(name, "succeed")
            for target in _list_failure_targets(step):
                on_both &= ahead[target]
            found = on_both | numbering.select(name, "arrive")
            if found != ahead[name]:
                ahead[name] = found
                is_settled = False
    return ahead


def _follow_failure(step: Document) -> str:
    otherwise = step["id"] if step["required"] else step["next_on_success"]
    return str(step.get("next_on_failure", otherwise))


def _list_failure_targets(step: Document) -> list[str]:
    return [_follow_failure(step), *step.get(DETOURS, ())]


def _pair_successes(old: Document, new: Document) -> Iterator[tuple[str, str]]:
    """Pair the steps that a success leads to in the two versions, in any one state."""
    old_exits = _list_exits(old)
    new_exits = _list_exits(new)
    if _spell_conditions(old_exits) == _spell_conditions(new_exits):
        for old_exit, new_exit in zip(old_exits, new_exits, strict=True):
            yield old_exit.next, new_exit.next
        return
    for old_exit in old_exits:
        for new_exit in new_exits:
            if _can_all_hold(old_exit.conditions + new_exit.conditions):
                yield old_exit.next, new_exit.next


def _list_exits(step: Document) -> list[_Exit]:
    exits = []
    not_taken: list[Condition] = []
    for branch in step.get("branches", ()):
        condition = parse_condition(branch["when"])
        exits.append(_Exit((*not_taken, condition), branch["next"]))
        not_taken.append(Not(condition))
    return [*exits, _Exit(tuple(not_taken), step["next_on_success"])]


def _spell_conditions(exits: list[_Exit]) -> list[str]:
    return [str(AllOf(way_out.conditions)) for way_out in exits]


def _can_all_hold(conditions: tuple[Condition, ...]) -> bool:
    return bool(find_unimplied_clauses(Not(AllOf(conditions)), by=ALWAYS))
