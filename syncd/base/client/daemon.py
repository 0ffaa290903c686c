"""The daemon's client. Any trouble counts as no answer, and the caller then does the work."""

import json
import os
import sys
from typing import TYPE_CHECKING, Any

from syncd.base.client.socket import (
    PATIENCE_SECONDS,
    Connection,
    address,
    has_socket,
    is_private,
    private_folder,
)
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location

if TYPE_CHECKING:
    from syncd.base.replies.core import DaemonStatus


def make_private_folder() -> str:
    folder = private_folder()
    os.makedirs(folder, 0o700, exist_ok=True)
    if not is_private(folder):
        raise Fault(
            Code.UNSAFE_FOLDER,
            f"{folder} is not yours alone",
            "remove it, or make it yours with mode 700",
        )
    return folder


class Client:
    """One connection, opened on first use and again after any failure. Not thread-safe."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._address = address(location.common_dir)
        self._connection: Any = None

    def ask(
        self, operation: str, arguments: dict[str, Any], patience: float = PATIENCE_SECONDS
    ) -> Any:
        """Return the daemon's envelope, which has `result` or `error`, or None."""
        return self.receive(patience) if self.send(operation, arguments) else None

    def send(self, operation: str, arguments: dict[str, Any]) -> bool:
        request = {"operation": operation, "arguments": arguments, "worktree": self.location}
        try:
            if self._connection is not None or self._connect():
                self._connection.send_bytes(json.dumps(request).encode())
                return True
        except (OSError, ValueError, TypeError):
            self.close()
        return False

    def receive(self, patience: float = PATIENCE_SECONDS) -> Any:
        envelope = None
        try:
            if self._connection.poll(patience):
                envelope = json.loads(self._connection.recv_bytes())
        except (OSError, EOFError, ValueError):
            pass
        finally:
            if envelope is None:
                self.close()  # A late answer would be taken for that of the next question.
        return None if envelope is None or "declined" in envelope else envelope

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _connect(self) -> bool:
        if sys.platform == "win32":
            from multiprocessing import connection

            self._connection = connection.Client(self._address)
        elif has_socket(self._address):
            self._connection = Connection(self._address)
        return self._connection is not None


def wake_daemon(location: Location) -> bool:
    """Have the daemon's scheduler look again. Return False if no daemon answers."""
    return _ask_once(location, "daemon.wake") is not None


def daemon_status(location: Location) -> "DaemonStatus":
    """Ask the daemon for its status. One of another version counts as not running."""
    envelope = _ask_once(location, "daemon.status")
    status: DaemonStatus = envelope["result"] if envelope else {"running": False}
    return status


def _ask_once(location: Location, operation: str) -> Any:
    client = Client(location)
    try:
        return client.ask(operation, {})
    finally:
        client.close()
