"""Turns problems into diagnostics, by giving each its line, column and excerpt."""

from collections.abc import Iterable, Sequence

from syncd.base.replies.core import Diagnostic
from syncd.core.formats.problems import KeyPath, Place, Problem, Unreadable
from syncd.core.formats.text import decode_loosely
from syncd.core.formats.yaml.read import ValuePlace, locate_values

_MAX_EXCERPT_LENGTH = 2_000


def locate_problems(file: str, content: bytes, problems: Iterable[Problem]) -> list[Diagnostic]:
    text = decode_loosely(content)
    lines = text.split("\n")
    try:
        places = locate_values(text)
    except Unreadable:
        places = {}
    return [_build_diagnostic(file, problem, lines, places) for problem in problems]


def _build_diagnostic(
    file: str, problem: Problem, lines: list[str], places: dict[KeyPath, ValuePlace]
) -> Diagnostic:
    place = Place(*problem.place) if problem.place else _find_place(problem, places)
    if place.line > len(lines):
        place = Place(len(lines), len(lines[-1]) + 1)
    excerpt = lines[place.line - 1]
    if problem.within and place.end_column:
        place = _narrow_place(place, excerpt, problem.within)
    end_column = place.end_column or len(excerpt.rstrip()) + 1
    return {
        "code": str(problem.code),
        "severity": problem.severity,
        "file": file,
        "line": place.line,
        "column": place.column,
        "end_column": max(end_column, place.column + 1),
        "excerpt": excerpt[:_MAX_EXCERPT_LENGTH],
        "message": problem.message,
        "hint": problem.hint,
        "step": problem.step,
        "trace": problem.trace,
        "start_state": problem.start_state,
    }


def _find_place(problem: Problem, places: dict[KeyPath, ValuePlace]) -> Place:
    """Find the value at a problem's pointer, or else the nearest one that would hold it."""
    pointer = tuple(problem.pointer)
    while pointer and pointer not in places:
        pointer = pointer[:-1]
    if pointer not in places:
        return Place(1)
    key, value, is_scalar = places[pointer]
    is_empty = is_scalar and value.column == value.end_column
    if key and (problem.on_key or is_empty):
        return key
    if is_scalar:
        return value
    if key and key.line != value.line:
        return key
    return Place(value.line, value.column)


def _narrow_place(place: Place, excerpt: str, within: Sequence[int]) -> Place:
    """Narrow a one-line scalar to a stretch of its text, unless something has shifted that."""
    written = excerpt[place.column - 1 : place.end_column - 1]
    has_anchor_or_tag = written.startswith(("&", "!"))
    escape = {'"': "\\", "'": "''"}.get(written[:1])
    if has_anchor_or_tag or (escape and escape in written):
        return place
    first_column = place.column
    if written.startswith(("'", '"')):
        first_column += 1
    start, stop = within
    return Place(place.line, first_column + start, first_column + stop)
