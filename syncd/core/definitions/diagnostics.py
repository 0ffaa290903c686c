"""Turns problems into diagnostics, by giving each its line, column and excerpt."""

import contextlib
from collections.abc import Sequence

from syncd.base.replies.core import Diagnostic
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Place, Problem, Unreadable
from syncd.core.formats.text import MAX_CASES_BYTES, decode_loosely
from syncd.core.formats.yaml.read import ValuePlace, locate_values

_MAX_EXCERPT_LENGTH = 2_000


def locate_problems(file: str, content: bytes, problems: Sequence[Problem]) -> list[Diagnostic]:
    text = decode_loosely(content, MAX_CASES_BYTES)
    places: dict[KeyPath, ValuePlace] = {}
    if not all(problem.place for problem in problems):
        with contextlib.suppress(Unreadable):
            places = locate_values(text)
    wanted = [Place(*problem.place or _find_place(problem, places)) for problem in problems]
    # A file of cases may be vast, so it is split no further than is needed.
    lines = text.split("\n", max((place.line for place in wanted), default=0))
    return [
        _build_diagnostic(file, problem, place, lines)
        for problem, place in zip(problems, wanted, strict=True)
    ]


def _build_diagnostic(file: str, problem: Problem, place: Place, lines: list[str]) -> Diagnostic:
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
