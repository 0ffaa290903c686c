"""A port that only this machine can reach."""

import errno
import socket
import sys

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.hints import Hint, Option

LOOPBACK = "127.0.0.1"


def listen(port: int, option: str) -> socket.socket:
    """Open a port, or any free one for 0. `option` is how the user names another."""
    # asyncio turns Nagle's delay of 40 ms off only on a socket that names its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform != "win32":  # There, this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        hint = Hint("give another port, or ", Option(option, 0), " for any that is free")
        raise Fault(Code.PORT_UNAVAILABLE, f"cannot listen on port {port}: {cause}", hint) from None
    return listener
