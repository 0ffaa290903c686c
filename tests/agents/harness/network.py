"""A network namespace that has only loopback, so that a client can reach nothing but the model."""

import os
import socket
import subprocess
import sys

# Runs inside the namespace. It hands a listening socket out, and holds the namespace open.
_KEEPER = """
import socket, subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
listener = socket.create_server(("127.0.0.1", 0))
channel = socket.socket(fileno=sys.stdin.fileno())
socket.send_fds(channel, [b"!"], [listener.fileno()])
channel.recv(1)
"""


class Network:
    def __init__(self):
        is_root = os.geteuid() == 0
        as_root = [] if is_root else ["--map-root-user"]
        self._channel, far_end = socket.socketpair()
        with far_end:
            self._keeper = subprocess.Popen(
                ["unshare", *as_root, "--net", sys.executable, "-c", _KEEPER],
                stdin=far_end,
                env={"PATH": f"{os.defpath}:/usr/sbin:/sbin"},
            )
        _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        assert descriptors, "could not make a network namespace; it takes `unshare` and `ip`"
        self.listener = socket.socket(fileno=descriptors[0])

        as_user = [] if is_root else ["--user", "--preserve-credentials"]
        # Put before a command, this runs it inside.
        self.prefix = ["nsenter", "--target", str(self._keeper.pid), *as_user, "--net"]

    def close(self):
        self._channel.close()
        self._keeper.wait()
