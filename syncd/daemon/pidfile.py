"""The lock that a daemon holds for its whole life, and the note that says who holds it.

Every release keeps these two files as they are, so any version can find and stop any other.
"""

import contextlib
import json
import os
from collections.abc import Iterator

from filelock import FileLock, Timeout

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.hints import Call, Hint
from syncd.base.location import Location
from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__

# `daemon status` takes the lock for an instant to see whether it is free.
_PATIENCE_SECONDS = 0.5


def explain_write_failure(file: str, error: OSError) -> Fault:
    hint = "check permissions and free space; every command works without the daemon"
    return Fault(Code.IO_ERROR, f"the daemon cannot write {file}: {error.strerror or error}", hint)


class PidFile:
    def __init__(self, location: Location) -> None:
        self._lock_file = location.clone_path("daemon.lock")
        self._note_file = location.clone_path("daemon.json")
        self._inode: int | None = None

    @contextlib.contextmanager
    def hold(self, socket: str) -> Iterator[None]:
        lock = FileLock(self._lock_file)
        try:
            os.makedirs(os.path.dirname(self._lock_file), exist_ok=True)
            lock.acquire(timeout=_PATIENCE_SECONDS)
        except Timeout:
            raise Refusal(
                Code.DAEMON_RUNNING,
                "a daemon already serves this repository",
                Hint(Call("daemon stop"), " ends it"),
            ) from None
        except OSError as error:
            raise explain_write_failure(self._lock_file, error) from error
        try:
            self._inode = os.stat(self._lock_file).st_ino
            self._leave_note(socket)
            yield
        finally:
            if self.is_intact():
                with contextlib.suppress(OSError):
                    os.unlink(self._note_file)
                lock.release()

    def _leave_note(self, socket: str) -> None:
        note = {"pid": os.getpid(), "version": __version__, "socket": socket}
        try:
            files.replace(self._note_file, json.dumps(note).encode())
        except OSError as error:
            raise explain_write_failure(self._note_file, error) from error

    def is_intact(self) -> bool:
        """Tell the holder whether its lock is still there. It goes if the repository is moved."""
        try:
            return os.stat(self._lock_file).st_ino == self._inode
        except OSError:
            return False

    def is_held(self) -> bool:
        if not os.path.exists(self._lock_file):
            return False
        try:
            with FileLock(self._lock_file).acquire(timeout=0.1, poll_interval=0.02):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def read_holder(self) -> DaemonStatus | None:
        """Read who holds the lock, if anyone does. A killed daemon leaves its note behind."""
        if not self.is_held():
            return None
        try:
            note = json.loads(files.read(self._note_file) or b"")
            return {
                "running": True,
                "pid": int(note["pid"]),
                "version": note["version"],
                "socket": note["socket"],
            }
        except (ValueError, LookupError, TypeError):
            return {"running": True}
