"""A source as a client sees it: links are followed, and what cannot be read is empty."""

import re
from collections.abc import Iterator
from typing import Any

from syncd.core.definitions.source import Node, OutsideRepository, Source, Unavailable, resolve
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_loosely
from syncd.core.formats.toml import read_toml

CLAUDE_MAX_BYTES = 4 * 2**20  # Claude Code skips a larger file.
CODEX_MAX_BYTES = 32 * 2**10  # For all the AGENTS.md files from the top to the working folder.

# For each file of a client's settings, the keys that lead to its list of more instruction files.
_Lists = dict[str, tuple[str, ...]]
OPENCODE_LISTS: _Lists = {"opencode.json": ("instructions",), "opencode.jsonc": ("instructions",)}
GEMINI_LISTS: _Lists = {".gemini/settings.json": ("context", "fileName")}

_SUBMODULE_PATH = re.compile(r"^[ \t]*+path[ \t]*+=[ \t]*+(.*\S)", re.MULTILINE)


class Files:
    def __init__(self, source: Source) -> None:
        self.source = source

    def resolve(self, path: str) -> tuple[str, Node | None]:
        try:
            return resolve(self.source, path)
        except (OutsideRepository, Unavailable):
            return path, None

    def find(self, path: str) -> str | None:
        """Return the real path of a file, or None if there is no file."""
        real_path, node = self.resolve(path)
        return real_path if node and node.kind == "file" else None

    def read(self, path: str) -> bytes:
        file = self.find(path)
        try:
            return self.source.read(file) if file else b""
        except Unavailable:
            return b""

    def read_text(self, path: str) -> str:
        content = self.read(path)
        return decode_loosely(content, len(content))

    def walk(self, folder: str) -> Iterator[str]:
        """Yield the files under a folder, by the paths that lead to them through links."""
        entered = set()
        waiting = [folder]
        while waiting:
            path = waiting.pop()
            real_path, node = self.resolve(path)
            if node and node.kind == "file":
                yield path
            elif node and real_path and real_path not in entered:
                entered.add(real_path)
                for file, listed in sorted(self.source.files(real_path).items()):
                    reached = path + file[len(real_path) :]
                    if listed.kind == "link":
                        waiting.append(reached)
                    else:
                        yield reached

    def list_submodules(self) -> list[str]:
        return [path.strip('"') for path in _SUBMODULE_PATH.findall(self.read_text(".gitmodules"))]

    def read_lists(self, lists: _Lists) -> list[str]:
        """Return the texts under some settings, each of which is a list or a single text."""
        items = []
        for file, keys in lists.items():
            setting = self.read_setting(file, *keys)
            items += setting if isinstance(setting, list) else [setting]
        return [item for item in items if isinstance(item, str)]

    def read_setting(self, file: str, *keys: str) -> Any:
        """Return a value from a client's JSON or TOML settings, or None."""
        text = self.read_text(file)
        value: Any
        try:
            value = read_toml(text) if file.endswith(".toml") else Jsonc(text).get()
        except ValueError:
            return None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value
