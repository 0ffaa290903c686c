"""What changed in a chain, or in the settings of a gate."""

from collections.abc import Iterator

from syncd.core.definitions.chains.build import GATE_DEFAULTS
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.paths.build import MAX_RETRIES
from syncd.core.definitions.paths.model import Document
from syncd.core.diff.differences import Difference, field_changes, keyed_changes, set_changes
from syncd.core.diff.specifications import criteria_changes

GATE_KEYS = ("pass_threshold", "evaluation_enabled", "deliverables")
_LISTS = {"depends_on": "depends on", "requirement_ids": "delivers"}


def chain_changes(old: Document, new: Document) -> Iterator[Difference]:
    if is_chain(old) != is_chain(new):
        yield Difference(
            f"it now has {'contracts' if is_chain(new) else 'steps'} instead", weakens=True
        )
        return

    def compare(before: Document, after: Document, owner: str) -> Iterator[Difference]:
        yield from gate_changes(before, after, old, new, owner)
        yield from _contract_changes(before, after, owner)

    yield from gate_changes(old, new, {}, {}, "")
    weakening = ["specification"] * ("specification" in old)
    yield from field_changes(
        old, new, "", {"max_retries": MAX_RETRIES}, weakening, apart_from=("contracts", *GATE_KEYS)
    )
    was, now = ({one["id"]: one for one in side["contracts"]} for side in (old, new))
    yield from keyed_changes(was, now, "contract", compare, loss_weakens=True)


def gate_changes(
    old: Document, new: Document, old_path: Document, new_path: Document, owner: str
) -> Iterator[Difference]:
    """Of a path's defaults, or of what one step or contract says for itself."""
    for key, default in GATE_DEFAULTS.items():
        was, now = ({key: default} | old_path | old)[key], ({key: default} | new_path | new)[key]
        if was != now and (key in old or key in new):
            text = f"pass_threshold is now {now}, not {was}"
            if key == "evaluation_enabled":
                text = (
                    f"{'its gate is' if owner else 'its gates are'} turned {'on' if now else 'off'}"
                )
            yield Difference(owner + text, weakens=now < was)
    before, after = old.get("deliverables", ()), new.get("deliverables", ())
    for found in set_changes(
        before, after, f"{owner}it now delivers", f"{owner}it no longer delivers", True
    ):
        # With none named, all that changed was evaluated.
        yield found._replace(weakens=found.weakens or not before)


def _contract_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    for key, verb in _LISTS.items():
        yield from set_changes(
            old.get(key, ()),
            new.get(key, ()),
            f"{owner}it now {verb}",
            f"{owner}it no longer {verb}",
            True,
        )
    if "criteria" in old and "criteria" in new:
        yield from set_changes(
            old["criteria"],
            new["criteria"],
            f"{owner}it is now held to",
            f"{owner}it is no longer held to",
            True,
        )
    elif "criteria" in new:
        yield Difference(
            f"{owner}it is now held to just {', '.join(new['criteria']) or 'its own criteria'}",
            weakens=True,
        )
    elif "criteria" in old:
        yield Difference(f"{owner}it is now held to the criteria of its requirements")
    yield from criteria_changes(old, new, owner)
    yield from field_changes(
        old,
        new,
        owner,
        weakening=["chain"],
        apart_from=("criteria", "acceptance_criteria", *_LISTS, *GATE_KEYS),
    )
