"""What changed in a path."""

from collections import defaultdict
from collections.abc import Iterator

from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document
from syncd.core.diff.calls import AlignedPaths
from syncd.core.diff.chains import diff_chain
from syncd.core.diff.differences import (
    Difference,
    diff_barrier,
    diff_fields,
    diff_list_fields,
    index_by_id,
    is_same_condition,
    is_same_value,
)
from syncd.core.diff.gates import diff_deliverables
from syncd.core.diff.routes import Steps, find_bypassed_steps
from syncd.core.diff.scopes import diff_edits
from syncd.core.diff.settings import SETTINGS, SettingsDiff
from syncd.core.diff.specifications import diff_criteria
from syncd.core.engine.flat_path import DETOURS, index_steps

_DEFAULTS = {"path_type": "canonical", "confidence": 1.0}
_PATH_KEYS_WITH_OWN_WORDS = ("steps", "applies_when", "invariant", *SETTINGS)
_STEP_KEYS_WITH_OWN_WORDS = (
    "required",
    "waits_for",
    "independent_of",
    "branches",
    "next_on_success",
    "next_on_failure",
    "acceptance_criteria",
    "deliverables",
    "edits",
    DETOURS,
    *SETTINGS,
)


def diff_path(old: Document, new: Document) -> Iterator[Difference]:
    if is_chain(old) != is_chain(new):
        parts = "contracts" if is_chain(new) else "steps"
        yield Difference(f"it now has {parts} instead", weakens=True)
    elif is_chain(new):
        yield from diff_chain(old, new)
    else:
        paths = AlignedPaths(old, new)
        yield from _diff_steps(paths)
        yield from _diff_routes(index_steps(paths.old), index_steps(paths.new))
        yield from diff_barrier(old, new, "applies_when", "a start", "needs")
        yield from diff_barrier(old, new, "invariant", "the invariant", "needs")
        yield from _diff_other_keys(paths.old, paths.new)


def mark_changed_steps(old: Document, new: Document) -> dict[str, str]:
    """Return "new" or "changed" for each step or contract that is."""
    if is_chain(old) != is_chain(new):
        return {}
    if is_chain(new):
        before = index_by_id(old["contracts"])
        after = index_by_id(new["contracts"])
        kept = before.keys() & after.keys()
        changed = [name for name in kept if not is_same_value(before[name], after[name])]
    else:
        paths = AlignedPaths(old, new)
        before = index_steps(paths.old)
        after = index_steps(paths.new)
        kept = before.keys() & after.keys()
        settings = SettingsDiff(old, new)
        changed = [name for name in kept if any(_diff_step(before, after, name, settings))]
    return dict.fromkeys(changed, "changed") | dict.fromkeys(after.keys() - kept, "new")


def _diff_other_keys(old: Document, new: Document) -> Iterator[Difference]:
    weakening = ["escalate_to"] if "escalate_to" in old else []
    if new.get("path_type") == "user_override":
        weakening.append("path_type")
    # More confidence has it picked before other paths, and its steps served without a question.
    if new.get("confidence", 1) > old.get("confidence", 1):
        weakening.append("confidence")
    return diff_fields(
        old, new, defaults=_DEFAULTS, weakening=weakening, apart_from=_PATH_KEYS_WITH_OWN_WORDS
    )


def _diff_steps(paths: AlignedPaths) -> Iterator[Difference]:
    before = index_steps(paths.old)
    after = index_steps(paths.new)
    settings = SettingsDiff(paths.old, paths.new)
    kept = [(before[name], after[name]) for name in after if name in before]
    yield from settings.diff_shared(kept + paths.pair_calls())
    yield from paths.diff_calls(settings)
    yield from _find_removed_steps(before, after, paths)

    previous = None
    for name, step in after.items():
        place = f"after {previous}" if previous else "at the start"
        if name in before:
            yield from _diff_step(before, after, name, settings)
            previous = name
            continue
        new_name, callee = paths.find_new_call(name) or (name, None)
        if new_name == previous:
            continue  # A new call is told once, at its first step.
        if callee:
            yield Difference(f"step {new_name} is new, {place}, and calls {callee}")
        elif step["required"]:
            yield Difference(f"step {name} is new, {place}")
        else:
            yield Difference(f"step {name} is new, {place}, and optional")
        previous = new_name


def _find_removed_steps(before: Steps, after: Steps, paths: AlignedPaths) -> Iterator[Difference]:
    held_walks_back: dict[str, bool] = defaultdict(bool)
    for name, step in before.items():
        if name not in after:
            held_walks_back[paths.name_removed(name)] |= step["required"] or "waits_for" in step
    for name, weakens in held_walks_back.items():
        yield Difference(f"step {name} is removed", weakens=weakens)


def _diff_routes(before: Steps, after: Steps) -> Iterator[Difference]:
    """Compare where a walk starts, and which required steps it can get around."""
    old_first = next(iter(before))
    new_first = next(iter(after))
    if old_first != new_first and old_first in after and new_first in before:
        yield Difference(f"a walk now starts at {new_first}, not {old_first}")
    yield from find_bypassed_steps(before, after)


def _diff_step(
    before: Steps, after: Steps, name: str, settings: SettingsDiff
) -> Iterator[Difference]:
    old = before[name]
    new = after[name]
    subject = f"step {name}"
    if old["required"] != new["required"]:
        status = "required" if new["required"] else "optional"
        yield Difference(f"{subject} is now {status}", weakens=old["required"])
    yield from diff_barrier(old, new, "waits_for", subject, "waits for")

    old_next = old["next_on_success"]
    new_next = new["next_on_success"]
    # A step that is added or removed moves its neighbour's arrow, which is no news.
    if _skip_to_shared(old_next, before, after) != _skip_to_shared(new_next, after, before):
        yield Difference(f"{subject} now leads to {new_next}, not {old_next}")
    yield from _diff_failure_route(name, old.get("next_on_failure"), new.get("next_on_failure"))
    yield from _diff_branches(old.get("branches", []), new.get("branches", []), subject)

    prefix = f"{subject}: "
    yield from diff_list_fields(old, new, {"independent_of": "has to be independent of"}, prefix)
    yield from diff_criteria(old, new, prefix)
    yield from diff_fields(
        old, new, prefix, weakening=["directive", "path"], apart_from=_STEP_KEYS_WITH_OWN_WORDS
    )
    yield from settings.diff_part(old, new, prefix)
    yield from diff_deliverables(old, new, prefix)
    yield from diff_edits(old, new, prefix)


def _diff_failure_route(name: str, old: str | None, new: str | None) -> Iterator[Difference]:
    if old == new:
        return
    if not new:
        yield Difference(f"a failure of {name} no longer goes to {old}")
    elif not old:
        yield Difference(f"a failure of {name} now goes to {new}")
    else:
        yield Difference(f"a failure of {name} now goes to {new}, not {old}")


def _diff_branches(old: list[Document], new: list[Document], subject: str) -> Iterator[Difference]:
    for branch in old:
        if _find_branch(branch, new) is None:
            yield Difference(f"{subject} no longer {_describe_branch(branch)}")
    old_positions = []
    for branch in new:
        position = _find_branch(branch, old)
        if position is None:
            yield Difference(f"{subject} now {_describe_branch(branch)}")
        else:
            old_positions.append(position)
    if old_positions != sorted(old_positions):
        yield Difference(f"{subject} tries its branches in another order")


def _find_branch(branch: Document, others: list[Document]) -> int | None:
    for position, other in enumerate(others):
        if other["next"] == branch["next"] and is_same_condition(other["when"], branch["when"]):
            return position
    return None


def _describe_branch(branch: Document) -> str:
    return f"goes to {branch['next']} when {parse_condition(branch['when'])}"


def _skip_to_shared(name: str, steps: Steps, others: Steps) -> str:
    """Follow successes from `name` to the end, or to the first step that `others` has too."""
    for _ in steps:  # No further, as the steps may form a loop.
        if name == END or name in others:
            break
        name = steps[name]["next_on_success"]
    return name
