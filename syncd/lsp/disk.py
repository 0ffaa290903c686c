"""Notices what changes on disk, whether or not the editor reports it."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from syncd.base.errors import SyncdError
from syncd.base.location import Location
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.storage.git import program
from syncd.storage.git.status import list_uncommitted

_SHORTEST_PAUSE = 1.0
_PAUSE_PER_SECOND_OF_WORK = 50  # So looking takes a fiftieth of a core, at any size.
_PAUSE_AFTER_A_REPORT = 0.1  # A checkout or a build is reported in many parts.


@dataclass(frozen=True)
class DiskState:
    """Two that are equal stand for the same work tree."""

    head: str | None
    uncommitted: dict[str, tuple[int, ...]]
    time: float = field(compare=False)


def read_disk_state(location: Location) -> DiskState:
    """Look at a work tree. One that does not use syncd, or is gone, counts as empty."""
    now = time.monotonic()
    if not os.path.lexists(os.path.join(location.top, CONFIG_FILE)):
        return DiskState(None, {}, now)
    head = program.answer(location, "rev-parse", "--verify", "--quiet", "HEAD")
    files = list_uncommitted(location)
    return DiskState(head, {file: _stamp_file(location.top, file) for file in files}, now)


def _stamp_file(top: str, file: str) -> tuple[int, ...]:
    try:
        found = os.lstat(os.path.join(top, file))
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class DiskWatcher:
    """Asks git on a thread of its own, so that no keystroke waits for it.

    `list_known` gives each work tree as it was last seen, and `report` takes one that differs.
    """

    def __init__(
        self,
        list_known: Callable[[], dict[Location, DiskState]],
        report: Callable[[Location, DiskState], object],
    ) -> None:
        self._list_known = list_known
        self._report = report
        self._is_woken = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def look_soon(self) -> None:
        self._is_woken.set()

    def _watch(self) -> None:
        pause = _SHORTEST_PAUSE
        while True:
            if self._is_woken.wait(pause):
                time.sleep(_PAUSE_AFTER_A_REPORT)
            self._is_woken.clear()
            start = time.monotonic()
            for location, known in self._list_known().items():
                self._look(location, known)
            pause = max(_SHORTEST_PAUSE, (time.monotonic() - start) * _PAUSE_PER_SECOND_OF_WORK)

    def _look(self, location: Location, known: DiskState) -> None:
        try:
            state = read_disk_state(location)
        except (SyncdError, OSError):
            return  # git may be half way through something. The next look will tell.
        if state != known:
            self._report(location, state)
