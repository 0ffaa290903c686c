"""The worktrees that the editor has a file or a folder of, and the checks that they wait for."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from syncd.base.errors import SyncdError
from syncd.base.location import Location, locate
from syncd.lsp.checker import Checker
from syncd.lsp.diagnostics import Publisher, Send
from syncd.lsp.disk import DiskState, read_disk_state
from syncd.lsp.memo import Interrupted
from syncd.lsp.workspace import Workspace

_log = logging.getLogger(__name__)


class _Served(NamedTuple):
    workspace: Workspace
    checker: Checker
    publisher: Publisher


class Workspaces:
    """All the open worktrees. One that does not use syncd is held as empty, as it may begin to."""

    def __init__(self, send: Send, warn: Callable[[str], None]) -> None:
        self.encoding = "utf-16"
        self._send = send
        self._warn = warn
        self._last_warning = ""
        self._served: dict[Location, _Served] = {}
        self._open_files: dict[str, tuple[_Served, str]] = {}  # By URI.
        self._folders: dict[str, _Served] = {}  # By URI.

    def find_file(self, uri: str) -> tuple[Workspace, str] | None:
        """Return a file's workspace and its name there, if it is in one that uses syncd."""
        found = self._locate_file(uri)
        if found is None or not found[0].workspace.is_configured:
            return None
        return found[0].workspace, found[1]

    def set_text(self, uri: str, text: str, version: int) -> None:
        with self._reporting_faults():
            found = self._locate_file(uri)
            if found:
                self._open_files[uri] = found
                served, file = found
                served.checker.note_edit(file)
                served.workspace.set_text(file, uri, text, version)

    def close_file(self, uri: str) -> None:
        if uri in self._open_files:
            served, file = self._open_files.pop(uri)
            with self._reporting_faults():
                served.checker.note_edit(file)
                served.workspace.close_file(file)
            self._drop_unused()

    def add_folder(self, uri: str) -> None:
        with self._reporting_faults():
            path = _parse_uri(uri)
            served = self._locate_folder(path) if path else None
            if served:
                self._folders[uri] = served

    def remove_folder(self, uri: str) -> None:
        self._folders.pop(uri, None)
        self._drop_unused()

    def list_disk_states(self) -> dict[Location, DiskState]:
        """Return each worktree as it was last seen on disk. Any thread may call this."""
        served = self._served.copy()
        return {location: served[location].workspace.disk_state for location in served}

    def reload(self, location: Location, state: DiskState) -> None:
        if location not in self._served:
            return
        workspace, checker, _ = self._served[location]
        if state != workspace.disk_state and state.time > workspace.disk_state.time:
            checker.note_reload()
            with self._reporting_faults():
                workspace.reload(state)

    def catch_up(self, must_stop: Callable[[], bool]) -> float | None:
        """Run the checks that are due. Return the seconds until the next one is."""
        for served in self._served.values():
            with self._checking(served, must_stop):
                served.checker.check_edited()
        waits = []
        for served in self._served.values():
            due = served.checker.whole_due
            if due is not None and due <= time.monotonic():
                with self._checking(served, must_stop):
                    served.checker.check_whole()
            elif due is not None:
                waits.append(max(due - time.monotonic(), 0))
        return min(waits, default=None)

    def settle(self) -> None:
        """Look at the disk, and run every check now."""
        for location, served in self._served.items():
            with self._checking(served, must_stop=lambda: False):
                self.reload(location, read_disk_state(location))
                if served.checker.whole_due is not None:
                    served.checker.check_whole()

    @contextmanager
    def _checking(self, served: _Served, must_stop: Callable[[], bool]) -> Iterator[None]:
        """Guard a check. One that fails is reported, and tried again after the next change."""
        memo = served.workspace.memo
        with self._reporting_faults(served.checker.drop_work), memo.stopping_when(must_stop):
            yield

    @contextmanager
    def _reporting_faults(self, give_up: Callable[[], object] = lambda: None) -> Iterator[None]:
        try:
            yield
        except Interrupted:
            raise
        except Exception as error:
            give_up()
            warning = f"syncd cannot check: {error}"
            if not isinstance(error, SyncdError):
                _log.exception("the check failed")
                warning = f"syncd cannot check, by a fault of its own; please report: {error!r}"
            if warning != self._last_warning:
                self._last_warning = warning
                self._warn(warning)

    def _drop_unused(self) -> None:
        used = [*self._folders.values(), *(served for served, _ in self._open_files.values())]
        for location, served in self._served.copy().items():
            if served not in used:
                del self._served[location]
                served.publisher.publish({}, is_whole=True)
                served.workspace.checkout.close()

    def _locate_file(self, uri: str) -> tuple[_Served, str] | None:
        if uri in self._open_files:
            return self._open_files[uri]
        path = _parse_uri(uri)
        if path is None:
            return None
        folder, name = os.path.split(path)
        served = self._locate_folder(folder)
        if served is None:
            return None
        real_path = os.path.join(os.path.realpath(folder), name)
        return served, os.path.relpath(real_path, served.workspace.checkout.location.top)

    def _locate_folder(self, folder: str) -> _Served | None:
        # A new file's folder may not be there until the file is saved.
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        try:
            location = locate(folder, {})
        except SyncdError:
            return None
        if location not in self._served:
            workspace = Workspace(location, self.encoding, _find_spelling(folder, location.top))
            publisher = Publisher(workspace, self._send)
            self._served[location] = _Served(
                workspace, Checker(workspace, publisher.publish), publisher
            )
        return self._served[location]


def _parse_uri(uri: str) -> str | None:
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
