"""Reads the files that clients read. One that is missing or broken counts as empty."""

import os
from functools import cached_property
from typing import Any

from syncd.base import files
from syncd.base.errors import Refusal
from syncd.base.location import Location
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_verbatim
from syncd.core.formats.toml import read_toml
from syncd.storage.git import program
from syncd.storage.git.worktrees import list_worktrees


class Workspace:
    """The work tree that clients are set up in. Paths are from its top."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.top = location.top
        self._nested: dict[str, list[str]] = {}

    @cached_property
    def config(self) -> Document:
        config, _ = read_config(self.read_text(CONFIG_FILE).encode())
        return config

    @cached_property
    def trust_folders(self) -> list[str]:
        """This worktree's top, and the main one's, where clients keep what a user approved."""
        main = [
            worktree.top
            for worktree in list_worktrees(self.location)
            if worktree.git_dir == worktree.common_dir
        ]
        return list(dict.fromkeys([self.top, *main]))

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.top, path))

    def is_link(self, path: str) -> bool:
        return os.path.islink(os.path.join(self.top, path))

    def read_text(self, path: str) -> str:
        try:
            return _read_text(files.resolve_inside(self.top, path))
        except Refusal:
            return ""

    def read_setting(self, path: str, *keys: str) -> Any:
        """Return the value under some keys of a JSON or TOML file, or None."""
        return dig(_parse_settings(path, self.read_text(path)), *keys)

    def find_nested(self, name: str) -> list[str]:
        """List the files of a name that lie below the top, less those that git ignores."""
        if name not in self._nested:
            listed = list_matching_files(self.location, f"*/{name}")
            self._nested[name] = list(filter(self.exists, listed))
        return self._nested[name]


def list_matching_files(location: Location, pathspec: str) -> list[str]:
    """List the files that match, tracked or not, less those that git ignores."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    return program.split_fields(program.output(location, "ls-files", *options, "--", pathspec))


def read_user_settings(file: str) -> dict[str, Any] | None:
    """Return a user's own settings for a client, or None if there are none to read."""
    settings = _parse_settings(file, _read_text(os.path.expanduser(file)))
    return settings if settings and isinstance(settings, dict) else None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_list(value: Any) -> list[Any]:
    """Return a setting that should be a list. Text counts as a list of one."""
    if isinstance(value, str):
        return [value]
    return value if isinstance(value, list) else []


def _read_text(file: str) -> str:
    try:
        return decode_verbatim(files.read(file) or b"", errors="replace")
    except OSError:
        return ""


def _parse_settings(file: str, text: str) -> Any:
    try:
        return read_toml(text) if file.endswith(".toml") else Jsonc(text).get()
    except ValueError:
        return None
