"""What changed in a chain."""

from collections.abc import Iterator

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import WALKED_PATHS
from syncd.core.diff.differences import (
    Difference,
    diff_fields,
    diff_list_fields,
    diff_rows,
    diff_sets,
    index_by_id,
)
from syncd.core.diff.gates import diff_deliverables
from syncd.core.diff.settings import SETTINGS, SettingsDiff
from syncd.core.diff.specifications import diff_criteria

_LIST_VERBS = {
    "depends_on": "depends on",
    "independent_of": "has to be independent of",
    "requirement_ids": "delivers",
}
_KEYS_WITH_OWN_WORDS = ("criteria", "acceptance_criteria", "deliverables", *_LIST_VERBS, *SETTINGS)


def diff_chain(old: Document, new: Document) -> Iterator[Difference]:
    settings = SettingsDiff(old, new)

    def diff_contract(before: Document, after: Document, prefix: str) -> Iterator[Difference]:
        yield from settings.diff_part(before, after, prefix)
        yield from diff_deliverables(before, after, prefix)
        yield from diff_list_fields(before, after, _LIST_VERBS, prefix)
        yield from _diff_chosen_criteria(before, after, prefix)
        yield from diff_criteria(before, after, prefix)
        weakening = ["chain", *before.keys() & {"directive", "path"}]
        if "path" in before:
            weakening.append("set")  # Other input may lead the walk round a step.
        yield from diff_fields(
            before, after, prefix, weakening=weakening, apart_from=_KEYS_WITH_OWN_WORDS
        )

    old_contracts = index_by_id(old["contracts"])
    new_contracts = index_by_id(new["contracts"])
    kept = old_contracts.keys() & new_contracts.keys()
    yield from settings.diff_shared([(old_contracts[name], new_contracts[name]) for name in kept])
    yield from diff_fields(
        old,
        new,
        weakening=old.keys() & {"specification", "escalate_to"},
        apart_from=("contracts", WALKED_PATHS, *SETTINGS),
    )
    yield from diff_rows(old_contracts, new_contracts, "contract", diff_contract, loss_weakens=True)


def _diff_chosen_criteria(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    """Compare which of the specification's criteria a contract is held to."""
    now_held = f"{prefix}it is now held to"
    if "criteria" in old and "criteria" in new:
        not_held = f"{prefix}it is no longer held to"
        yield from diff_sets(
            old["criteria"], new["criteria"], now_held, not_held, loss_weakens=True
        )
    elif "criteria" in new:
        chosen = ", ".join(new["criteria"]) or "its own criteria"
        yield Difference(f"{now_held} just {chosen}", weakens=True)
    elif "criteria" in old:
        yield Difference(
            f"{now_held} the criteria of its requirements", weakens=bool(old["criteria"])
        )
