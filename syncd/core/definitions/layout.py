"""Which files are definitions, and of what kind."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from syncd.core.definitions.source import Node, Source, under

CONFIG_FILE = ".syncd.yaml"
FOLDERS = {
    "directive": "directives",
    "helper": "directives/helpers",
    "path": "paths",
    "suite": "evals",
}
TOP_FOLDERS = ("directives", "paths", "evals")
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}
NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
NAME_RULE = "a name is lower-case letters, digits, _ and -, and starts with a letter or digit"


class Slot(NamedTuple):
    """What a file's path says about it."""

    kind: str
    name: str
    is_user: bool


class Layout:
    def __init__(self, config: dict[str, Any]) -> None:
        self.root: str = config.get("root", ".")
        self._prefix = "" if self.root == "." else self.root + "/"
        self.ignore: list[str] = config.get("ignore", [])
        self._ignores = matcher(self.ignore)

    def folders(self) -> list[str]:
        return [self._prefix + folder for folder in TOP_FOLDERS]

    def file_for(self, kind: str, name: str, group: str = "") -> str:
        return under(self.root, FOLDERS[kind], group, f"{name}.yaml")

    def ignores(self, file: str) -> bool:
        return self._ignores is not None and (
            self._ignores(file) or self._ignores(file[len(self._prefix) :])
        )

    def slot(self, file: str) -> Slot | None:
        inside = file[len(self._prefix) :]
        name, _, suffix = inside.rpartition("/")[2].rpartition(".")
        # Editors and archivers leave hidden files such as .#a.yaml beside the real ones.
        if (
            suffix.lower() not in ("yaml", "yml")
            or name[:1] in ("", ".")
            or not file.startswith(self._prefix)
        ):
            return None
        top, _, rest = inside.partition("/")
        if top not in TOP_FOLDERS or self.ignores(file):
            return None
        kind = "helper" if inside.startswith("directives/helpers/") else _KINDS[top]
        return Slot(kind, name, rest.startswith("user/"))

    def files(self, source: Source) -> Iterator[tuple[str, Node]]:
        for folder in self.folders():
            node = source.node(folder)
            if node and node.kind == "link":
                yield folder, node
            yield from sorted(source.files(folder).items())


def matcher(patterns: list[str]) -> Callable[[str], bool] | None:
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns).match_file
