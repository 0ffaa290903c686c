"""Starts, stops and asks after the daemon, from outside it."""

import contextlib
import os
import signal
import time
from collections.abc import Callable
from typing import BinaryIO

from syncd.base import files
from syncd.base.client.daemon import daemon_status
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__
from syncd.daemon.pidfile import Presence, cannot_write
from syncd.effects.detach import start_detached

_START_SECONDS = 30
_STOP_SECONDS = 5
_LARGEST_LOG = 2**20


def status(location: Location) -> DaemonStatus:
    answered = daemon_status(location)
    return answered if answered["running"] else Presence(location).holder() or answered


def start(location: Location, sync_every: int | None = None) -> tuple[DaemonStatus, bool]:
    """The daemon's status, and whether this call started it. One of another version or schedule is replaced."""
    before = status(location)
    if "requests" in before and sync_every in (None, before.get("sync_every")):
        return before, False
    if "requests" in before or before.get("version", __version__) != __version__:
        stop(location)
    options = ["--sync-every", str(sync_every)] if sync_every else []
    log = location.of_clone("daemon.log")
    # Detached, with no pipe of ours and no foot in a worktree, so that it holds up neither a caller nor a removal.
    with _open_log(log) as stream:
        child = start_detached(
            location,
            ["daemon", "run", *options],
            cwd=os.path.abspath(os.sep),
            stdout=stream,
            stderr=stream,
        )

    def is_decided() -> bool:
        answered = daemon_status(location)
        if child.poll() is None:
            return answered.get("pid") == child.pid
        # The child lost to another that was started at the same moment, or it failed.
        return answered["running"] or not Presence(location).is_held()

    _wait_until(is_decided, _START_SECONDS)
    after = status(location)
    if "requests" not in after:
        said = (files.read(log) or b"").decode(errors="replace").strip().split("\n")[-2:]
        reason = " ".join(said) or "its log is empty, as on a full disk"
        raise Fault(
            Code.DAEMON_FAILED,
            f"the daemon does not answer: {reason}",
            f"run `syncd daemon stop`; see {log}",
        )
    return after, after["pid"] == child.pid


def stop(location: Location) -> bool:
    """False if none was running."""
    presence = Presence(location)
    # One that is just starting holds the lock before its note gives its process id.
    _wait_until(lambda: (starting := presence.holder()) is None or "pid" in starting, _STOP_SECONDS)
    holder = presence.holder()
    if holder is None:
        return False
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        with contextlib.suppress(ProcessLookupError, KeyError):
            os.kill(holder["pid"], number)
        if _wait_until(lambda: presence.holder() not in (holder, {"running": True}), _STOP_SECONDS):
            return True
    hint = f"end the process that holds {location.of_clone('daemon.lock')}"
    raise Fault(Code.DAEMON_STUCK, "the daemon did not stop", hint)


def _open_log(log: str) -> BinaryIO:
    try:
        os.makedirs(os.path.dirname(log), exist_ok=True)
        if os.path.exists(log) and os.path.getsize(log) > _LARGEST_LOG:
            os.replace(log, log + ".old")
        return open(log, "ab")
    except OSError as error:
        raise cannot_write(log, error) from error


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
