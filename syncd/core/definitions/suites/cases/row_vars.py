"""Reads the `vars` and the `turns` of a row. A field of another shape is left for `metadata`."""

from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.cases import aliases, cells
from syncd.core.definitions.suites.finish import Shared
from syncd.core.definitions.suites.variables import find_variables
from syncd.core.definitions.templates import format_as_text
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import Unreadable

# A column of one of these names is still read as that field when it is a var too.
_LABELS = frozenset(
    (
        *aliases.FIELDS["id"],
        *aliases.FIELDS["category"],
        *aliases.FIELDS["expected_output"],
        "critical",
    )
)


class VarsReader:
    """Takes vars and turns out of the rows of one file. `has_cells` is for a table."""

    def __init__(self, shared: Shared, *, has_cells: bool) -> None:
        self._shared = shared
        self._has_cells = has_cells
        self._shared_names = list(
            dict.fromkeys(find_variables([shared.prompt, *shared.assertions]))
        )

    @property
    def headings(self) -> set[str]:
        """The keys that a row is likely to have, as the suite asks for them."""
        if self._shared.is_empty:
            return set()
        return {"vars", *map(normalize_key, self._shared_names)}

    def pop_fields(self, row: Document, unread: Document) -> Document:
        """Return a row's `vars` and `turns`, and take what they came from out of `unread`."""
        fields: Document = {}
        values = self._pop_columns(row, unread)
        for key in list(unread):
            name = normalize_key(key)
            if name == "vars":
                declared = self._read_structure(unread[key])
                if isinstance(declared, dict) and all(map(_is_scalar, declared.values())):
                    values |= declared
                    del unread[key]
            elif name == "turns":
                turns = self._read_structure(unread[key])
                if isinstance(turns, list) and all(map(_is_message, turns)):
                    fields["turns"] = turns
                    del unread[key]
        if values:
            fields["vars"] = {name: format_as_text(value) for name, value in values.items()}
        return fields

    def may_be_prompt(self, key: str) -> bool:
        """Only `prompt` itself overrides a suite's. A `question` is more likely meant as a var."""
        return normalize_key(key) == "prompt" or not self._shared.prompt

    def _pop_columns(self, row: Document, unread: Document) -> Document:
        if self._shared.is_empty:
            return {}
        written_keys = {normalize_key(key): key for key in reversed(row)}
        values = {}
        for name in dict.fromkeys([*self._shared_names, *find_variables(row)]):
            key = name if name in row else written_keys.get(normalize_key(name))
            if key is None or not _is_scalar(row[key]):
                continue
            values[name] = row[key]
            if not self._is_field_too(normalize_key(key)):
                unread.pop(key, None)
        return values

    def _is_field_too(self, key: str) -> bool:
        return key in _LABELS or (key in aliases.PROMPTS and not self._shared.prompt)

    def _read_structure(self, value: Any) -> Any:
        if not self._has_cells:
            return value
        if not value.lstrip().startswith(("[", "{")):
            return None
        try:
            return cells.read_value(value.strip())
        except Unreadable:
            return None


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def _is_message(value: object) -> bool:
    return isinstance(value, str) and bool(value)
