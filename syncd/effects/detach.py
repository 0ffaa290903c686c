"""Runs syncd in a process that may outlive the one that started it."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from syncd.base.location import Location
from syncd.storage.git.program import git_environment

_LOGS_KEPT = 20


class Waited(NamedTuple):
    is_finished: bool
    said: str
    log: str


def start_detached(
    location: Location,
    arguments: Sequence[str],
    variables: Mapping[str, str] | None = None,
    *,
    cwd: str | None = None,
    stdin: int = subprocess.DEVNULL,
    stdout: int | IO[bytes] | None = None,
    stderr: int | IO[bytes] | None = None,
) -> "subprocess.Popen[bytes]":
    """Starts syncd in a worktree. It has a process group of its own, so a signal to the caller's does not end it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "syncd", "-C", location.top, *arguments],
        cwd=cwd,
        env={**git_environment(), "GIT_DIR": location.git_dir, **(variables or {})},
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )


def run_for_a_while(location: Location, arguments: Sequence[str], seconds: float) -> Waited:
    """Runs syncd with these arguments, and waits that long at most."""
    folder = location.of_clone("logs")
    os.makedirs(folder, exist_ok=True)
    for old in sorted(os.listdir(folder))[:-_LOGS_KEPT]:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(folder, old))
    log = os.path.join(folder, f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}.log")
    # With a pipe of the hook's it would hold up `git commit | cat`, and in the worktree it would die with that.
    with open(log, "w+b") as stream:
        child = start_detached(
            location,
            arguments,
            {"PYTHONIOENCODING": "utf-8"},
            cwd=location.common_dir,
            stdout=stream,
            stderr=stream,
        )
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            return Waited(False, "", log)
        stream.seek(0)
        said = stream.read().decode(errors="replace")
    os.unlink(log)
    return Waited(True, said, log)
