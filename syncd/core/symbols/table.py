"""Finds a symbol in all of a repository's files."""

from collections.abc import Iterable

from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.libraries.pins import drop_library
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.symbols.files import find_at, find_occurrences
from syncd.core.symbols.model import Occurrence, Symbol, SymbolFile, Use
from syncd.core.symbols.uses import resolve_use


class SymbolTable:
    """The names in some files. A file is parsed only when its text may have a wanted name.

    `included` has the file of each directive that has no YAML, by its name.
    """

    def __init__(self, files: Iterable[SymbolFile], included: dict[str, str] | None = None) -> None:
        self.files = {file.path: file for file in files}
        self.unreadable: dict[str, Problem] = {}  # Of the files that were parsed so far.
        self._included = included or {}
        self._parsed: dict[str, list[Occurrence]] = {}
        self._homes = {
            Symbol(file.kind, file.name): file.path
            for file in self.files.values()
            if file.kind in KINDS
        }
        self._homes |= {Symbol("directive", name): file for name, file in self._included.items()}

    def reuse(self, earlier: "SymbolTable") -> None:
        """Take over what an earlier table parsed, of the files that have not changed."""
        for path, occurrences in earlier._parsed.items():
            if self.files.get(path) == earlier.files[path] and path not in earlier.unreadable:
                self._parsed[path] = occurrences

    def replace_texts(self, texts: dict[str, str]) -> "SymbolTable":
        """Return a table in which some of these files have another text."""
        changed = {path: self.files[path]._replace(text=text) for path, text in texts.items()}
        table = SymbolTable([])
        table.files = self.files | changed
        table._included = self._included
        table._homes = self._homes
        table.reuse(self)
        return table

    def find_home(self, symbol: Symbol) -> str | None:
        """Return the file of a directive, a helper, a path or a suite."""
        return self._homes.get(symbol)

    def list_in_file(self, path: str) -> list[Occurrence]:
        """List the names in one file. Each step is given with the path that has it."""
        return [each._replace(use=self.resolve(each.use)) for each in self._parse(path)]

    def resolve(self, use: Use) -> Use:
        return resolve_use(use, self.find_callee, self._homes.__contains__)

    def find_at(self, path: str, offset: int) -> list[Occurrence]:
        return find_at(self.list_in_file(path), offset)

    def find(self, symbol: Symbol) -> list[Occurrence]:
        """List every occurrence of a symbol, its definitions too."""
        found = self.find_definitions(symbol) if symbol.kind in KINDS else []
        for file in self.list_candidates(symbol):
            for occurrence in self.list_in_file(file.path):
                if occurrence.symbol == symbol and occurrence.use.pointer:
                    found.append(occurrence)
        return found

    def find_definitions(self, symbol: Symbol) -> list[Occurrence]:
        """List where a symbol is defined. For a key, that is where it is set."""
        if symbol.kind in KINDS:
            home = self.find_home(symbol)
            return [Occurrence(home, 0, 0, Use(symbol, "defines", ()))] if home else []
        if symbol.kind == "key":
            return [each for each in self.find(symbol) if each.role == "sets"]
        return [
            each
            for each in self.list_in_path(symbol.owner)
            if each.symbol == symbol and each.role == "defines"
        ]

    def list_in_path(self, name: str) -> list[Occurrence]:
        """List the names in the file of a path, as they are written."""
        return self._parse(self.find_home(Symbol("path", name)) or "")

    def find_callee(self, path: str, step_id: str) -> str | None:
        """Return the path that a step calls."""
        step = Symbol("step", step_id, path)
        rows = [each.use.pointer[:2] for each in self.find_definitions(step)]
        for occurrence in self.list_in_path(path):
            if occurrence.symbol.kind == "path" and occurrence.use.pointer[:2] in rows:
                return occurrence.symbol.name
        return None

    def list_candidates(self, symbol: Symbol) -> list[SymbolFile]:
        """List the files whose text may have a symbol's name, which is quick to tell."""
        word = drop_library(symbol.name) if symbol.kind in KINDS else symbol.name
        return [file for file in self.files.values() if word in file.text]

    def _parse(self, path: str) -> list[Occurrence]:
        if path not in self.files:
            return []
        if path not in self._parsed:
            try:
                self._parsed[path] = find_occurrences(self.files[path])
            except Unreadable as error:
                self._parsed[path] = []
                self.unreadable[path] = error.problem
        return self._parsed[path]
