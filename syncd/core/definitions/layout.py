"""Which files are definitions, and of what kind."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.core.definitions.libraries.pins import exclude_libraries, find_library
from syncd.core.definitions.source import Node, Source, join_path

if TYPE_CHECKING:
    from syncd.core.definitions.instructions.inclusion import Inclusion

FOLDERS = {
    "directive": "directives",
    "helper": "directives/helpers",
    "path": "paths",
    "suite": "evals",
}
TOP_FOLDERS = ("directives", "paths", "evals")
NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
NAME_RULE = "a name is lower-case letters, digits, _ and -, and starts with a letter or digit"

_KINDS_BY_FOLDER = {folder: kind for kind, folder in FOLDERS.items()}


class Slot(NamedTuple):
    """What a file's path says about the definition in it."""

    kind: str
    name: str
    is_user: bool


class Layout:
    """Where a repository keeps its definitions, as `root`, `ignore` and `include` say.

    A library's files are not among them. Each library has a layout of its own.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        self.root: str = config.get("root", ".")
        self.ignore: list[str] = config.get("ignore", [])
        self.libraries: list[str] = list(config.get("libraries", ()))
        self.inclusion = _build_inclusion(config.get("include", []), self.libraries)
        self._prefix = "" if self.root == "." else self.root + "/"
        self._matches_ignore = compile_file_patterns(self.ignore)

    def folders(self) -> list[str]:
        """List the folders that hold definitions, from the top of the repository."""
        return [self._prefix + folder for folder in TOP_FOLDERS]

    def file_for(self, kind: str, name: str, group: str = "") -> str:
        """Return where a new definition goes. `group` is a folder inside that of its kind."""
        return join_path(self.root, FOLDERS[kind], group, f"{name}.yaml")

    def ignores(self, file: str) -> bool:
        """Return whether an `ignore` pattern matches a file, from the top or from the root."""
        if self._matches_ignore is None:
            return False
        return self._matches_ignore(file) or self._matches_ignore(file[len(self._prefix) :])

    def includes(self, file: str) -> bool:
        return self.inclusion is not None and self.inclusion.includes(file)

    def find_library(self, file: str) -> str | None:
        """Return the library whose copy holds a file."""
        return find_library(self.libraries, file)

    def slot(self, file: str) -> Slot | None:
        """Return what a file defines, or None if it is no definition."""
        if not file.startswith(self._prefix):
            return None
        from_root = file[len(self._prefix) :]
        name, _, suffix = from_root.rpartition("/")[2].rpartition(".")
        # Editors and archivers leave hidden files such as .#a.yaml beside the real ones.
        if suffix.lower() not in ("yaml", "yml") or not name or name.startswith("."):
            return None
        folder, _, rest = from_root.partition("/")
        if folder not in TOP_FOLDERS or self.ignores(file):
            return None
        if self.libraries and self.find_library(file):
            return None
        kind = "helper" if from_root.startswith("directives/helpers/") else _KINDS_BY_FOLDER[folder]
        return Slot(kind, name, is_user=rest.startswith("user/"))

    def files(self, source: Source) -> Iterator[tuple[str, Node]]:
        """Yield everything in the folders, and each folder that is itself a link."""
        for folder in self.folders():
            node = source.node(folder)
            if node and node.kind == "link":
                yield folder, node
            yield from sorted(source.files(folder).items())


def _build_inclusion(patterns: list[str], libraries: list[str]) -> "Inclusion | None":
    if not patterns:
        return None
    from syncd.core.definitions.instructions.inclusion import Inclusion  # Most commands need none.

    return Inclusion([*patterns, *exclude_libraries(libraries)])


def compile_file_patterns(patterns: list[str]) -> Callable[[str], bool] | None:
    """Return a test of whether any .gitignore pattern matches a file. None if there are none."""
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns).match_file
