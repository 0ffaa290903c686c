"""The thin client: hands a whole call to the daemon, and prints what comes back.

Its time is that of its imports, so it has no click, json, re, typing or enum. On any trouble it
returns None, and the call runs in this process. `served.py` is the other end.
"""

import os
import sys

from syncd.base.client import relay
from syncd.base.client.socket import PATIENCE_SECONDS, Connection, address, has_socket
from syncd.base.git_folders import find_common_dir, search_upward

LARGEST_STDIN = 2**20


def find_daemon(folders: list[str]) -> str | None:
    """Return the socket of the daemon that seems to serve a folder. The daemon makes sure."""
    if sys.platform == "win32" or os.environ.get("SYNCD_NO_DAEMON") or not _speaks_utf8():
        return None
    try:
        found = search_upward(os.path.realpath(os.path.join(".", *folders)))
        if found is None:
            return None
        socket = address(find_common_dir(found[1]))
    except (OSError, ValueError):
        return None
    return socket if has_socket(socket) else None


def read_stdin() -> bytes:
    """Read a hook's payload, or more than LARGEST_STDIN bytes of it."""
    try:
        if sys.stdin is None or sys.stdin.isatty():
            return b""
        return sys.stdin.buffer.read(LARGEST_STDIN + 1)
    except OSError:
        return b""


def relay_call(socket: str, arguments: list[str], stdin: bytes = b"") -> int | None:
    """Have the daemon run a command line, print its output, and return its exit code."""
    try:
        exit_code, output = relay.decode_reply(_ask(socket, _describe_call(arguments, stdin)))
        for stream, text in output:
            while text:
                text = text[os.write(stream, text) :]
    except (OSError, EOFError, ValueError):
        return None
    return exit_code


def _speaks_utf8() -> bool:
    streams = (sys.stdout, sys.stderr)
    has_utf8_streams = all(stream and stream.encoding == "utf-8" for stream in streams)
    return has_utf8_streams and sys.getfilesystemencoding() == "utf-8"


def _describe_call(arguments: list[str], stdin: bytes) -> relay.Request:
    return relay.Request(
        arguments=arguments,
        folder=os.getcwd(),
        environment={name: os.environ[name] for name in relay.VARIABLES if name in os.environ},
        terminals=[stream for stream in (relay.STDOUT, relay.STDERR) if os.isatty(stream)],
        process=os.getpid(),
        parent=os.getppid(),
        stdin=stdin,
    )


def _ask(socket: str, request: relay.Request) -> bytes:
    connection = Connection(socket)
    try:
        connection.send_bytes(relay.encode_request(request))
        connection.poll(PATIENCE_SECONDS)
        return connection.recv_bytes()
    finally:
        connection.close()
