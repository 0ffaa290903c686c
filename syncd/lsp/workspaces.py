"""Finds the worktree that each of the editor's files is in."""

import os
from urllib.parse import unquote_to_bytes, urlsplit

from syncd.base.errors import SyncdError
from syncd.base.location import locate
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.lsp.workspace import Workspace


class Workspaces:
    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.by_top: dict[str, Workspace] = {}

    def find_file(self, uri: str) -> tuple[Workspace, str] | None:
        """Return a file's workspace and its name there, if it is in one that uses syncd."""
        path = parse_uri(uri)
        if path is None:
            return None
        folder, name = os.path.split(path)
        workspace = self.find_folder(folder)
        if workspace is None:
            return None
        real_path = os.path.join(os.path.realpath(folder), name)
        return workspace, os.path.relpath(real_path, workspace.checkout.location.top)

    def find_folder(self, folder: str) -> Workspace | None:
        # A new file's folder may not be there until the file is saved.
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        try:
            location = locate(folder, {})
        except SyncdError:
            return None
        if location.top not in self.by_top:
            if not os.path.lexists(os.path.join(location.top, CONFIG_FILE)):
                return None
            top = _find_spelling(folder, location.top)
            self.by_top[location.top] = Workspace(location, self.encoding, top)
        return self.by_top[location.top]


def parse_uri(uri: str) -> str | None:
    """Return the path of a file on this machine. An editor also has other kinds of buffer."""
    parts = urlsplit(uri)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    return os.path.normpath(path) if is_local and path.startswith("/") else None


def _find_spelling(folder: str, top: str) -> str:
    """Return the editor's name for the top. Under another, it would open a file twice."""
    while folder != os.path.dirname(folder):
        if os.path.realpath(folder) == top:
            return folder
        folder = os.path.dirname(folder)
    return top
