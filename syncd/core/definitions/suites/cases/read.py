"""Reads a file of cases into the shape that a suite's `cases` has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases.aliases import CASE_HEADINGS
from syncd.core.definitions.suites.cases.field_aliases import CaseReader
from syncd.core.definitions.suites.cases.rows import JSON_SUFFIXES, TABLE_SUFFIXES, read_sound_rows
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import Place, Pointer, Problem, Unreadable
from syncd.core.formats.schema import load_shape
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml


class LocatedCase(NamedTuple):
    """A case, and where it is: at a pointer in a YAML file, and on a line in any other."""

    case: Any
    pointer: Pointer = ()
    line: int | None = None
    assertion_lines: Sequence[int] = ()


def read_cases(file: str, content: bytes) -> tuple[list[LocatedCase], list[Problem]]:
    """Read cases, without holding them to their schema. Raises Unreadable if none can be read."""
    name = file.lower()
    if name.endswith((".yaml", ".yml")):
        return _read_yaml_cases(content)
    if name.endswith(TABLE_SUFFIXES + JSON_SUFFIXES):
        return _read_row_cases(name, content)
    message = "this is not a kind of file that holds cases"
    hint = "use .csv, .tsv, .json, .jsonl or .yaml"
    raise Unreadable(Problem(Code.SCHEMA, message, hint, place=Place(1)))


def _read_yaml_cases(content: bytes) -> tuple[list[LocatedCase], list[Problem]]:
    cases, problems = read_yaml(decode(content), load_shape("suite").keys["cases"])
    if not isinstance(cases, list):
        hint = "start each case with `- id:`"
        raise Unreadable(Problem(Code.SCHEMA, "a file of cases is a list", hint, place=Place(1)))
    return [LocatedCase(case, pointer=(index,)) for index, case in enumerate(cases)], problems


def _read_row_cases(file: str, content: bytes) -> tuple[list[LocatedCase], list[Problem]]:
    has_cells = file.endswith(TABLE_SUFFIXES)
    headings = CASE_HEADINGS
    if has_cells:
        headings |= {"id", "category"}
    json_reader = JsonReader()
    rows, problems = read_sound_rows(file, content, headings, json_reader)
    case_reader = CaseReader(json_reader.find_line, has_cells=has_cells)
    cases = []
    for number, row in enumerate(rows, 1):
        case, assertion_lines = case_reader.read(row, number)
        cases.append(LocatedCase(case, line=row.line or 1, assertion_lines=assertion_lines))
    return cases, problems + case_reader.problems
