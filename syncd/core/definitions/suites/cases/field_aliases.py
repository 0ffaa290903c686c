"""Turns one case, under any tool's names for its parts, into the shape of the suite schema."""

import json
import re
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.cases import aliases, cells
from syncd.core.definitions.suites.cases.assertion_lists import (
    AssertionListReader,
    FindLine,
    LocatedAssertion,
    holds_assertions,
)
from syncd.core.definitions.suites.cases.critical import check_critical, mark_critical
from syncd.core.definitions.suites.cases.row_vars import VarsReader
from syncd.core.definitions.suites.cases.unread import UnreadFields
from syncd.core.definitions.suites.finish import NOTHING_SHARED
from syncd.core.formats.csv import Row, normalize_key
from syncd.core.formats.problems import Place, Problem, Unreadable

_MAX_ID_LENGTH = 200
# In a quoted cell of these, the spaces at the ends are part of the text.
_VERBATIM_FIELDS = ("prompt", "expected_output")
# The keys that hold a boolean, and how a table may spell it.
_BOOLEAN_CELLS = {
    "critical": {"true": True, "false": False},
    "should_trigger": {"true": True, "yes": True, "false": False, "no": False},
}


class CaseReader:
    """Reads the cases of one file, and collects their problems.

    `find_line` gives the line of a value in the file. `has_cells` is for a table, which is text.
    """

    def __init__(
        self,
        find_line: FindLine,
        unread_fields: UnreadFields,
        vars_reader: VarsReader | None = None,
        *,
        has_cells: bool = False,
    ) -> None:
        self.problems: list[Problem] = []
        self._find_line = find_line
        self._has_cells = has_cells
        self._vars_reader = vars_reader or VarsReader(NOTHING_SHARED, has_cells=has_cells)
        self._unread_fields = unread_fields
        self._seen_warnings: set[str] = set()

    def read(self, row: Row, number: int) -> tuple[Document, list[int]]:
        """Return the case, and the line of each of its assertions. `number` is its default id."""
        line = row.line or 1
        unread = {
            key: value for key, value in row.fields.items() if value not in (None, "", [], {})
        }
        vars_and_turns = self._vars_reader.pop_fields(row.fields, unread)
        located = self._pop_assertions(unread, line)
        # Of two keys that normalize alike, the first counts.
        written_keys = {normalize_key(key): key for key in reversed(unread)}
        fields = self._pop_fields(unread, written_keys, line) | vars_and_turns
        if self._has_cells:
            unread = {key: cell.strip() for key, cell in unread.items()}
        case = {"id": _choose_id(unread, written_keys, number)} | fields
        for key, words in _BOOLEAN_CELLS.items():
            value = cells.pop_boolean(unread, key, words if self._has_cells else {})
            if value is not None:
                case[key] = value
        self._warn_of_text_for_critical(unread, line)

        for key in unread:
            self._unread_fields.add_case_key(key, line)
        if unread:
            metadata = case.get("metadata", {})
            if not isinstance(metadata, dict):
                metadata = {"metadata": metadata}
            case["metadata"] = unread | metadata
        if located:
            case["assertions"] = [
                mark_critical(entry.assertion) if entry.is_critical else entry.assertion
                for entry in located
            ]
        return case, [entry.line for entry in located]

    def _pop_assertions(self, unread: Document, line: int) -> list[LocatedAssertion]:
        reader = AssertionListReader(
            line, self._find_line, self._unread_fields, has_cells=self._has_cells
        )
        located = []
        for key in list(unread):
            if holds_assertions(key, unread[key]):
                located += reader.read(key, unread.pop(key))
        self.problems += reader.problems
        return located

    def _pop_fields(self, unread: Document, written_keys: dict[str, str], line: int) -> Document:
        fields = {}
        for field, names in aliases.FIELDS.items():
            key = _find_key(written_keys, names)
            if key is None or (field == "prompt" and not self._vars_reader.may_be_prompt(key)):
                continue
            try:
                fields[field] = self._read_field(field, unread.pop(key))
            except Unreadable as error:
                self.problems.append(error.problem._replace(place=Place(line)))
        return fields

    def _read_field(self, field: str, value: Any) -> Any:
        if self._has_cells and field not in _VERBATIM_FIELDS:
            value = value.strip()
        if field == "files":
            return self._read_files(value)
        if field in ("state", "reports", "approvals", "metadata"):
            is_text = field == "metadata" and not str(value).startswith("{")
            return cells.read_value(value) if self._has_cells and not is_text else value
        if field == "id" and isinstance(value, str | float):
            # A spreadsheet or a data frame may save 12 as 12.0.
            return re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())
        if field == "expected_output" and not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        if field == "prompt":
            value = _unwrap_prompt(value)
        return json.dumps(value) if isinstance(value, int | float) else value

    def _read_files(self, value: Any) -> Any:
        if isinstance(value, str):
            value = cells.read_names(value) if self._has_cells else [value]
        if isinstance(value, list):
            return [_unwrap(file, ("path",)) for file in value]
        return value

    def _warn_of_text_for_critical(self, unread: Document, line: int) -> None:
        warning = check_critical(unread)
        if warning and warning.message not in self._seen_warnings:
            self._seen_warnings.add(warning.message)
            self.problems.append(warning._replace(place=Place(line)))


def _find_key(written_keys: dict[str, str], names: tuple[str, ...]) -> str | None:
    return next((written_keys[name] for name in names if name in written_keys), None)


def _choose_id(unread: Document, written_keys: dict[str, str], number: int) -> str:
    """Choose the id of a case that has none: its name, or else its number."""
    key = _find_key(written_keys, aliases.CASE_NAMES)
    if key is None or not isinstance(unread[key], str):
        return str(number)
    return " ".join(unread[key].split())[:_MAX_ID_LENGTH]


def _unwrap_prompt(value: Any) -> Any:
    """Take the text out of a chat of one message, or out of a map with one key."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict) and value.get("role") == "user":
        return value.get("content", value)
    return _unwrap(value, aliases.PROMPTS)


def _unwrap(value: Any, keys: tuple[str, ...]) -> Any:
    """Return what a map holds if its only key is one of these, and else the value itself."""
    if isinstance(value, dict) and len(value) == 1 and value.keys() & keys:
        return next(iter(value.values()))
    return value
