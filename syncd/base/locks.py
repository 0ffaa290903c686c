"""Locks between the processes of one clone. The system frees each when its process ends."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from syncd.base.canonical import hashed
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.location import Location

_PATIENCE_SECONDS = 600


@contextmanager
def locked(file: str, seconds: float, if_busy: SyncdError) -> Iterator[None]:
    try:
        lock = _lock(file).acquire(timeout=seconds, poll_interval=0.01)
    except Timeout:
        raise if_busy from None
    with lock:
        yield


def held(file: str, what: str, seconds: float = _PATIENCE_SECONDS) -> AbstractContextManager[None]:
    message = f"another {what} in this clone has run for more than {seconds:g} s"
    return locked(
        file,
        seconds,
        Fault(Code.CLONE_BUSY, message, f"wait for it, or end the process that holds {file}"),
    )


@contextmanager
def evaluating(location: Location, *names: str, in_any_worktree: bool = False) -> Iterator[None]:
    file, message = (
        _gate_file(location, names, in_any_worktree),
        f"{names[-1]} is being evaluated by another process",
    )
    with locked(
        file,
        0.2,
        Refusal(Code.BEING_EVALUATED, message, "wait for it; then `syncd next` shows how it went"),
    ):
        try:
            yield
        finally:
            if in_any_worktree:
                # There is one for each firing, so they must not pile up.
                with suppress(OSError):
                    os.unlink(file)


def is_evaluating(location: Location, *names: str, in_any_worktree: bool = False) -> bool:
    try:
        with _lock(_gate_file(location, names, in_any_worktree)).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _lock(file: str) -> FileLock:
    os.makedirs(os.path.dirname(file), exist_ok=True)
    return FileLock(file)


def _gate_file(location: Location, names: tuple[str, ...], is_shared: bool) -> str:
    # For a contract each worktree has its own, so that one whose claim ran out does not hold up the next.
    return location.of_clone("gates", hashed(is_shared or location.git_dir, names)[:24] + ".lock")
