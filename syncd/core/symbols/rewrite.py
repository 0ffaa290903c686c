"""Gives the names in a document new ones. A rename is held to this, and a review reads by it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.rules import list_step_ids
from syncd.core.formats.pointers import KeyPath
from syncd.core.symbols.model import Symbol, Use

NewNames = Mapping[Symbol, str]


class TextEdit(NamedTuple):
    """What takes the place of the text between two offsets."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    parts = []
    position = 0
    for edit in sorted(edits):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + text[position:]


def spell_out_ids(path: Document) -> Document:
    """Return a path in which each step is a map with an `id`."""
    ids = list_step_ids(path)
    if not ids:
        return path
    steps = [{"directive": step} if isinstance(step, str) else step for step in path["steps"]]
    for pointer, step_id in ids:
        index = int(pointer[1])
        steps[index] = steps[index] | {"id": step_id}
    return path | {"steps": steps}


def rewrite_names(document: Document, uses: Iterable[Use], new_names: NewNames) -> Document:
    """Return a copy of a document with new names. A path must have its ids spelt out."""
    renamed: dict[tuple[KeyPath, bool], list[Use]] = defaultdict(list)
    for use in uses:
        if use.symbol in new_names:
            renamed[use.pointer, use.on_key].append(use)
    changed = {pointer[:depth] for pointer, _ in renamed for depth in range(len(pointer) + 1)}

    def rewrite_text(text: str, pointer: KeyPath, *, on_key: bool) -> str:
        edits = []
        for use in renamed.get((pointer, on_key), ()):
            start, end = use.within or (0, len(text))
            edits.append(TextEdit(start, end, new_names[use.symbol]))
        return apply_edits(text, edits)

    def rewrite(value: Any, pointer: KeyPath) -> Any:
        if pointer not in changed:
            return value
        if isinstance(value, str):
            return rewrite_text(value, pointer, on_key=False)
        if isinstance(value, list):
            return [rewrite(item, (*pointer, index)) for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {
                rewrite_text(key, (*pointer, key), on_key=True): rewrite(item, (*pointer, key))
                for key, item in value.items()
            }
        return value

    rewritten: Document = rewrite(document, ())
    return rewritten
