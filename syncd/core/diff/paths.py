"""What changed in a path."""

from collections.abc import Iterator

from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.build import MAX_RETRIES, MAX_VISITS, full_steps
from syncd.core.definitions.paths.model import END, Document
from syncd.core.diff.chains import GATE_KEYS, chain_changes, gate_changes
from syncd.core.diff.differences import Difference, demand_changes, field_changes, is_same_condition
from syncd.core.diff.specifications import criteria_changes

Steps = dict[str, Document]

_DEFAULTS = {
    "path_type": "canonical",
    "confidence": 1.0,
    "max_retries": MAX_RETRIES,
    "max_visits": MAX_VISITS,
}
_LIMITS = ("max_retries", "max_visits")
_WORDED = (
    "required",
    "waits_for",
    "branches",
    "next_on_success",
    "next_on_failure",
    "acceptance_criteria",
    *GATE_KEYS,
)


def path_changes(old: Document, new: Document) -> Iterator[Difference]:
    if is_chain(old) or is_chain(new):
        yield from chain_changes(old, new)
        return
    before, after = steps_by_id(old), steps_by_id(new)
    limits = [key for key in _LIMITS if old.get(key) != new.get(key)]
    yield from gate_changes(old, new, {}, {}, "")
    for name, step in before.items():
        if name not in after:
            yield Difference(f"step {name} is removed", weakens=step["required"])
    for number, (name, step) in enumerate(after.items()):
        if name in before:
            # A change to a limit of the path is told once, and not for each step that has it on both sides.
            inherited = [
                key
                for key in limits
                if _inherits(before[name], old, key) and _inherits(step, new, key)
            ]
            yield from step_changes(before, after, name, inherited)
            yield from gate_changes(before[name], step, old, new, f"step {name}: ")
        else:
            place = f"after {list(after)[number - 1]}" if number else "at the start"
            yield Difference(
                f"step {name} is new, {place}" + ", and optional" * (not step["required"])
            )
    if (
        (first := next(iter(after))) in before
        and (was := next(iter(before))) in after
        and was != first
    ):
        yield Difference(f"a walk now starts at {first}, not {was}")
    for name in before:
        stays_required = name in after and before[name]["required"] and after[name]["required"]
        if stays_required and not _can_be_passed(before, name) and _can_be_passed(after, name):
            yield Difference(f"a walk can now complete without {name} succeeding", weakens=True)
    for key, owner in (("applies_when", "a start"), ("invariant", "the invariant")):
        yield from demand_changes(old.get(key, True), new.get(key, True), owner, "needs")
    yield from field_changes(
        old, new, defaults=_DEFAULTS, apart_from=("steps", "applies_when", "invariant", *GATE_KEYS)
    )


def steps_by_id(path: Document) -> Steps:
    """Each with where its success leads spelt out."""
    steps = full_steps(path)
    following = [step["id"] for step in steps[1:]] + [END]
    return {
        step["id"]: {"next_on_success": after} | step
        for step, after in zip(steps, following, strict=True)
    }


def step_changes(
    before: Steps, after: Steps, name: str, ignored: list[str]
) -> Iterator[Difference]:
    old, new, owner = before[name], after[name], f"step {name}"
    if old["required"] != new["required"]:
        yield Difference(
            f"{owner} is now {'required' if new['required'] else 'optional'}",
            weakens=old["required"],
        )
    yield from demand_changes(
        old.get("waits_for", True), new.get("waits_for", True), owner, "waits for"
    )
    was, now = old["next_on_success"], new["next_on_success"]
    # A step that is added or removed moves its neighbour's arrow, which is no news.
    if _first_among(was, before, after) != _first_among(now, after, before):
        yield Difference(f"{owner} now leads to {now}, not {was}")
    if (was := old.get("next_on_failure")) != (now := new.get("next_on_failure")):
        text = (
            f"now goes to {now}" + f", not {was}" * bool(was) if now else f"no longer goes to {was}"
        )
        yield Difference(f"a failure of {name} {text}")
    yield from _branch_changes(old.get("branches", []), new.get("branches", []), owner)
    yield from criteria_changes(old, new, f"{owner}: ")
    yield from field_changes(
        old, new, f"{owner}: ", weakening=["directive"], apart_from=(*_WORDED, *ignored)
    )


def _inherits(step: Document, path: Document, key: str) -> bool:
    return bool(step[key] == path.get(key, _DEFAULTS[key]))


def _first_among(name: str, steps: Steps, others: Steps) -> str:
    for _ in steps:
        if name == END or name in others:
            break
        name = steps[name]["next_on_success"]
    return name


def _branch_changes(old: list[Document], new: list[Document], owner: str) -> Iterator[Difference]:
    def place(branch: Document, among: list[Document]) -> int | None:
        twins = (
            at
            for at, one in enumerate(among)
            if one["next"] == branch["next"] and is_same_condition(one["when"], branch["when"])
        )
        return next(twins, None)

    for verb, branches, others in (("no longer", old, new), ("now", new, old)):
        for branch in branches:
            if place(branch, others) is None:
                yield Difference(
                    f"{owner} {verb} goes to {branch['next']} when {parse_condition(branch['when'])}"
                )
    kept = [at for branch in new if (at := place(branch, old)) is not None]
    if kept != sorted(kept):
        yield Difference(f"{owner} tries its branches in another order")


def _can_be_passed(steps: Steps, avoided: str) -> bool:
    """Whether the arrows lead to the end with no success of this step. Conditions are not looked at."""
    waiting, seen = [next(iter(steps))], set()
    while waiting:
        name = waiting.pop()
        if name == END:
            return True
        if name not in seen:
            seen.add(name)
            step = steps[name]
            waiting += [step["next_on_failure"]] if "next_on_failure" in step else []
            if name != avoided:
                waiting += [
                    step["next_on_success"],
                    *(branch["next"] for branch in step.get("branches", ())),
                ]
    return False
