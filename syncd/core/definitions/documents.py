"""A document is a definition as plain JSON values. These functions pick out parts of one."""

from typing import Any

from syncd.core.formats.pointers import KeyPath

Document = dict[str, Any]
Names = list[tuple[KeyPath, str]]  # Texts in a document, each with the pointer to it.


def select(value: Any, route: str, pointer: KeyPath = ()) -> list[tuple[KeyPath, Any]]:
    """Return the values along a route such as `steps.*.branches.*.when`, each with its pointer.

    What has the wrong shape is passed over, so a file with schema errors still shows its others.
    """
    part, _, rest = route.partition(".")
    if isinstance(value, dict):
        if part not in value:
            return []
        if rest:
            return select(value[part], rest, (*pointer, part))
        return [((*pointer, part), value[part])]
    if part != "*" or not isinstance(value, list):
        return []
    if not rest:
        return [((*pointer, index), item) for index, item in enumerate(value)]
    selected = []
    for index, item in enumerate(value):
        selected += select(item, rest, (*pointer, index))
    return selected


def select_text(value: Any, route: str) -> Names:
    """Like `select`, but only the values that are text."""
    return [(pointer, text) for pointer, text in select(value, route) if isinstance(text, str)]


def skip_negations(assertion: Any, pointer: KeyPath = ()) -> tuple[KeyPath, Any]:
    """Return what an assertion of any shape tests, under any `not`, and the pointer to that."""
    while isinstance(assertion, dict) and "not" in assertion:
        pointer = (*pointer, "not")
        assertion = assertion["not"]
    return pointer, assertion


def omit_keys(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}
