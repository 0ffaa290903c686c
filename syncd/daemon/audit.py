"""Compares the indexes with git once a day, as `doctor` does, in a child process."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time

from syncd.base import files
from syncd.base.location import Location
from syncd.daemon.checkouts import find_any_worktree
from syncd.operations.retry import open_checkout

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_AUDITS = 24 * 3600
_MARK_FILE = "audited"  # Among syncd's own files. Its time is that of the last audit's start.


class Auditor:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._child: subprocess.Popen[bytes] | None = None

    def start_if_due(self) -> None:
        if self._child and self._child.poll() is None:
            return
        mark = self._location.clone_path(_MARK_FILE)
        with contextlib.suppress(OSError):  # The disk may be full for now.
            if not os.path.exists(mark):
                files.replace(mark, b"")
            elif abs(time.time() - os.path.getmtime(mark)) >= _SECONDS_BETWEEN_AUDITS:
                os.utime(mark)
                self._start()

    def stop(self) -> None:
        if self._child:
            self._child.terminate()

    def _start(self) -> None:
        _log.info("comparing the indexes with git")
        worktree = find_any_worktree(self._location)
        folders = (worktree.top, worktree.git_dir, worktree.common_dir)
        # It writes to the daemon's log.
        command = [sys.executable, "-P", "-m", __name__, *folders]
        self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL)


def _audit(location: Location) -> None:
    from syncd.setup.index_health import audit_indexes  # The daemon itself has no use for it.

    with contextlib.closing(open_checkout(location)) as checkout:
        for checkup in audit_indexes(checkout):
            print(f"{checkup['message']}; {checkup['hint']}", file=sys.stderr)
            checkout.records()  # Both indexes are rebuilt now, so that no command has to wait.


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that its temporary folder goes.
    if hasattr(os, "nice"):
        os.nice(10)
    top, git_dir, common_dir = sys.argv[1:]
    _audit(Location(top, git_dir, common_dir))
