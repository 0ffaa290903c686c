"""Asks Linux whether anything has changed in some folders.

The kernel queues an event before the write that caused it returns, so the answer is never late.
watchdog hands events over from a thread, and cannot promise that.
"""

import ctypes
import os
import sys
from contextlib import suppress

import psutil

# From <sys/inotify.h>: MODIFY, ATTRIB, CLOSE_WRITE, both MOVEDs, CREATE, DELETE and both SELFs.
_CHANGES = 0xFCE
# On others, such as NFS or a folder shared with a virtual machine, a change may give no event.
_LOCAL_FILE_SYSTEMS = ("btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs")


def can_watch(folder: str) -> bool:
    if sys.platform != "linux":
        return False
    kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    while folder not in kinds and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return kinds.get(folder) in _LOCAL_FILE_SYSTEMS


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = _check(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def watch(self, folder: str) -> None:
        """Watch a folder's own entries. To do so twice does no harm."""
        _check(self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _CHANGES))

    def take_changes(self) -> bool:
        """Return whether anything has changed since the last call. An overflow is an event too."""
        has_changed = False
        with suppress(BlockingIOError):
            while os.read(self._descriptor, 2**16):
                has_changed = True
        return has_changed

    def close(self) -> None:
        os.close(self._descriptor)


def _check(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
