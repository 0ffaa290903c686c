"""Locks between the processes of one clone. The system frees each when its process ends."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.hints import Call, Hint
from syncd.base.location import Location

_PATIENCE_SECONDS = 600
_GATE_PATIENCE_SECONDS = 0.2


@contextmanager
def hold_lock(file: str, seconds: float, if_busy: SyncdError) -> Iterator[None]:
    try:
        lock = make_lock(file).acquire(timeout=seconds, poll_interval=0.01)
    except Timeout:
        raise if_busy from None
    with lock:
        yield


def take_turn(
    file: str, what: str, seconds: float = _PATIENCE_SECONDS
) -> AbstractContextManager[None]:
    """Wait until no other `what`, such as a sync, runs in this clone."""
    message = f"another {what} in this clone has run for more than {seconds:g} s"
    hint = f"wait for it, or end the process that holds {file}"
    return hold_lock(file, seconds, Fault(Code.CLONE_BUSY, message, hint))


@contextmanager
def hold_gate(location: Location, *names: str, in_any_worktree: bool = False) -> Iterator[None]:
    """Keep other processes from evaluating the step, contract or firing that `names` identify."""
    file = _name_gate_lock(location, names, in_any_worktree=in_any_worktree)
    busy = Refusal(
        Code.BEING_EVALUATED,
        f"{names[-1]} is being evaluated by another process",
        Hint("wait for it; then ", Call("next"), " shows how it went"),
    )
    with hold_lock(file, _GATE_PATIENCE_SECONDS, busy):
        try:
            yield
        finally:
            if in_any_worktree:
                # There is one for each firing, so they must not pile up.
                with suppress(OSError):
                    os.unlink(file)


def is_gate_held(location: Location, *names: str, in_any_worktree: bool = False) -> bool:
    return is_held(_name_gate_lock(location, names, in_any_worktree=in_any_worktree))


def is_held(file: str) -> bool:
    try:
        with make_lock(file).acquire(timeout=0):
            return False
    except Timeout:
        return True


def make_lock(file: str) -> FileLock:
    os.makedirs(os.path.dirname(file), exist_ok=True)
    return FileLock(file)


def _name_gate_lock(location: Location, names: tuple[str, ...], *, in_any_worktree: bool) -> str:
    # A contract has a lock for each worktree, so that an expired claim does not hold up the next.
    scope = in_any_worktree or location.git_dir
    return location.clone_path("gates", hash_values(scope, names)[:24] + ".lock")
