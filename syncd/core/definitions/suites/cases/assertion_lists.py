"""Reads the keys of a case that hold assertions, such as `expectations` or `must_not_contain`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from syncd.core.definitions.suites.cases import aliases, cells
from syncd.core.definitions.suites.cases.assertions import (
    is_native,
    negate_assertion,
    read_assertion,
    read_rubric,
)
from syncd.core.definitions.suites.cases.critical import check_critical, split_critical
from syncd.core.definitions.suites.cases.plain_tests import (
    PlainTest,
    build_assertions,
    parse_test_name,
)
from syncd.core.definitions.suites.cases.unread import UnreadFields
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import Place, Problem, Unreadable

FindLine = Callable[[object], int | None]

_TOPIC_LIST = re.compile(r"(?:must|should)_(?P<negation>not_)?(?P<verb>include|mention)")
_KEYS_OF_ONE_ASSERTION = ("type", "text", "description", "name")


class LocatedAssertion(NamedTuple):
    assertion: Any
    line: int
    is_critical: bool = False


def holds_assertions(written_key: str, value: Any) -> bool:
    key = _normalize_list_key(written_key)
    if key in aliases.ASSERTION_LISTS or key in aliases.PROHIBITION_LISTS:
        return True
    if _TOPIC_LIST.fullmatch(key):
        return True
    if key == "expected" and isinstance(value, dict):
        return _has_assertion_lists(value)
    test = parse_test_name(key)
    if test is None or key in aliases.AMBIGUOUS_TESTS:
        return False
    # Beside a prompt, a limit is a setting of the model, or a measurement.
    return not test.kind.startswith("max_")


class AssertionListReader:
    """Reads the assertions of the case on one line, and collects their problems."""

    def __init__(
        self, line: int, find_line: FindLine, unread_fields: UnreadFields, *, has_cells: bool
    ) -> None:
        self.problems: list[Problem] = []
        self._line = line
        self._find_line = find_line
        self._unread_fields = unread_fields
        self._has_cells = has_cells

    def read(self, written_key: str, value: Any) -> list[LocatedAssertion]:
        """Read the value of a key that holds assertions."""
        key = _normalize_list_key(written_key)
        topics = _TOPIC_LIST.fullmatch(key)
        test = None if topics else parse_test_name(key)
        if self._has_cells and isinstance(value, str):
            try:
                value = _read_cell(value, test)
            except Unreadable as error:
                self._report(error.problem, self._line)
                return []
        if test:
            return self._read_plain_test(test, written_key, value)
        if _is_group(value) and key not in aliases.PROHIBITION_LISTS:
            return self._read_group(value)

        located = [entry for item in _list_items(value) for entry in self._read_item(item)]
        if topics:
            return [
                entry._replace(assertion=_word_topic(entry.assertion, topics)) for entry in located
            ]
        if key in aliases.PROHIBITION_LISTS:
            return [
                entry._replace(assertion=negate_assertion(entry.assertion)) for entry in located
            ]
        return located

    def _read_plain_test(self, test: PlainTest, key: str, operand: Any) -> list[LocatedAssertion]:
        assertions = [] if operand is False else build_assertions(test, operand)
        if not assertions:
            return self._read_item({key: operand})
        return [LocatedAssertion(assertion, self._line) for assertion in assertions]

    def _read_group(self, group: dict[str, Any]) -> list[LocatedAssertion]:
        located = []
        for key, value in group.items():
            if value in (None, "", []):
                continue
            if holds_assertions(key, value):
                located += self.read(key, value)
            else:
                located += self._read_item({key: value})
        return located

    def _read_item(self, written: Any) -> list[LocatedAssertion]:
        line = self._find_line(written) or self._line
        warning = check_critical(written)
        if warning:
            self._report(warning, line)
        if isinstance(written, dict):
            self._unread_fields.add_assertion_labels(written, line)
        test, is_critical = split_critical(written)
        assertions = read_assertion(test, lambda problem: self._report(problem, line))
        return [LocatedAssertion(assertion, line, is_critical) for assertion in assertions]

    def _report(self, problem: Problem, line: int) -> None:
        self.problems.append(problem._replace(place=Place(line)))


def _normalize_list_key(key: str) -> str:
    """Normalize a key, and drop the number from one such as `Assertion 2`."""
    return re.sub(r"_?(?<!\d)\d++$", "", normalize_key(key))


def _has_assertion_lists(value: dict[str, Any]) -> bool:
    return any(holds_assertions(key, item) for key, item in value.items())


def _is_group(value: Any) -> bool:
    """Return whether a value is a map of lists, such as {"must": [...], "must_not": [...]}."""
    return (
        isinstance(value, dict)
        and not is_native(value)
        and value.keys().isdisjoint(_KEYS_OF_ONE_ASSERTION)
        and _has_assertion_lists(value)
    )


def _list_items(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and not _has_assertion_lists(value):
        return read_rubric(value) or [value]
    return [value]


def _word_topic(assertion: Any, topics: re.Match[str]) -> Any:
    """Word an item of a list such as `must_mention`.

    These hold topics as often as exact words, and a judge can decide both.
    """
    if not isinstance(assertion, str):
        return negate_assertion(assertion) if topics["negation"] else assertion
    must = "must not" if topics["negation"] else "must"
    return f"The response {must} {topics['verb']}: {assertion}"


def _read_cell(cell: str, test: PlainTest | None) -> Any:
    """Read a cell. It has spaces at its ends only if it was quoted."""
    trimmed = cell.strip()
    if test is None:
        return cells.read_assertions(trimmed)
    if test.kind == "json_schema" or (trimmed.startswith('["') and test.kind != "regex"):
        return cells.read_value(trimmed)
    if test.kind == "equals":
        return trimmed
    # Several lines need quotes anyway, so there the quotes do not show that a space is meant.
    if "\n" in cell or test.kind not in ("contains", "icontains", "regex"):
        return cells.split_lines(cell)
    return [cell]
