"""Reads a file of cases into the shape that a suite's `cases` has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases.field_aliases import HEADINGS, CaseReader
from syncd.core.definitions.suites.cases.rows import JSON_LINES, TABLES, read_records
from syncd.core.formats import schema as schemas
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import Pointer, Problem, Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml


class ReadCase(NamedTuple):
    """A case, and where it is in its file: at a pointer, or where there is no document to point into, on a line."""

    case: Any
    pointer: Pointer = ()
    line: int | None = None
    assertion_lines: Sequence[int] = ()


def read_cases(file: str, content: bytes) -> tuple[list[ReadCase], list[Problem]]:
    """The cases, not yet held against their schema. Raises Unreadable where none can be read."""
    if file.lower().endswith((".yaml", ".yml")):
        return _from_yaml(content)
    if not file.lower().endswith((".json", *JSON_LINES, *TABLES)):
        hint = "use .csv, .tsv, .json, .jsonl or .yaml"
        raise Unreadable(
            Problem(
                Code.SCHEMA, "this is not a kind of file that holds cases", hint, place=(1, 1, 0)
            )
        )
    values, has_cells = JsonReader(), file.lower().endswith(TABLES)
    rows, problems = read_records(
        file, content, HEADINGS | {"id", "category"} if has_cells else HEADINGS, values
    )
    reader = CaseReader(values.line_of, has_cells)
    cases = []
    for position, row in enumerate(rows, 1):
        case, lines = reader.read(row, position)
        cases.append(ReadCase(case, (), row.line or 1, lines))
    return cases, problems + reader.problems


def _from_yaml(content: bytes) -> tuple[list[ReadCase], list[Problem]]:
    listed, problems = read_yaml(decode(content), schemas.shape("suite").keys["cases"])
    if not isinstance(listed, list):
        raise Unreadable(
            Problem(
                Code.SCHEMA,
                "a file of cases is a list",
                "start each case with `- id:`",
                place=(1, 1, 0),
            )
        )
    return [ReadCase(case, (number,)) for number, case in enumerate(listed)], problems
