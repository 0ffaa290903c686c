"""The daemon's process: one for a repository and all its worktrees."""

import contextlib
import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Listener
from typing import Any

from syncd.base.caller import Declined, RemoteCaller, working_for
from syncd.base.client import relay
from syncd.base.client.daemon import make_private_folder
from syncd.base.client.socket import address
from syncd.base.errors import Refusal, UsageError, encode_error
from syncd.base.hints import encode_hint
from syncd.base.location import Location
from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__
from syncd.base.waits import listening_for_waits
from syncd.daemon.audit import Auditor
from syncd.daemon.auto_sync import Syncer
from syncd.daemon.callers import SentEnvironment
from syncd.daemon.checkouts import Checkouts
from syncd.daemon.pidfile import PidFile
from syncd.daemon.scheduler import Scheduler
from syncd.daemon.watcher import Watcher
from syncd.operations.operation import Operation
from syncd.operations.registry import OPERATIONS
from syncd.operations.retry import perform
from syncd.storage.git.store import Store

_log = logging.getLogger(__name__)

_LARGEST_REQUEST = 4 * 2**20
_LOOK_AROUND_SECONDS = 2.0


# Runs a thin client's command line, and returns its exit code and output.
ServeCall = Callable[[relay.Request], tuple[int, relay.Output]]


def _decline_wait(reason: str) -> None:
    """Leave slow work to the caller, as it can tell its user, and has their environment."""
    raise Declined("it would take a while")


class Server:
    def __init__(
        self, location: Location, serve_call: ServeCall, sync_every: int | None = None
    ) -> None:
        self._serve_call = serve_call
        self._location = location
        self._address = address(location.common_dir)
        self._checkouts = Checkouts()
        self._scheduler = Scheduler(location)
        self._watcher = Watcher(location, self._checkouts, self._scheduler.wake)
        self._stopping = threading.Event()
        self._syncer = Syncer(location, sync_every, self._stopping) if sync_every else None
        self._auditor = Auditor(location)
        self._requests = 0

    def run(self) -> None:
        """Serve until a signal comes, or the repository goes."""
        # A repository that cannot be read is refused now, and not on each request.
        Store(self._location)
        pid_file = PidFile(self._location)
        with pid_file.hold(self._address):
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, lambda *_: self._stopping.set())
            self._listen()
            if self._syncer:
                self._syncer.start()
            try:
                self._serve(pid_file)
            finally:
                self._shut_down(pid_file)

    def _serve(self, pid_file: PidFile) -> None:
        self._watcher.start()
        self._scheduler.start()
        _log.info("syncd %s serves %s on %s", __version__, self._location.common_dir, self._address)
        while not self._stopping.wait(_LOOK_AROUND_SECONDS) and pid_file.is_intact():
            self._checkouts.release_memory()
            self._auditor.start_if_due()
            # Cleaners of /tmp remove sockets that are still in use.
            if sys.platform != "win32" and not os.path.exists(self._address):
                self._listen()

    def _shut_down(self, pid_file: PidFile) -> None:
        self._stopping.set()
        self._auditor.stop()
        if self._syncer:
            self._syncer.finish()
        # With the repository replaced, the address may already belong to a new daemon.
        if pid_file.is_intact() or not pid_file.is_held():
            self._unlink()
        _log.info("stopped")

    def _unlink(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._address)

    def _listen(self) -> None:
        if sys.platform != "win32":
            make_private_folder()
            self._unlink()
        listener = Listener(self._address, backlog=64)
        # Left to itself the listener would unlink the address at exit, whoever has it by then.
        finalizer = getattr(getattr(listener, "_listener", None), "_unlink", None)
        if finalizer is not None:
            finalizer.cancel()
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def _accept(self, listener: Listener) -> None:
        while True:
            try:
                connection = listener.accept()
                threading.Thread(target=self._converse, args=[connection], daemon=True).start()
            except (OSError, RuntimeError) as error:
                _log.warning("cannot take a connection: %s", error)
                self._stopping.wait(0.5)

    def _converse(self, connection: "Connection[Any, Any]") -> None:
        with connection, contextlib.suppress(OSError, EOFError):
            while True:
                request = connection.recv_bytes(_LARGEST_REQUEST)
                connection.send_bytes(self._answer(request))

    def _answer(self, request: bytes) -> bytes:
        """Answer a request, or decline it. The client then does the work, with the same result."""
        try:
            if request.startswith(relay.MARK):
                return self._serve_thin_client(relay.decode_request(request))
            fields = json.loads(request)
            worktree = Location(*fields["worktree"])
            envelope = self._route(worktree, fields["operation"], fields["arguments"])
        except Declined as reason:
            envelope = {"declined": str(reason)}
        except Exception as error:
            _log.warning("declined a request: %s: %.200s", type(error).__name__, error)
            envelope = {"declined": "it failed here"}
        return json.dumps(envelope).encode()

    def _serve_thin_client(self, request: relay.Request) -> bytes:
        caller = RemoteCaller(SentEnvironment(request.environment), request.process, self._route)
        with working_for(caller):
            return relay.encode_reply(*self._serve_call(request))

    def _route(self, worktree: Location, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        # `os` would take a number for one of the daemon's own open files.
        if not all(isinstance(part, str) for part in worktree):
            raise Declined("not a worktree")
        if worktree.common_dir != self._location.common_dir or not os.path.isdir(worktree.git_dir):
            raise Declined("another repository")
        if name == "daemon.status":
            return {"result": self._status()}
        if name == "daemon.wake":
            self._scheduler.wake()
            return {"result": None}
        if not OPERATIONS[name].is_read:
            raise Declined("not a read")
        if name == "uncommitted":
            arguments = arguments | {"_list_changed": self._checkouts.clean_trees.list_uncommitted}
        return self._perform(worktree, OPERATIONS[name], arguments)

    def _perform(
        self, worktree: Location, operation: Operation[..., Any], arguments: dict[str, Any]
    ) -> dict[str, Any]:
        self._requests += 1
        with self._checkouts.borrow(worktree) as checkout, listening_for_waits(_decline_wait):
            try:
                envelope = {"result": perform(checkout, operation, arguments)}
            except (Refusal, UsageError) as error:
                envelope = {"error": encode_error(error), "exit_code": error.exit_code}
            return envelope | {"warnings": [encode_hint(hint) for hint in checkout.warning_hints]}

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
