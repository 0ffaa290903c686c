"""Gives problems their line, column and excerpt."""

from collections.abc import Iterable
from typing import Any

from syncd.base.replies.core import Diagnostic
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode_loosely
from syncd.core.formats.yaml.read import Place, Spot, spots_in

_LONGEST_EXCERPT = 2_000


def locate(file: str, content: bytes, problems: Iterable[Problem]) -> list[Diagnostic]:
    text = decode_loosely(content)
    lines = text.split("\n")
    try:
        spots = spots_in(text)
    except Unreadable:
        spots = {}
    return [_diagnostic(file, problem, lines, spots) for problem in problems]


def _diagnostic(
    file: str, problem: Problem, lines: list[str], spots: dict[Any, Spot]
) -> Diagnostic:
    line, column, end = problem.place or _place(problem, spots)
    if line > len(lines):
        line, column, end = len(lines), len(lines[-1]) + 1, 0
    excerpt = lines[line - 1]
    if problem.within and end:
        column, end = _narrow(excerpt, column, end, *problem.within)
    return {
        "code": problem.code,
        "severity": problem.severity,
        "file": file,
        "line": line,
        "column": column,
        "end_column": max(end or len(excerpt.rstrip()) + 1, column + 1),
        "excerpt": excerpt[:_LONGEST_EXCERPT],
        "message": problem.message,
        "hint": problem.hint,
        "step": problem.step,
        "trace": problem.trace,
        "start_state": problem.start_state,
    }


def _place(problem: Problem, spots: dict[Any, Spot]) -> Place:
    pointer = tuple(problem.pointer)
    while pointer and pointer not in spots:
        pointer = pointer[:-1]
    if pointer not in spots:
        return 1, 1, 0
    key, value, is_scalar = spots[pointer]
    is_empty = is_scalar and value[1] == value[2]
    if key and (problem.on_key or is_empty or (not is_scalar and key[0] != value[0])):
        return key
    return value if is_scalar else (value[0], value[1], 0)


def _narrow(excerpt: str, column: int, end: int, start: int, stop: int) -> tuple[int, int]:
    """The columns of a stretch inside a one-line scalar, unless escapes have shifted it."""
    written = excerpt[column - 1 : end - 1]
    if (
        written[:1] in ("&", "!")
        or (written[:1] == '"' and "\\" in written)
        or (written[:1] == "'" and "''" in written)
    ):
        return column, end
    first = column + (written[:1] in ("'", '"'))
    return first + start, first + stop
