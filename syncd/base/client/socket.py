"""The client's end of a `multiprocessing.connection`, as that module is slow to import.

The thin client loads this, so it imports only what costs next to nothing.
"""

import _socket
import os
import stat
import sys
import zlib

from syncd.base.version import __version__

PATIENCE_SECONDS = 2.0
_PATIENCE_AFTER_SILENCE_SECONDS = 0.05

# The daemons that have let this process wait in vain, and have not answered since.
_silent_addresses: set[str] = set()


def private_folder() -> str:
    # Not TMPDIR or XDG_RUNTIME_DIR: a shell, an editor and a service manager each set their own.
    return f"/tmp/syncd-{os.getuid()}"


def address(common_dir: str) -> str:
    """Name a clone's socket. The name is a hash, as the path is limited to about 100 bytes."""
    path = os.fsencode(common_dir)
    # Two repositories may collide, so the daemon declines a request that is not for its own.
    name = f"{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}-{__version__}"
    if sys.platform == "win32":
        return rf"\\.\pipe\syncd-{name}"
    return f"{private_folder()}/{name}.sock"


def is_private(folder: str) -> bool:
    try:
        found = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077


def has_socket(address: str) -> bool:
    return os.path.exists(address) and is_private(os.path.dirname(address))


class Connection:
    """A command may ask several questions, and waits out a frozen daemon only for the first."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._socket = _socket.socket(_socket.AF_UNIX)
        try:
            self.poll(PATIENCE_SECONDS)
            self._socket.connect(address)
        except OSError:
            self.close()
            raise

    def send_bytes(self, content: bytes) -> None:
        self.poll(PATIENCE_SECONDS)
        try:
            self._socket.sendall(len(content).to_bytes(4) + content)
        except TimeoutError:
            _silent_addresses.add(self._address)
            raise

    def poll(self, seconds: float) -> bool:
        """Set how long `recv_bytes` waits before it raises."""
        if self._address in _silent_addresses:
            seconds = _PATIENCE_AFTER_SILENCE_SECONDS
        self._socket.settimeout(max(seconds, 0.001))
        return True

    def recv_bytes(self) -> bytes:
        try:
            content = self._take(int.from_bytes(self._take(4)))
        except TimeoutError:
            _silent_addresses.add(self._address)
            raise
        _silent_addresses.discard(self._address)
        return content

    def close(self) -> None:
        self._socket.close()

    def _take(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(self._socket.recv(min(size, 2**20)))
            if not parts[-1]:
                raise EOFError
            size -= len(parts[-1])
        return b"".join(parts)
