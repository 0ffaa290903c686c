"""Tells whether anything but syncd has changed an index, without reading the index.

After each write, the log is folded into the file, and the file's size and time are noted beside
it. That note is the seal. While it is there, the file must match it and the log must be empty.
A writer lifts it first, so there is none during a write, or after a writer was killed.
"""

import contextlib
import os
import time

SEAL_SUFFIX = ".seal"

# Longer than any file system's tick, so that even the very next write changes the file's time.
_BACKDATING_NANOSECONDS = 3 * 10**9


def is_sealed(file: str) -> bool:
    return bool(_read_seal(file))


def is_seal_broken(file: str) -> bool:
    seal = _read_seal(file)
    if not seal:
        return False
    if seal.partition(b"\n")[0] == _describe(file) and is_log_empty(file):
        return False
    # A writer may have lifted it a moment ago. No two seals are alike.
    return _read_seal(file) == seal


def lift_seal(file: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(file + SEAL_SUFFIX)


def put_seal(file: str) -> None:
    """Seal an index whose log is empty. The caller holds its write lock."""
    earlier = time.time_ns() - _BACKDATING_NANOSECONDS
    with contextlib.suppress(PermissionError):  # Only its owner may.
        os.utime(file, ns=(earlier, earlier))
    with open(file + SEAL_SUFFIX, "wb") as stream:
        stream.write(b"%s\n%s\n" % (_describe(file), os.urandom(8).hex().encode()))


def is_log_empty(file: str) -> bool:
    try:
        return os.stat(file + "-wal").st_size == 0
    except FileNotFoundError:
        return True


def _describe(file: str) -> bytes:
    try:
        stat = os.stat(file)
    except FileNotFoundError:
        return b"absent"
    return b"%d %d" % (stat.st_size, stat.st_mtime_ns)


def _read_seal(file: str) -> bytes:
    try:
        with open(file + SEAL_SUFFIX, "rb") as stream:
            return stream.read()
    except OSError:
        return b""
