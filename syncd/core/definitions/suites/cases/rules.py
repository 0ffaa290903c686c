"""Holds a file's cases to the same rules as those written in a suite."""

from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import select_text
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.suites.cases.read import ReadCase, read_cases
from syncd.core.definitions.suites.rules import case_problems
from syncd.core.formats import schema as schemas
from syncd.core.formats.problems import Problem, Unreadable, any_error


def parse_cases(file: str, content: bytes, is_path: bool) -> tuple[Summary, list[Any]]:
    """The problems are placed in this file. The references are the files that its cases name."""
    try:
        found, problems = read_cases(file, content)
    except Unreadable as error:
        return Summary([error.problem], []), []
    cases = [one.case for one in found]
    if not cases:
        empty = Problem(
            Code.SCHEMA,
            "this file holds no cases",
            "add one; a suite cannot be empty",
            place=(1, 1, 0),
        )
        return Summary(problems if any_error(problems) else [*problems, empty], []), []
    faults = [
        one._replace(pointer=one.pointer[1:])
        for one in schemas.schema_problems("suite", {"cases": cases})
    ]
    problems += (_placed(problem, found) for problem in [*faults, *case_problems(cases, is_path)])
    names = dict.fromkeys(name for case in cases for _, name in select_text(case, "files.*"))
    return Summary(problems, [Reference("fixture", name, ()) for name in names]), cases


def _placed(problem: Problem, found: list[ReadCase]) -> Problem:
    number, *inside = problem.pointer
    _, pointer, line, assertion_lines = found[int(number)]
    if line is None:
        return problem._replace(pointer=(*pointer, *inside))
    if inside[:1] == ["assertions"] and inside[1:]:
        line = assertion_lines[int(inside[1])]
    return problem._replace(pointer=(), within=None, place=(line, 1, 0))
