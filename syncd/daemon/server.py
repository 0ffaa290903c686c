"""The daemon's process: one for a repository and all its worktrees."""

import contextlib
import json
import logging
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection, Listener
from typing import Any

from syncd.base.client import daemon as client
from syncd.base.errors import Fault, SyncdError, encode_error
from syncd.base.location import Location
from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__
from syncd.daemon.auto_sync import Syncer
from syncd.daemon.pidfile import Presence
from syncd.daemon.pool import Checkouts
from syncd.daemon.scheduler import Scheduler
from syncd.daemon.watcher import Watcher
from syncd.operations.registry import OPERATIONS
from syncd.operations.retry import perform
from syncd.storage.git.store import Store

_log = logging.getLogger(__name__)

_LARGEST_REQUEST = 4 * 2**20
_LOOK_AROUND_SECONDS = 2.0


class Server:
    def __init__(self, location: Location, sync_every: int | None = None) -> None:
        self._location = location
        self._address = client.address(location.common_dir)
        self._checkouts = Checkouts()
        self._scheduler = Scheduler(location)
        self._watcher = Watcher(location, self._checkouts, self._scheduler.wake)
        self._stopping = threading.Event()
        self._syncer = Syncer(location, sync_every, self._stopping) if sync_every else None
        self._requests = 0

    def run(self) -> None:
        """Serves until it is told to stop, or its repository goes."""
        Store(
            self._location
        )  # A repository that cannot be read is refused now, and not on each request.
        presence = Presence(self._location)
        with presence.held(self._address):
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, lambda *_: self._stopping.set())
            self._listen()
            if self._syncer:
                self._syncer.start()
            try:
                self._watcher.start()
                self._scheduler.start()
                _log.info(
                    "syncd %s serves %s on %s",
                    __version__,
                    self._location.common_dir,
                    self._address,
                )
                while not self._stopping.wait(_LOOK_AROUND_SECONDS) and presence.is_intact():
                    self._checkouts.trim()
                    if sys.platform != "win32" and not os.path.exists(self._address):
                        self._listen()  # Cleaners of /tmp remove sockets that are still in use.
            finally:
                self._stopping.set()
                if self._syncer:
                    self._syncer.finish()
                # With the repository replaced, the address may already belong to a new daemon.
                if presence.is_intact() or not presence.is_held():
                    self._unlink()
                _log.info("stopped")

    def _unlink(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._address)

    def _listen(self) -> None:
        if sys.platform != "win32":
            client.make_private_folder()
            self._unlink()
        listener = Listener(self._address, backlog=64)
        # Left to itself the listener would unlink the address at exit, whoever has it by then.
        if finalizer := getattr(getattr(listener, "_listener", None), "_unlink", None):
            finalizer.cancel()
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def _accept(self, listener: Listener) -> None:
        while True:
            try:
                threading.Thread(
                    target=self._converse, args=[listener.accept()], daemon=True
                ).start()
            except (OSError, RuntimeError) as error:
                _log.warning("cannot take a connection: %s", error)
                self._stopping.wait(0.5)

    def _converse(self, connection: "Connection[Any, Any]") -> None:
        with connection, contextlib.suppress(OSError, EOFError):
            while True:
                request = connection.recv_bytes(_LARGEST_REQUEST)
                connection.send_bytes(json.dumps(self._answer(request)).encode())

    def _answer(self, raw: bytes) -> dict[str, Any]:
        """Whatever is declined, the client does itself, and so gets the answer that it would with no daemon."""
        try:
            request = json.loads(raw)
            name, place = request["operation"], Location(*request["worktree"])
            # `os` would take a number for one of the daemon's own open files.
            if not all(isinstance(part, str) for part in place):
                return {"declined": "not a worktree"}
            if place.common_dir != self._location.common_dir or not os.path.isdir(place.git_dir):
                return {"declined": "another repository"}
            if name == "daemon.status":
                return {"result": self._status()}
            if name == "daemon.wake":
                self._scheduler.wake()
                return {"result": None}
            if not OPERATIONS[name].is_read:
                return {"declined": "not a read"}
            self._requests += 1
            with self._checkouts.borrow(place) as checkout:
                try:
                    return {
                        "result": perform(checkout, name, request["arguments"]),
                        "warnings": checkout.warnings,
                    }
                except Fault:
                    raise
                except SyncdError as error:
                    return {
                        "error": encode_error(error),
                        "exit_code": error.exit_code,
                        "warnings": checkout.warnings,
                    }
        except Exception as error:
            _log.warning("declined a request: %s: %.200s", type(error).__name__, error)
            return {"declined": "it failed here"}

    def _status(self) -> DaemonStatus:
        return {
            "running": True,
            "pid": os.getpid(),
            "version": __version__,
            "socket": self._address,
            "requests": self._requests,
            "worktrees": self._watcher.compiled,
            "sync_every": self._syncer.seconds if self._syncer else None,
            "last_sync": self._syncer.last if self._syncer else None,
        }
