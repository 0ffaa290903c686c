"""What completion and hover need to know of the rest of the repository."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from syncd.base.replies.value import Value
from syncd.core.definitions.conditions.model import iter_comparisons
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE, KINDS
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.parse import CONDITION_ROUTES
from syncd.core.definitions.state import format_literal, is_value
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.schema import load_shape
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.symbols.model import Occurrence, Symbol, SymbolFile
from syncd.core.symbols.table import SymbolTable
from syncd.lsp.assist.table import load_typed_table
from syncd.lsp.workspace import Workspace

# One request parses no more than this, however large the repository is.
MAX_FILES = 100

_MAY_HAVE_KEYS = re.compile(r"_state|when|waits_for|invariant")


class Facts:
    """The workspace's definitions, for one request. It reads no more than that asks for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.list_names = cache(workspace.list_names)

    @cached_property
    def table(self) -> SymbolTable:
        return load_typed_table(self._workspace)

    @property
    def config(self) -> Document:
        text = self._workspace.read_text(CONFIG_FILE).text
        config, _ = read_config(text.encode(errors="replace"))
        return config

    def find_file(self, kind: str, name: str) -> str | None:
        return self.list_names(kind).get(name)

    def read(self, kind: str, name: str) -> Document:
        """Return a definition as it is written. It may break its schema, and may be empty."""
        file = self.find_file(kind, name)
        if file is None:
            return {}
        text = self._workspace.read_text(file).text
        if file.lower().endswith((".yaml", ".yml")):
            return _parse(SymbolFile(file, kind, name, text))
        return read_front_matter(text).fields

    def describe(self, kind: str, name: str) -> str:
        written = self.read(kind, name)
        if "description" not in written and written.keys() & {"skill", "instructions_file"}:
            written = self._read_with_attachment(kind, name)
        return "".join(text for _, text in select_text(written, "description"))

    def describe_key(self, kind: str, name: str, key: str) -> str:
        """Return what a definition says of a state key that it reports."""
        report = _get_entry(self.read(kind, name), "reports_state", key)
        return "".join(text for _, text in select_text(report, "description"))

    def iter_keys(self, typed: str, near: list[str]) -> Iterator[Occurrence]:
        """Yield the state keys in the files `near`, and then in some others that have `typed`."""
        parsed = 0
        for path in near:
            yield from self._list_keys_in(path)
        for file in self.table.files.values():
            if typed in file.text and _MAY_HAVE_KEYS.search(file.text):
                yield from self._list_keys_in(file.path)
                parsed += 1
                if parsed == MAX_FILES:
                    return

    def list_files_with(self, key: Symbol, near: list[str]) -> list[SymbolFile]:
        """List the files that may have a key, with those in `near` first."""
        return sorted(self.table.list_candidates(key), key=lambda file: file.path not in near)

    def list_values(self, key: str, near: list[str]) -> list[Value]:
        """List the values that a key is set to or may be reported as.

        For a key that only a person sets, they are those that it is compared with.
        """
        files = self.list_files_with(Symbol("key", key), near)[:MAX_FILES]
        values = [value for file in files for value in _list_set_values(_parse(file), key)]
        if not values:
            values = [value for file in files for value in _list_compared_values(file, key)]
        return list({format_literal(value): value for value in values}.values())

    def _read_with_attachment(self, kind: str, name: str) -> Document:
        catalog = self._workspace.load_part([self.list_names(kind)[name]])
        entry = catalog.names[kind].get(name)
        return catalog.document(entry) if entry and not entry.left_out else {}

    def _list_keys_in(self, path: str) -> list[Occurrence]:
        occurrences = self.table.list_in_file(path)
        return [each for each in occurrences if each.symbol == Symbol("key", each.symbol.name)]


def _get_entry(document: Document, section: str, key: str) -> Any:
    """Return one entry of a map whose keys have dots, which `select` would take for a route."""
    entries = document.get(section)
    return entries.get(key) if isinstance(entries, dict) else None


@lru_cache(maxsize=1024)
def _parse(file: SymbolFile) -> Document:
    if file.kind not in KINDS:
        return {}
    try:
        document, _ = read_yaml(file.text.lstrip("\ufeff"), load_shape(file.kind))
    except Unreadable:
        return {}
    return document if isinstance(document, dict) else {}


def _list_set_values(document: Document, key: str) -> list[Value]:
    values = [_get_entry(document, "produces_state", key)]
    report = _get_entry(document, "reports_state", key)
    if isinstance(report, dict):
        values.append(report.get("default"))
        report = report.get("type")
    if isinstance(report, list):
        values += report
    elif report == "boolean":
        values += [True, False]
    for _, contract in select(document, "contracts.*"):
        if isinstance(contract, dict):
            values.append(_get_entry(contract, "set", key))
    return [value for value in values if is_value(value)]


def _list_compared_values(file: SymbolFile, key: str) -> Iterator[Value]:
    for route in CONDITION_ROUTES.get(file.kind, ()):
        for _, written in select(_parse(file), route):
            try:
                condition = parse_condition(written)
            except ConditionError:
                continue
            for comparison in iter_comparisons(condition):
                if comparison.key == key:
                    yield from comparison.literals
