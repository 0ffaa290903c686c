"""Reads trigger cases, in the shapes that skills' authors keep them in."""

from typing import Any

from syncd.base.canonical import hash_values
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.cases import aliases
from syncd.core.definitions.suites.cases.assertion_lists import FindLine
from syncd.core.definitions.suites.cases.unread import is_about_triggers
from syncd.core.formats.csv import Row, normalize_key

_KEY = "should_trigger"
_LISTS = {"should_trigger": True, "should_not_trigger": False}
_OUTCOMES = {"fire": True, "no_fire": False}


def respell_outcomes(rows: list[Row]) -> None:
    """Turn `expected: fire` into `should_trigger`, if the whole file is queries of that form.

    In any other file, `fire` may be the right answer.
    """
    outcomes = [row.fields.get("expected") for row in rows]
    if not all(isinstance(outcome, str) for outcome in outcomes):
        return
    if set(outcomes) == _OUTCOMES.keys() and all("query" in row.fields for row in rows):
        for row in rows:
            row.fields[_KEY] = _OUTCOMES[row.fields.pop("expected")]


class TriggerLists:
    """Collects the lists of trigger cases that a JSON file has, beside any other cases."""

    def __init__(self, find_line: FindLine) -> None:
        self._find_line = find_line
        self._rows: dict[str, Row] = {}  # By their content, as a repeat adds nothing.

    @property
    def rows(self) -> list[Row]:
        return list(self._rows.values())

    def take_from(self, file: Any) -> None:
        """Take the lists out of a file's value. What is left there is read as usual."""
        if not isinstance(file, dict) or _has_prompt(file):
            return
        has_main_list = any(normalize_key(key) in aliases.CASE_LISTS for key in file)
        for key, value in list(file.items()):
            name = normalize_key(key)
            line = self._find_line(value) or self._find_line(file)
            if name in _LISTS:
                rows = self._read_prompts(value, {_KEY: _LISTS[name]}, line)
            elif has_main_list and name not in aliases.CASE_LISTS and _lists_queries(value):
                rows = self._read_prompts(value, {}, line)
            elif is_about_triggers(key) and isinstance(value, dict):
                self._take_from_group(file, key)
                continue
            else:
                continue
            if rows is not None:
                del file[key]
                self._rows |= {hash_values(row.fields): row for row in rows}

    def _take_from_group(self, file: Document, key: str) -> None:
        group = file[key]
        size = len(group)
        self.take_from(group)
        has_only_labels = all(normalize_key(name) in aliases.DESCRIPTIVE_KEYS for name in group)
        if len(group) < size and has_only_labels:
            del file[key]

    def _read_prompts(self, value: Any, shared: Document, line: int | None) -> list[Row] | None:
        """Read a list of prompts, or such lists by category. None for any other shape."""
        lists = value if isinstance(value, dict) else {None: value}
        rows = []
        for category, items in lists.items():
            if not isinstance(items, list):
                return None
            for item in items:
                fields = {"prompt": item} if isinstance(item, str) else item
                if not isinstance(fields, dict) or not _has_prompt(fields):
                    return None
                fields = shared | fields
                if category:
                    fields.setdefault("category", category)
                rows.append(Row(fields | {"id": _choose_id(fields)}, self._find_line(item) or line))
        return rows


def _choose_id(fields: Document) -> str:
    """Choose an id that no other case is likely to have, and that an edit of the list keeps."""
    prefix = "trigger" if fields.get(_KEY) else "no-trigger"
    if fields.get("id") not in (None, ""):
        return f"{prefix}-{fields['id']}"
    return f"{prefix}-{hash_values(sorted(map(str, fields.items())))[:8]}"


def _has_prompt(fields: Document) -> bool:
    return any(normalize_key(key) in aliases.PROMPTS for key in fields)


def _lists_queries(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) and isinstance(item.get(_KEY), bool) for item in value)
