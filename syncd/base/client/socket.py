"""The client's end of a `multiprocessing.connection`, as that module is slow to import."""

import _socket


class Connection:
    def __init__(self, address: str, seconds: float) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX)
        try:
            self._socket.settimeout(seconds)
            self._socket.connect(address)
        except OSError:
            self.close()
            raise

    def send_bytes(self, content: bytes) -> None:
        self._socket.sendall(len(content).to_bytes(4) + content)

    def poll(self, seconds: float) -> bool:
        """Set how long `recv_bytes` waits before it raises."""
        self._socket.settimeout(max(seconds, 0.001))
        return True

    def recv_bytes(self) -> bytes:
        return self._take(int.from_bytes(self._take(4)))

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
