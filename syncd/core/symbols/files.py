"""Finds the names in one file's text."""

from typing import Any

from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.documents import Document
from syncd.core.formats.schema import load_shape
from syncd.core.formats.yaml.read import ValueEvents, read_with_events
from syncd.core.formats.yaml.scalar_spans import find_span
from syncd.core.symbols.model import Occurrence, Symbol, SymbolFile, Use
from syncd.core.symbols.rows import find_row_occurrences, read_rows
from syncd.core.symbols.uses import list_uses


def find_occurrences(file: SymbolFile) -> list[Occurrence]:
    """List the names in a file, in order. Raises Unreadable if it is not YAML.

    What does not fit the schema is passed over. A name behind an alias occurs at its anchor,
    once for each use. The offsets count a byte order mark and each CR, if the text has them.
    """
    if file.kind == "rows":
        return find_row_occurrences(file)
    text = file.text.lstrip("\ufeff")
    mark_length = len(file.text) - len(text)
    document, events = _read(file.kind, text)
    occurrences = []
    if file.kind in KINDS:
        definition = Use(Symbol(file.kind, file.name), "defines", ())
        occurrences.append(Occurrence(file.path, 0, 0, definition))
    for use in list_uses(file.document_kind, file.name, document, file.subject):
        pointer = use.pointer[1:] if file.kind == "cases" else use.pointer
        start, end = _find_use(text, use, events[pointer])
        occurrences.append(Occurrence(file.path, start + mark_length, end + mark_length, use))
    return sorted(occurrences, key=lambda occurrence: occurrence.start)


def find_at(occurrences: list[Occurrence], offset: int) -> list[Occurrence]:
    """List what is under a cursor. A step with no `id` comes after the directive that it names."""
    return [each for each in occurrences if each.start <= offset <= each.end and each.use.pointer]


def read_document(file: SymbolFile) -> Document:
    """Return what the pointers of a file's occurrences lead into. Raises Unreadable."""
    if file.kind == "rows":
        return read_rows(file)
    return _read(file.kind, file.text.lstrip("\ufeff"))[0]


def _read(kind: str, text: str) -> tuple[Document, dict[Any, ValueEvents]]:
    if kind == "cases":
        cases, events = read_with_events(text, load_shape("suite").keys["cases"])
        return {"cases": cases}, events
    document, events = read_with_events(text, load_shape(kind))
    return (document if isinstance(document, dict) else {}), events


def _find_use(text: str, use: Use, events: ValueEvents) -> tuple[int, int]:
    scalar = events.key if use.on_key else events.value
    start, end = use.within or (0, len(scalar.value))
    if use.is_default_id:
        start = end - len(use.symbol.name)  # A library's prefix is no part of the id.
    return find_span(text, scalar, start, end)
