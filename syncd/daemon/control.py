"""Starts, stops and asks after the daemon, from outside it."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable
from typing import BinaryIO

from syncd.base import files
from syncd.base.client.daemon import daemon_status
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.hints import Hint, Run
from syncd.base.location import Location
from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__
from syncd.daemon.pidfile import PidFile, explain_write_failure
from syncd.effects.detach import start_detached

_START_SECONDS = 30
_STOP_SECONDS = 5
_LARGEST_LOG = 2**20


def status(location: Location) -> DaemonStatus:
    """Ask the daemon how it is. One that does not answer is described by its pid file."""
    answer = daemon_status(location)
    if answer["running"]:
        return answer
    return PidFile(location).read_holder() or answer


def start(location: Location, sync_every: int | None = None) -> tuple[DaemonStatus, bool]:
    """Return the daemon's status, and whether this call started it.

    A daemon of another version or schedule is replaced.
    """
    before = status(location)
    if _has_answered(before) and sync_every in (None, before.get("sync_every")):
        return before, False
    if _has_answered(before) or before.get("version", __version__) != __version__:
        stop(location)

    log = location.clone_path("daemon.log")
    child = _launch(location, log, sync_every)

    def is_decided() -> bool:
        answer = daemon_status(location)
        if child.poll() is None:
            return answer.get("pid") == child.pid
        # The child lost to another that was started at the same moment, or it failed.
        return answer["running"] or not PidFile(location).is_held()

    _wait_until(is_decided, _START_SECONDS)
    after = status(location)
    if not _has_answered(after):
        message = f"the daemon does not answer: {_read_last_lines(log)}"
        raise Fault(Code.DAEMON_FAILED, message, Hint(Run("daemon stop"), f"; see {log}"))
    return after, after["pid"] == child.pid


def stop(location: Location) -> bool:
    """Stop the daemon. Return False if none was running."""
    pid_file = PidFile(location)

    # One that is just starting holds the lock before its note gives its process id.
    def is_known() -> bool:
        starting = pid_file.read_holder()
        return starting is None or "pid" in starting

    _wait_until(is_known, _STOP_SECONDS)
    holder = pid_file.read_holder()
    if holder is None:
        return False

    def has_ended() -> bool:
        return pid_file.read_holder() not in (holder, {"running": True})

    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        with contextlib.suppress(ProcessLookupError, KeyError):
            os.kill(holder["pid"], number)
        if _wait_until(has_ended, _STOP_SECONDS):
            return True
    hint = f"end the process that holds {location.clone_path('daemon.lock')}"
    raise Fault(Code.DAEMON_STUCK, "the daemon did not stop", hint)


def _has_answered(status: DaemonStatus) -> bool:
    return "requests" in status


def _launch(location: Location, log: str, sync_every: int | None) -> "subprocess.Popen[bytes]":
    arguments = ["daemon", "run"]
    if sync_every:
        arguments += ["--sync-every", str(sync_every)]
    # With no pipe of ours and outside any worktree, it holds up neither a caller nor a removal.
    root = os.path.abspath(os.sep)
    with _open_log(log) as stream:
        return start_detached(location, arguments, cwd=root, stdout=stream, stderr=stream)


def _read_last_lines(log: str) -> str:
    lines = (files.read(log) or b"").decode(errors="replace").strip().split("\n")
    return " ".join(lines[-2:]) or "its log is empty, as on a full disk"


def _open_log(log: str) -> BinaryIO:
    try:
        os.makedirs(os.path.dirname(log), exist_ok=True)
        if os.path.exists(log) and os.path.getsize(log) > _LARGEST_LOG:
            os.replace(log, log + ".old")
        return open(log, "ab")
    except OSError as error:
        raise explain_write_failure(log, error) from error


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
