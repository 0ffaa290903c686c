"""Answers the questions that depend on the names of all the files in a repository."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property

from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.globs import convert_glob
from syncd.core.definitions.instructions.reach import build_file_scope
from syncd.core.definitions.source import Source, list_parents


class Tree:
    """Lists the files only when it must, and once."""

    def __init__(self, source: Source, names: list[str] | None = None) -> None:
        self._given_names = names
        self._files = Files(source)
        self._has_match: dict[str, bool] = {}
        self._ignores: dict[str, Callable[[str], bool]] = {}

    def has_match(self, glob: str, folder: str) -> bool:
        """Return whether a glob may match a file. One that only excludes needs none."""
        if glob.startswith("!"):
            return True
        patterns = convert_glob(glob, folder)
        for pattern in patterns:
            if pattern not in self._has_match:
                self._has_match[pattern] = self._search(pattern)
        return any(self._has_match[pattern] for pattern in patterns)

    def is_out_of_sight(self, path: str) -> bool:
        """Return whether git would not know of a file: outside, ignored or in a submodule."""
        if path.partition("/")[0] in ("..", ".git", "~"):
            return True
        if f"{path}/".startswith(self._submodules):
            return True
        for folder in ("", *list_parents(path)):
            inside = path[len(folder) :].lstrip("/")
            is_ignored = self._read_ignores(folder)
            if is_ignored(inside) or is_ignored(f"{inside}/"):
                return True
        return False

    def find_namesake(self, path: str) -> str | None:
        """Return the only file with the same name, in any folder and any case."""
        namesakes = self._by_name.get(posixpath.basename(path).lower(), [])
        return namesakes[0] if len(namesakes) == 1 else None

    def _search(self, pattern: str) -> bool:
        # Looking for plain text is a hundred times as fast as matching.
        plain = max(re.split(r"\[.*\]|[*?\\/ ]", pattern), key=len)
        candidates = (file for file in self._names if plain in file)
        if any(map(build_file_scope((pattern,)).allows, candidates)):
            return True
        fixed_folder = posixpath.dirname(re.split(r"[*?\[]", pattern)[0].lstrip("/"))
        return bool(fixed_folder) and self.is_out_of_sight(fixed_folder)

    @cached_property
    def _names(self) -> list[str]:
        if self._given_names is not None:
            return self._given_names
        return list(self._files.source.files(""))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for file in self._names:
            by_name.setdefault(posixpath.basename(file).lower(), []).append(file)
        return by_name

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        return tuple(f"{path}/" for path in self._files.list_submodules())

    def _read_ignores(self, folder: str) -> Callable[[str], bool]:
        if folder not in self._ignores:
            lines = self._files.read_text(posixpath.join(folder, ".gitignore")).splitlines()
            self._ignores[folder] = build_file_scope(tuple(filter(None, lines))).allows
        return self._ignores[folder]
