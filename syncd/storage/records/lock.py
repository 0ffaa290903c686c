"""The lock on a clone's records.

It takes the same `flock` as `filelock` does. Loading that would be a tenth of the cost of `done`.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.codes import Code
from syncd.base.errors import Fault

_TIMEOUT_SECONDS = 60


@contextmanager
def hold_records_lock(file: str) -> Iterator[None]:
    message = f"another syncd process has held the records for {_TIMEOUT_SECONDS} s"
    busy = Fault(Code.RECORDS_BUSY, message, f"end the process that holds {file}, then try again")
    os.makedirs(os.path.dirname(file), exist_ok=True)
    with _try_flock(file) as is_held:
        if is_held:
            yield
            return

    # Waiting, and systems with no `flock`, are left to the library.
    from syncd.base.locks import hold_lock

    with hold_lock(file, _TIMEOUT_SECONDS, busy):
        yield


@contextmanager
def _try_flock(file: str) -> Iterator[bool]:
    """Take the lock if it is free, and yield whether it was."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Some releases of `filelock` delete the file as they let go of it.
            is_held = os.fstat(descriptor).st_nlink > 0
        except OSError:
            is_held = False
        yield is_held
    finally:
        os.close(descriptor)
