"""Holds a file's cases to the same rules as those written in a suite."""

from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import select_text
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.suites.cases.read import LocatedCase, read_cases
from syncd.core.definitions.suites.rules import check_cases
from syncd.core.definitions.unfilled import check_case_placeholders
from syncd.core.formats.problems import Place, Problem, Unreadable, has_error
from syncd.core.formats.schema import check_schema


def parse_cases(file: str, content: bytes, is_path: bool) -> tuple[Summary, list[Any]]:
    """Return a file's summary and its cases, for a suite whose subject may be a path.

    The problems are placed in this file. The references are the files that its cases name.
    """
    try:
        located, problems = read_cases(file, content)
    except Unreadable as error:
        return Summary([error.problem], []), []
    cases = [entry.case for entry in located]
    if not cases:
        if not has_error(problems):
            hint = "add one; a suite cannot be empty"
            problems.append(Problem(Code.SCHEMA, "this file holds no cases", hint, place=Place(1)))
        return Summary(problems, []), []

    for problem in check_schema("suite", {"cases": cases}):
        problems.append(_place_in_file(problem._replace(pointer=problem.pointer[1:]), located))
    for problem in check_cases(cases, has_walk=is_path):
        problems.append(_place_in_file(problem, located))
    for problem in check_case_placeholders(cases, has_walk=is_path):
        problems.append(_place_in_file(problem, located))
    fixtures = dict.fromkeys(name for case in cases for _, name in select_text(case, "files.*"))
    references = [Reference("fixture", name, ()) for name in fixtures]
    return Summary(problems, references + _list_check_inputs(cases)), cases


def _list_check_inputs(cases: list[Any]) -> list[Reference]:
    routes = ("*.assertions.*.inputs.*", "*.assertions.*.not.inputs.*")
    names = dict.fromkeys(name for route in routes for _, name in select_text(cases, route))
    return [Reference("input", name, ("cases_file",)) for name in names]


def _place_in_file(problem: Problem, cases: list[LocatedCase]) -> Problem:
    """Move a problem from its pointer into the list of cases to where that is in the file."""
    index, *inside = problem.pointer
    case = cases[int(index)]
    if case.line is None:
        return problem._replace(pointer=(*case.pointer, *inside))
    line = case.line
    if len(inside) > 1 and inside[0] == "assertions":
        line = case.assertion_lines[int(inside[1])]
    return problem._replace(pointer=(), within=None, place=Place(line))
