"""Lines up two versions of a path that calls others, and compares their calls.

A step that moves into a call, or out of one, gets another id. It is still the same step.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from syncd.base.wording import some
from syncd.core.definitions.documents import Document
from syncd.core.diff.differences import Difference, diff_barrier, diff_fields
from syncd.core.diff.settings import SETTINGS, SettingsDiff
from syncd.core.engine.flat_path import (
    can_enter_again,
    flatten_path,
    group_by_call,
    index_steps,
    list_outer_ids,
    rename_steps,
)

_BARRIER_VERBS = {"applies_when": "needs on entry", "invariant": "needs throughout"}
_ROUTE_KEYS = ("first", "branches", "next_on_success", "next_on_failure")
_CALL_KEYS_WITH_OWN_WORDS = ("path", *_ROUTE_KEYS, *_BARRIER_VERBS, *SETTINGS)


class AlignedPaths:
    """Two versions of a path, made comparable step by step.

    `old` and `new` have no calls. A step that is kept has its new id in both.
    """

    def __init__(self, old: Document, new: Document) -> None:
        self._old_calls: dict[str, Document] = old.get("calls", {})
        self._new_calls: dict[str, Document] = new.get("calls", {})
        self._old_inside = group_by_call(old)
        self._new_inside = group_by_call(new)
        self._call_ids = _match_ids(self._old_calls, self._new_calls, _identify_call)
        self._step_ids: dict[str, str] = {}
        self.old = old
        self.new = flatten_path(new)
        if self._old_calls or self._new_calls:
            self._step_ids = _match_ids(index_steps(old), index_steps(new), _identify_step)
            self.old = rename_steps(flatten_path(old), self._step_ids)
        self._kept_calls = set(self._call_ids.values())
        self._kept_steps = set(self._step_ids.values())

    def pair_calls(self) -> list[tuple[Document, Document]]:
        return [(self._old_calls[was], self._new_calls[now]) for was, now in self._call_ids.items()]

    def name_removed(self, step: str) -> str:
        """Name a step that is gone, or the outermost call around it that is gone whole."""
        for call_id in list_outer_ids(step):
            is_kept = any(inner in self._step_ids for inner in self._old_inside[call_id])
            if not is_kept and call_id not in self._call_ids:
                return f"{call_id}, which called {self._old_calls[call_id]['path']},"
        return step

    def find_new_call(self, step: str) -> tuple[str, str] | None:
        """Return the id and the path of the outermost call around a step that is new whole."""
        for call_id in list_outer_ids(step):
            is_new = self._kept_steps.isdisjoint(self._new_inside[call_id])
            if is_new and call_id not in self._kept_calls:
                return call_id, self._new_calls[call_id]["path"]
        return None

    def diff_calls(self, settings: SettingsDiff) -> Iterator[Difference]:
        moved = {was: now for was, now in self._step_ids.items() if was != now}
        if moved:
            subject = "step {} is" if len(moved) == 1 else "steps {} are"
            yield Difference(f"{subject.format(some([*moved]))} now {some([*moved.values()])}")
        for call_id, call in self._old_calls.items():
            if call_id in self._call_ids:
                now = self._call_ids[call_id]
                yield from _diff_call(call, self._new_calls[now], now, settings)
            else:
                yield from self._find_dropped_barriers(call_id)
        for call_id, call in self._new_calls.items():
            if call_id not in self._kept_calls:
                yield from self._describe_new_call(call_id, call)

    def _find_dropped_barriers(self, call_id: str) -> Iterator[Difference]:
        """Find what a call that is gone asked of steps that are not."""
        inside = self._old_inside[call_id]
        kept = [self._step_ids[step] for step in inside if step in self._step_ids]
        for key, steps in (("applies_when", kept[:1]), ("invariant", kept)):
            for step in steps:
                now = {key: {"all": self._list_barriers(step, key)}}
                subject = f"step {step}"
                found = diff_barrier(
                    self._old_calls[call_id], now, key, subject, _BARRIER_VERBS[key]
                )
                dropped = [difference for difference in found if difference.weakens]
                if dropped:
                    yield from dropped
                    break

    def _list_barriers(self, step: str, key: str) -> list[Any]:
        """List the conditions that the new path and its calls put on a step."""
        first = next(iter(index_steps(self.new)))
        owners = [(self.new, first)]
        for call_id in list_outer_ids(step):
            owners.append((self._new_calls[call_id], self._new_inside[call_id][0]))
        held = [owner for owner, entry in owners if key == "invariant" or entry == step]
        return [True, *(owner[key] for owner in held if key in owner)]

    def _describe_new_call(self, call_id: str, call: Document) -> Iterator[Difference]:
        """Describe a new call that holds old steps. One that is new whole counts as a new step."""
        if not self._kept_steps.isdisjoint(self._new_inside[call_id]):
            yield Difference(f"step {call_id} is new, and calls {call['path']}")
            yield from _diff_barriers({}, call, call_id)
            yield from _diff_escalation_route({}, call, call_id)
            yield from self._find_outgrown_limits(call_id, call)

    def _find_outgrown_limits(self, call_id: str, call: Document) -> Iterator[Difference]:
        """Find the steps whose max_visits bounded a loop that now enters their call afresh."""
        inside = self._new_inside[call_id]
        before = index_steps(self.old)
        limits = {step: before[step]["max_visits"] for step in inside if step in before}
        outgrown = [step for step, limit in limits.items() if limit < call["max_visits"]]
        if outgrown and can_enter_again(index_steps(self.new), set(inside)):
            text = (
                f"step {call_id} may be entered {call['max_visits']} times, "
                f"and each starts the max_visits of {some(outgrown)} afresh"
            )
            yield Difference(text, weakens=True)


def _identify_step(step_id: str, step: Document) -> tuple[str, ...]:
    """A step that moves keeps the last part of its id, and its directive."""
    return step_id.rpartition(".")[2], step["directive"]


def _identify_call(call_id: str, call: Document) -> tuple[str, ...]:
    """A call may take any new id."""
    return (call["path"],)


def _match_ids(
    old: Mapping[str, Document],
    new: Mapping[str, Document],
    identify: Callable[[str, Document], tuple[str, ...]],
) -> dict[str, str]:
    """Return the new id of each old step or call that is kept.

    One whose id is gone is paired with the first new one that has the same identity.
    """
    unmatched = defaultdict(list)
    for step_id, step in new.items():
        if step_id not in old:
            unmatched[identify(step_id, step)].append(step_id)
    ids = {}
    for step_id, step in old.items():
        if step_id in new:
            ids[step_id] = step_id
        elif unmatched[identify(step_id, step)]:
            ids[step_id] = unmatched[identify(step_id, step)].pop(0)
    return ids


def _diff_call(
    old: Document, new: Document, call_id: str, settings: SettingsDiff
) -> Iterator[Difference]:
    """Compare a call's own keys. What its steps and routes come to is compared step by step."""
    if old["path"] != new["path"]:
        yield Difference(f"step {call_id} now calls {new['path']}, not {old['path']}")
    yield from _diff_barriers(old, new, call_id)
    yield from _diff_escalation_route(old, new, call_id)
    prefix = f"step {call_id}: "
    yield from settings.diff_part(old, new, prefix)
    weakening = ["escalate_to"] if "escalate_to" in old else []
    yield from diff_fields(
        old, new, prefix, weakening=weakening, apart_from=_CALL_KEYS_WITH_OWN_WORDS
    )


def _diff_barriers(old: Document, new: Document, call_id: str) -> Iterator[Difference]:
    for key, verb in _BARRIER_VERBS.items():
        yield from diff_barrier(old, new, key, f"step {call_id}", verb)


def _diff_escalation_route(old: Document, new: Document, call_id: str) -> Iterator[Difference]:
    before = old.get("next_on_failure")
    after = new.get("next_on_failure")
    if after and after != before:
        yield Difference(f"an escalation in {call_id} now goes to {after}")
    elif before and not after:
        yield Difference(f"an escalation in {call_id} no longer goes to {before}")
