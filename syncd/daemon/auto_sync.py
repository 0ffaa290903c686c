"""Syncs on a schedule. Each sync is a child process, so a slow remote never delays a query."""

import json
import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time

from syncd.base.location import Location
from syncd.base.replies.core import LastSync
from syncd.daemon.checkouts import find_any_worktree
from syncd.effects.detach import start_detached

_log = logging.getLogger(__name__)


class Syncer:
    def __init__(self, location: Location, seconds: int, stopping: threading.Event) -> None:
        self.seconds = seconds
        self.last: LastSync | None = None
        self._location = location
        self._stopping = stopping
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """Once `stopping` is set, wait for a sync under way to be ended."""
        self._thread.join()

    def _work(self) -> None:
        while not self._stopping.is_set():
            try:
                error = self._sync()
            except (OSError, ValueError) as trouble:
                error = f"sync gave no answer: {trouble}"
            # A laptop may be offline for days, so only a change is logged.
            last_error = self.last["error"] if self.last else None
            if error != last_error and not self._stopping.is_set():
                _log.warning("%s", error or "records sync again")
            self.last = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "error": error}
            # Daemons that were started together would otherwise collide on every round.
            self._stopping.wait(self.seconds * random.uniform(0.9, 1.1))

    def _sync(self) -> str | None:
        """Run one sync, and return its error message if it failed."""
        with start_detached(
            find_any_worktree(self._location),
            ["sync", "--json"],
            {"GIT_TERMINAL_PROMPT": "0"},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as child:
            while True:
                try:
                    reply = json.loads(child.communicate(timeout=0.5)[0])
                    return str(reply["error"]["message"]) if "error" in reply else None
                except subprocess.TimeoutExpired:
                    if self._stopping.is_set():
                        _terminate(child)
                        return None


def _terminate(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        child.terminate()
    else:
        os.killpg(child.pid, signal.SIGTERM)
