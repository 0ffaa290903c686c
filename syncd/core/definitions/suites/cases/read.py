"""Reads a file of cases into the shape that a suite's `cases` has."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases.aliases import CASE_HEADINGS
from syncd.core.definitions.suites.cases.field_aliases import CaseReader
from syncd.core.definitions.suites.cases.row_vars import VarsReader
from syncd.core.definitions.suites.cases.rows import JSON_SUFFIXES, TABLE_SUFFIXES, read_sound_rows
from syncd.core.definitions.suites.cases.trigger_lists import TriggerLists, respell_outcomes
from syncd.core.definitions.suites.cases.unread import UnreadField, UnreadFields
from syncd.core.definitions.suites.finish import NOTHING_SHARED, Shared
from syncd.core.formats.json import JsonReader
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable
from syncd.core.formats.schema import load_shape
from syncd.core.formats.text import MAX_CASES_BYTES, decode
from syncd.core.formats.yaml.events import MAX_CASES_EVENTS
from syncd.core.formats.yaml.read import read_yaml


class LocatedCase(NamedTuple):
    """A case, and where it is: at a pointer in a YAML file, and on a line in any other."""

    case: Any
    pointer: Pointer = ()
    line: int | None = None
    assertion_lines: Sequence[int] = ()
    is_counted: bool = True  # One from a list of trigger cases takes no position.


def read_cases(
    file: str, content: bytes, first_number: int = 1, shared: Shared = NOTHING_SHARED
) -> tuple[list[LocatedCase], list[Problem]]:
    """Read cases, without holding them to their schema. Raises Unreadable if none can be read.

    A case with no id is numbered, from `first_number`.
    """
    unread = UnreadFields()
    try:
        cases, problems = _read_by_suffix(file, content, first_number, unread, shared)
    except Unreadable as error:
        if error.problem.hint != MAKE_SMALLER:
            raise
        hint = "split it between cases, and list the parts under `cases_file`"
        if file.lower().endswith(TABLE_SUFFIXES):
            hint += "; start each with the header"
        raise Unreadable(error.problem._replace(hint=hint)) from None
    return cases, problems + unread.list_warnings()


def list_unread_fields(file: str, content: bytes) -> list[UnreadField]:
    """List all the fields that have no effect, with the labels that get no warning."""
    unread = UnreadFields()
    with contextlib.suppress(Unreadable):
        _read_by_suffix(file, content, 1, unread, NOTHING_SHARED)
    return unread.list_fields()


def _read_by_suffix(
    file: str, content: bytes, first_number: int, unread: UnreadFields, shared: Shared
) -> tuple[list[LocatedCase], list[Problem]]:
    name = file.lower()
    if name.endswith((".yaml", ".yml")):
        return _read_yaml_cases(content)
    if name.endswith(TABLE_SUFFIXES + JSON_SUFFIXES):
        return _read_row_cases(name, content, first_number, unread, shared)
    message = "this is not a kind of file that holds cases"
    hint = "use .csv, .tsv, .json, .jsonl or .yaml"
    raise Unreadable(Problem(Code.SCHEMA, message, hint, place=Place(1)))


def _read_yaml_cases(content: bytes) -> tuple[list[LocatedCase], list[Problem]]:
    text = decode(content, limit=MAX_CASES_BYTES)
    cases, problems = read_yaml(text, load_shape("suite").keys["cases"], MAX_CASES_EVENTS)
    if not isinstance(cases, list):
        hint = "start each case with `- id:`"
        raise Unreadable(Problem(Code.SCHEMA, "a file of cases is a list", hint, place=Place(1)))
    return [LocatedCase(case, pointer=(index,)) for index, case in enumerate(cases)], problems


def _read_row_cases(
    file: str, content: bytes, first_number: int, unread: UnreadFields, shared: Shared
) -> tuple[list[LocatedCase], list[Problem]]:
    has_cells = file.endswith(TABLE_SUFFIXES)
    vars_reader = VarsReader(shared, has_cells=has_cells)
    headings = CASE_HEADINGS | vars_reader.headings
    if has_cells:
        headings |= {"id", "category"}
    json_reader = JsonReader()
    triggers = TriggerLists(json_reader.find_line)
    rows, problems = read_sound_rows(
        file, content, headings, json_reader, unread, MAX_CASES_BYTES, triggers.take_from
    )
    respell_outcomes(rows)
    case_reader = CaseReader(json_reader.find_line, unread, vars_reader, has_cells=has_cells)
    cases = []
    for number, row in enumerate(rows + triggers.rows, first_number):
        case, assertion_lines = case_reader.read(row, number)
        is_counted = number < first_number + len(rows)
        cases.append(LocatedCase(case, (), row.line or 1, assertion_lines, is_counted))
    return cases, problems + case_reader.problems
