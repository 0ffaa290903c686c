"""What changed in a chain."""

from collections.abc import Iterator

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import MAX_RETRIES
from syncd.core.diff.differences import (
    Difference,
    diff_fields,
    diff_list_fields,
    diff_rows,
    diff_sets,
    index_by_id,
)
from syncd.core.diff.gates import GATE_KEYS, diff_gate, diff_gate_defaults
from syncd.core.diff.specifications import diff_criteria

_LIST_VERBS = {"depends_on": "depends on", "requirement_ids": "delivers"}
_KEYS_WITH_OWN_WORDS = ("criteria", "acceptance_criteria", *_LIST_VERBS, *GATE_KEYS)


def diff_chain(old: Document, new: Document) -> Iterator[Difference]:
    def diff_contract(before: Document, after: Document, prefix: str) -> Iterator[Difference]:
        yield from diff_gate(before, after, old, new, prefix)
        yield from diff_list_fields(before, after, _LIST_VERBS, prefix)
        yield from _diff_chosen_criteria(before, after, prefix)
        yield from diff_criteria(before, after, prefix)
        yield from diff_fields(
            before, after, prefix, weakening=["chain"], apart_from=_KEYS_WITH_OWN_WORDS
        )

    yield from diff_gate_defaults(old, new)
    yield from diff_fields(
        old,
        new,
        defaults={"max_retries": MAX_RETRIES},
        weakening=["specification"] if "specification" in old else [],
        apart_from=("contracts", *GATE_KEYS),
    )
    old_contracts = index_by_id(old["contracts"])
    new_contracts = index_by_id(new["contracts"])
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
        yield Difference(f"{now_held} the criteria of its requirements")
