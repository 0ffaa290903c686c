"""Compiles each worktree as soon as its HEAD moves.

A lost event costs time only, since every query checks too.
"""

import logging
import os
import threading
from collections.abc import Callable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from syncd.base.location import Location
from syncd.daemon.checkouts import Checkouts
from syncd.operations import registry
from syncd.operations.retry import perform
from syncd.storage.git.worktrees import list_worktrees

_log = logging.getLogger(__name__)

# Reading a ref fires events too, so only changes are asked for.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
]
_WATCHED_NAMES = (
    "HEAD",
    "packed-refs",
    "gitdir",
    "commondir",
    "locked",
    "worktrees",
    "tables.list",
)


class Watcher(events.FileSystemEventHandler):
    def __init__(
        self, location: Location, checkouts: Checkouts, on_change: Callable[[], None]
    ) -> None:
        self.compiled: dict[str, str | None] = {}
        self._location = location
        self._checkouts = checkouts
        self._on_change = on_change
        self._refs = os.path.join(location.common_dir, "refs")
        self._worktrees = os.path.join(location.common_dir, "worktrees")
        self._changed = threading.Event()
        self._observer = Observer()
        self._watches: dict[str, ObservedWatch] = {}

    def start(self) -> None:
        self._observer.start()
        self._changed.set()
        threading.Thread(target=self._work, daemon=True).start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # git writes a lock file and renames it over the real one, so the destination counts.
        folder, name = os.path.split(os.fsdecode(event.dest_path or event.src_path))
        is_ref = folder.startswith(self._refs) and not name.endswith(".lock")
        if is_ref or name in _WATCHED_NAMES or folder == self._worktrees:
            self._changed.set()

    def _work(self) -> None:
        while self._changed.wait():
            self._changed.clear()
            self._watch()
            found = list_worktrees(self._location)
            self._checkouts.keep_only(found)
            self.compiled = {worktree.top: self.compiled.get(worktree.top) for worktree in found}
            for worktree in found:
                self._compile(worktree)
            self._on_change()

    def _watch(self) -> None:
        """Watch git's folders. `worktrees/` comes and goes, and its watch dies with it."""
        alive = {emitter.watch for emitter in list(self._observer.emitters) if emitter.is_alive()}
        reftable = os.path.join(self._location.common_dir, "reftable")
        for folder in (self._location.common_dir, self._refs, reftable, self._worktrees):
            if self._watches.get(folder) in alive or not os.path.isdir(folder):
                continue
            try:
                if folder in self._watches:
                    self._observer.unschedule(self._watches.pop(folder))
                is_deep = folder != self._location.common_dir
                self._watches[folder] = self._observer.schedule(
                    self, folder, recursive=is_deep, event_filter=_CHANGES
                )
            except (OSError, KeyError) as error:
                _log.warning("cannot watch %s (%s); queries will compile on demand", folder, error)

    def _compile(self, worktree: Location) -> None:
        try:
            with self._checkouts.borrow(worktree) as checkout:
                commit = perform(checkout, registry.compile, {})
        except Exception as error:
            _log.warning("cannot compile %s: %s", worktree.top, error)
            return
        if commit != self.compiled[worktree.top]:
            _log.info("compiled %s in %s", commit, worktree.top)
        self.compiled = self.compiled | {worktree.top: commit}
