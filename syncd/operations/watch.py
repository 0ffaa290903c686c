"""Checks the work tree again whenever a file that matters is saved."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator

from watchdog import events
from watchdog.observers import Observer

from syncd.base.errors import SyncdError
from syncd.base.location import Location
from syncd.base.replies.core import Findings
from syncd.core.check.read_set import Inputs
from syncd.core.definitions.layout import Layout
from syncd.operations import registry
from syncd.operations.retry import perform
from syncd.repo.checkout import Checkout
from syncd.storage.git import program
from syncd.storage.git.status import is_ignored

# An editor saves in several steps, such as write, rename and chmod.
_QUIET_SECONDS = 0.05
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


def watch(checkout: Checkout, on_start: Callable[[], None]) -> Iterator[Findings | SyncdError]:
    """Yield the findings after each save, for ever. An error is yielded too, not raised."""
    watcher = _SaveWatcher(checkout.location)
    try:
        while True:
            on_start()
            try:
                # Watching starts before the check, so that a save during it is not missed.
                watcher.follow(*perform(checkout, registry.check_inputs, {}))
                yield perform(checkout, registry.check, {})
            except SyncdError as error:
                yield error
            watcher.wait()
    finally:
        watcher.close()


def _find_exclude_files(location: Location) -> set[str]:
    """Find the files, besides each .gitignore, in which git looks for patterns to ignore."""
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    usual = os.path.join(config_home, "git", "ignore")
    personal = program.answer(location, "config", "--path", "core.excludesFile") or usual
    files = (
        os.path.join(location.common_dir, "info", "exclude"),
        os.path.join(location.top, personal),
    )
    return set(map(os.path.realpath, files))


class _SaveWatcher(events.FileSystemEventHandler):
    def __init__(self, location: Location) -> None:
        self._location = location
        self._top = location.top
        self._layout = Layout({})
        self._excludes = _find_exclude_files(location)
        self._inputs: Inputs = {}
        self._folders: tuple[str, ...] = ()
        self._changed = threading.Event()
        self._observer = Observer()
        self._observer.start()

    def follow(self, inputs: Inputs, layout: Layout) -> None:
        """Watch only the top-level folders that hold inputs, as the rest can be huge."""
        self._inputs = inputs
        self._layout = layout
        self._folders = tuple(path.lstrip("/") for path in inputs if path.endswith("/"))
        self._observer.unschedule_all()
        self._observer.schedule(self, self._top, event_filter=_CHANGES)
        names = {path.partition("/")[0] for path in inputs if "/" in path} - {""}
        for name in names.union(self._list_included_folders()):
            folder = os.path.join(self._top, name)
            if os.path.isdir(folder) and not os.path.islink(folder):
                self._observer.schedule(self, folder, recursive=True, event_filter=_CHANGES)
        for folder in self._excludes:
            # The folder may not be there yet, and then its making is what to wait for.
            while not os.path.isdir(folder):
                folder = os.path.dirname(folder)
            with contextlib.suppress(PermissionError):
                self._observer.schedule(self, folder, event_filter=_CHANGES)

    def _list_included_folders(self) -> list[str]:
        """List the top-level folders where a new file could be included."""
        return [
            entry.name
            for entry in os.scandir(self._top)
            if entry.is_dir()
            and self._may_hold_included(entry.name)
            and not is_ignored(self._location, entry.name)
        ]

    def _may_hold_included(self, folder: str) -> bool:
        inclusion = self._layout.inclusion
        is_gits = folder.partition("/")[0] in (".git", "..")
        return inclusion is not None and not is_gits and inclusion.may_include_under(folder)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            name = os.path.relpath(os.fsdecode(path), self._top).replace(os.sep, "/")
            if (
                self._is_input(name)
                or (event.is_directory and self._holds_input(name + "/"))
                or (event.is_directory and self._may_hold_included(name))
                or self._layout.includes(name)
                or self._is_ignore_file(name)
                or self._leads_to_excludes(os.fsdecode(path))
            ):
                self._changed.set()

    def _is_input(self, name: str) -> bool:
        is_editors_scratch = os.path.basename(name).startswith(".") or name.endswith("~")
        return name in self._inputs or (name.startswith(self._folders) and not is_editors_scratch)

    def _holds_input(self, folder: str) -> bool:
        return any(name.startswith(folder) for name in self._inputs)

    def _is_ignore_file(self, name: str) -> bool:
        """Tell whether this is a .gitignore that can hide or reveal an input."""
        if os.path.basename(name) != ".gitignore":
            return False
        folder = name.removesuffix(".gitignore")
        return folder.startswith(self._folders) or self._holds_input(folder)

    def _leads_to_excludes(self, path: str) -> bool:
        return any(file == path or file.startswith(path + os.sep) for file in self._excludes)

    def wait(self) -> None:
        self._changed.wait()
        while self._changed.wait(_QUIET_SECONDS):
            self._changed.clear()

    def close(self) -> None:
        self._observer.stop()
