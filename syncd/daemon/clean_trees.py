"""Spares a query its `git status`, until something touches a clean work tree's definitions."""

import os
import threading
from collections.abc import Iterator

from syncd.base.location import Location
from syncd.daemon.inotify import Inotify, can_watch
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_uncommitted

# All of a user's programs share one allowance of watches, and one of inotify instances.
_MOST_FOLDERS = 2000
_MOST_WORKTREES = 8


class CleanTrees:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._trees: dict[Location, _CleanTree] = {}

    def list_uncommitted(self, checkout: Checkout, pathspecs: list[str]) -> list[str]:
        location = checkout.location
        with self._lock:
            if location not in self._trees and len(self._trees) < _MOST_WORKTREES:
                self._trees[location] = _CleanTree(location)
            tree = self._trees.get(location)
        if tree is None or not pathspecs or "." in pathspecs:
            return list_uncommitted(location, pathspecs)
        return tree.list_uncommitted(checkout.store.head().commit, pathspecs)

    def keep_only(self, locations: list[Location]) -> None:
        with self._lock:
            for location in self._trees.keys() - locations:
                self._trees.pop(location).close()


class _CleanTree:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._lock = threading.Lock()
        self._can_watch = can_watch(location.top) and can_watch(location.git_dir)
        self._inotify: Inotify | None = None
        # The commit and the pathspecs for which git last found nothing.
        self._clean_for: tuple[str | None, list[str]] | None = None

    def list_uncommitted(self, commit: str | None, pathspecs: list[str]) -> list[str]:
        with self._lock:
            has_changed = self._inotify is None or self._inotify.take_changes()
            if not has_changed and self._clean_for == (commit, pathspecs):
                return []
            self._clean_for = None
            is_watched = self._watch(pathspecs)  # Before git looks, so that no change slips by.
            files = list_uncommitted(self._location, pathspecs)
            if is_watched and not files:
                self._clean_for = (commit, pathspecs)
            return files

    def close(self) -> None:
        with self._lock:
            self._give_up()

    def _watch(self, pathspecs: list[str]) -> bool:
        """Watch every folder where a change could matter, and return whether that was possible."""
        if not self._can_watch:
            return False
        try:
            self._inotify = self._inotify or Inotify()
            for count, folder in enumerate(_list_folders(self._location, pathspecs)):
                if count == _MOST_FOLDERS:
                    self._give_up()
                    return False
                self._inotify.watch(folder)
        except FileNotFoundError:
            return False  # A folder went just now.
        except OSError:
            self._give_up()
            return False
        return True

    def _give_up(self) -> None:
        self._can_watch = False
        if self._inotify:
            self._inotify.close()
            self._inotify = None


def _list_folders(location: Location, pathspecs: list[str]) -> Iterator[str]:
    """List each folder before looking inside it, so that its watch sees what appears meanwhile."""
    yield from {location.top, location.git_dir, location.common_dir}
    info = os.path.join(location.common_dir, "info")  # It has git's own list of ignored files.
    if os.path.isdir(info):
        yield info
    for pathspec in pathspecs:
        folder = location.top
        for name in pathspec.strip("/").split("/"):
            folder = os.path.join(folder, name)
            if not os.path.isdir(folder):
                break
            yield folder
        else:
            yield from _list_inner_folders(folder)


def _list_inner_folders(folder: str) -> Iterator[str]:
    waiting = [folder]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            inner = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        yield from inner
        waiting += inner
