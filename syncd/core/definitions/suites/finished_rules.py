"""Checks cases as they will be once finished, and places each problem where they are written."""

from collections.abc import Iterator, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document, select
from syncd.core.definitions.suites.finish import (
    Shared,
    fill_case,
    finish_case,
    merge_case,
    needs_finishing,
    read_vars,
)
from syncd.core.definitions.suites.rules import check_assertion, check_cases
from syncd.core.definitions.suites.variables import Filler, find_variables
from syncd.core.definitions.unfilled import check_case_placeholders
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem

MAX_SUITE_BYTES = 512 * 2**20  # The index holds a suite as one value, which SQLite limits to 1 GB.
_STAND_IN = "x"  # For a var's value, where only the text around it is checked.


def check_shared(shared: Shared, *, has_walk: bool) -> Iterator[Problem]:
    """Check a suite's own `assertions`. Each pointer is into the suite."""
    for index, assertion in enumerate(shared.assertions):
        filler = Filler(dict.fromkeys(find_variables(assertion), _STAND_IN))
        filled = filler.fill_assertion(assertion)
        yield from check_assertion(filled, ("assertions", index), has_walk=has_walk)


def check_written_cases(
    cases: Sequence[Any], shared: Shared, *, has_walk: bool
) -> Iterator[Problem]:
    """Check cases beyond their schema. Each pointer starts with the case's index in the list."""
    too_large = find_excess(cases, shared)
    if too_large:
        yield too_large
        return
    finished = [finish_case(case, shared) for case in cases]
    # A value may itself look like a placeholder, which is no mistake.
    outlines = [_outline_case(case, shared) for case in cases]
    problems = [
        *check_cases(finished, has_walk=has_walk),
        *check_case_placeholders(outlines, has_walk=has_walk),
        *_check_empty_values(finished, outlines),
    ]
    told = {problem.message for problem in check_shared(shared, has_walk=has_walk)}
    for problem in problems:
        index, *inside = problem.pointer
        case = cases[int(index)]
        if not needs_finishing(case, shared) or _is_written(case, inside):
            yield problem
        elif problem.message not in told:
            told.add(problem.message)
            yield _move_to_case(problem, shared)


def find_excess(cases: Sequence[Any], shared: Shared) -> Problem | None:
    """Return a problem if finishing the cases would make them too large, without doing so."""
    size = 0
    for index, case in enumerate(cases):
        if not needs_finishing(case, shared):
            continue
        merged = merge_case(case, shared)
        values = read_vars(case)
        size += len(repr(merged))
        size += sum(len(values.get(name, "")) for name in find_variables(merged))
        if size > MAX_SUITE_BYTES:
            message = f"once filled in, the cases up to here are over {MAX_SUITE_BYTES >> 20} MiB"
            return Problem(Code.TOO_LARGE, message, "divide them among several suites", (index,))
    return None


def _outline_case(case: Any, shared: Shared) -> Any:
    if not needs_finishing(case, shared):
        return case
    outline = fill_case(merge_case(case, shared), dict.fromkeys(read_vars(case), _STAND_IN))
    if not shared.is_empty:
        outline.setdefault("vars", {})  # It says that vars are in use.
    return outline


def _check_empty_values(finished: list[Any], outlines: list[Any]) -> Iterator[Problem]:
    for index, (case, outline) in enumerate(zip(finished, outlines, strict=True)):
        if case is outline:
            continue
        for route in ("prompt", "turns.*", "assertions.*", "assertions.*.judge"):
            for pointer in _list_emptied(case, outline, route):
                message = "this is empty once its vars are filled in"
                yield Problem(Code.SCHEMA, message, "give them a value", (index, *pointer))
        for kind in ("contains", "icontains", "regex"):
            for pointer in _list_emptied(case, outline, f"assertions.*.{kind}"):
                message = f"`{kind}` is empty once its vars are filled in, so any output passes"
                yield Problem(
                    Code.LIKELY_MISTAKE,
                    message,
                    "give them a value",
                    (index, *pointer),
                    severity="warning",
                )


def _list_emptied(case: Document, outline: Document, route: str) -> list[KeyPath]:
    outlined = dict(select(outline, route))
    return [pointer for pointer, text in select(case, route) if text == "" and outlined[pointer]]


def _is_written(case: Document, inside: list[Any]) -> bool:
    """Return whether a place in the finished case is that place in the written one."""
    key = inside[0] if inside else None
    if key in ("prompt", "turns"):
        return "prompt" in case
    if key == "assertions" and len(inside) > 1:
        return int(inside[1]) < len(select(case, "assertions.*"))
    return True


def _move_to_case(problem: Problem, shared: Shared) -> Problem:
    index, key, *_ = problem.pointer
    message = problem.message
    if key == "assertions" or (key == "prompt" and shared.prompt):
        message = f"in the suite's `{key}`, for this case, {message}"
    return problem._replace(message=message, pointer=(index,), within=None, on_key=False)
