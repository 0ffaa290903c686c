"""Rows that name the same action share its helper, which takes what any of them gives."""

from collections import defaultdict

from syncd.core.definitions.documents import Document
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.drafts import Draft

_WIDEST_TYPE_FIRST = ("string", "number", "integer")


def share_helpers(conversions: list[Conversion]) -> None:
    """Give the drafts of each helper one document, where they can agree on it."""
    defined = {conversion.draft.key for conversion in conversions}
    drafts_by_name = defaultdict(list)
    for conversion in conversions:
        # An action that only names a helper which the source defines needs no draft.
        conversion.helpers = [
            helper
            for helper in conversion.helpers
            if helper.key not in defined or "run" in helper.document
        ]
        for helper in conversion.helpers:
            drafts_by_name[helper.name].append(helper)
    for drafts in drafts_by_name.values():
        _merge_drafts(drafts)


def _merge_drafts(drafts: list[Draft]) -> None:
    implemented = [draft.document for draft in drafts if _get_implementation(draft.document)]
    if not implemented:
        parameters = _merge_parameters(drafts)
        for draft in drafts:
            draft.document = _with_parameters(draft.document, parameters)
        return

    first = implemented[0]
    # One that runs something else is refused later, and must not take the others with it.
    compatible = [
        draft
        for draft in drafts
        if _get_implementation(draft.document) in ({}, _get_implementation(first))
    ]
    # What it runs names its parameters, so another row cannot add to them or leave one out.
    types = {parameter["name"]: parameter["type"] for parameter in _merge_parameters(compatible)}
    parameters = [
        parameter | {"type": types[parameter["name"]]} for parameter in first.get("parameters", [])
    ]
    for draft in compatible:
        draft.document = _with_parameters(first, parameters)


def _get_implementation(helper: Document) -> Document:
    return {key: helper[key] for key in ("run", "metadata") if key in helper}


def _with_parameters(helper: Document, parameters: list[Document]) -> Document:
    return helper | {"parameters": parameters} if parameters else dict(helper)


def _merge_parameters(drafts: list[Draft]) -> list[Document]:
    types_by_name = defaultdict(list)
    for draft in drafts:
        for parameter in draft.document.get("parameters", []):
            types_by_name[parameter["name"]].append(parameter["type"])
    parameters = []
    for name, types in types_by_name.items():
        merged: Document = {"name": name, "type": _choose_type(types)}
        if len(types) < len(drafts):
            merged["required"] = False
        parameters.append(merged)
    return parameters


def _choose_type(types: list[str]) -> str:
    """Return the widest type, in any order of the rows: room=101 and room=hall are both text."""
    if all(kind in _WIDEST_TYPE_FIRST for kind in types):
        return min(types, key=_WIDEST_TYPE_FIRST.index)
    return types[0]
