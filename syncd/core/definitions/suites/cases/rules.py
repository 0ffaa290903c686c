"""Holds a file's cases to the same rules as those written in a suite."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.documents import select_text
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.suites.cases.read import LocatedCase, read_cases
from syncd.core.definitions.suites.finish import NOTHING_SHARED, Shared
from syncd.core.definitions.suites.finished_rules import MAX_SUITE_BYTES, check_written_cases
from syncd.core.formats.problems import MAX_PROBLEMS, Place, Problem, Unreadable, has_error
from syncd.core.formats.schema import check_schema


class ParsedCases(NamedTuple):
    """One file. Its problems are placed in it, and its references are the files that it names."""

    summary: Summary
    cases: list[Any]  # Not yet finished.


def parse_cases(file: str, content: bytes, is_path: bool) -> ParsedCases:
    """Parse a file that stands alone, for a suite whose subject may be a path."""
    return parse_case_files([(file, content)], is_path=is_path)[0]


def parse_case_files(
    contents: Iterable[tuple[str, bytes]], *, is_path: bool, shared: Shared = NOTHING_SHARED
) -> list[ParsedCases]:
    """Parse a suite's files, given by name and content. Their cases make one list."""
    parsed = []
    files_by_id: dict[str, str] = {}
    case_count = 0
    size = 0
    for file, content in contents:
        size += len(content)
        try:
            _require_small_suite(size)
            located, problems = read_cases(file, content, case_count + 1, shared)
        except Unreadable as error:
            parsed.append(ParsedCases(Summary([error.problem], []), []))
            continue
        cases = [entry.case for entry in located]
        if not cases and not has_error(problems):
            hint = "add one, or take the file out of `cases_file`"
            problems.append(Problem(Code.SCHEMA, "this file holds no cases", hint, place=Place(1)))
        for problem in _check_file(cases, shared, files_by_id, is_path=is_path):
            problems.append(_place_in_file(problem, located))

        parsed.append(ParsedCases(Summary(problems, _list_references(cases)), cases))
        files_by_id |= {case_id: file for _, case_id in select_text(cases, "*.id")}
        case_count += sum(entry.is_counted for entry in located)
    return parsed


def _require_small_suite(size: int) -> None:
    if size > MAX_SUITE_BYTES:
        message = f"with this file, the suite's cases are over {MAX_SUITE_BYTES // 2**20} MiB"
        hint = "divide them among several suites"
        raise Unreadable(Problem(Code.TOO_LARGE, message, hint, place=Place(1)))


def _check_file(
    cases: list[Any], shared: Shared, earlier_files_by_id: Mapping[str, str], *, is_path: bool
) -> Iterator[Problem]:
    yield from islice(_check_schemas(cases), MAX_PROBLEMS)
    yield from check_written_cases(cases, shared, has_walk=is_path)
    for pointer, case_id in select_text(cases, "*.id"):
        if case_id in earlier_files_by_id:
            message = f"there is already a case `{case_id}`, in {earlier_files_by_id[case_id]}"
            yield Problem(Code.DUPLICATE_NAME, message, "give each its own id", pointer)


def _check_schemas(cases: list[Any]) -> Iterator[Problem]:
    """Check each case by itself, so that one fault does not send all to the slow validator."""
    for index, case in enumerate(cases):
        for problem in check_schema("suite", {"cases": [case]}):
            yield problem._replace(pointer=(index, *problem.pointer[2:]))


def _list_references(cases: list[Any]) -> list[Reference]:
    fixtures = dict.fromkeys(name for _, name in select_text(cases, "*.files.*"))
    return [Reference("fixture", name, ()) for name in fixtures] + _list_check_inputs(cases)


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
