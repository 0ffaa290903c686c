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


class BackgroundRun(NamedTuple):
    """A run that was waited for. If it has not finished, its output goes on to the file `log`."""

    is_finished: bool
    output: str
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
) -> subprocess.Popen[bytes]:
    """Start syncd in a worktree, out of reach of a signal to the caller's process group."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "syncd", "-C", location.top, *arguments],
        cwd=cwd,
        env={**git_environment(), "GIT_DIR": location.git_dir, **(variables or {})},
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )


def run_in_background(
    location: Location, arguments: Sequence[str], seconds: float
) -> BackgroundRun:
    """Run syncd with these arguments, and wait for `seconds` at most."""
    log = _prepare_log(location)
    # With a pipe of the hook's, the child would hold up `git commit | cat`.
    with open(log, "w+b") as stream:
        child = start_detached(
            location,
            arguments,
            {"PYTHONIOENCODING": "utf-8"},
            cwd=location.common_dir,  # In the worktree, it would die when that is removed.
            stdout=stream,
            stderr=stream,
        )
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            return BackgroundRun(is_finished=False, output="", log=log)
        stream.seek(0)
        output = stream.read().decode(errors="replace")
    os.unlink(log)
    return BackgroundRun(is_finished=True, output=output, log=log)


def _prepare_log(location: Location) -> str:
    """Remove the oldest logs, and return the path for a new one."""
    folder = location.clone_path("logs")
    os.makedirs(folder, exist_ok=True)
    for name in sorted(os.listdir(folder))[:-_LOGS_KEPT]:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(folder, name))
    timestamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    return os.path.join(folder, f"{timestamp}-{os.getpid()}.log")
