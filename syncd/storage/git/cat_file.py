"""Reads objects one at a time, from a `git cat-file` that keeps running."""

import contextlib
import os
import subprocess
import threading
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.sizes import require_readable


class GitObject(NamedTuple):
    id: str
    kind: str
    content: bytes


class CatFile:
    """One child process, which threads take turns on. It is started again whenever it has gone."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def read(self, name: str, limit: int) -> GitObject | None:
        """Return the object that an id or a ref names, if there is one."""
        with self._lock:
            for _ in range(2):
                try:
                    return self._exchange(name, limit)
                except (BrokenPipeError, EOFError):
                    self.close()
                except BaseException:
                    self.close()  # The rest of this answer would be taken for the next.
                    raise
        raise self._explain_failure(name)

    def close(self) -> None:
        with self._lock:
            child = self._child
            self._child = None
            if child:
                with contextlib.suppress(OSError), child:
                    child.kill()

    def _exchange(self, name: str, limit: int) -> GitObject | None:
        if self._child is None:
            arguments = ("--no-replace-objects", "cat-file", "--batch")
            self._child = program.start(self._location, *arguments)
        child = self._child
        assert child.stdin and child.stdout
        child.stdin.write(os.fsencode(name) + b"\n")
        child.stdin.flush()

        header = child.stdout.readline()
        if not header.endswith(b"\n"):
            raise EOFError
        fields = header.split()  # `ID TYPE SIZE`, or `NAME missing`
        if len(fields) != 3:
            return None
        object_id = fields[0].decode()
        size = int(fields[2])
        require_readable(object_id, size, limit)
        content = child.stdout.read(size)
        if child.stdout.read(1) != b"\n":
            raise EOFError
        return GitObject(object_id, fields[1].decode(), content)

    def _explain_failure(self, name: str) -> Fault:
        """Ask git once more, as the errors of the long-running child are not kept."""
        result = program.attempt(self._location, "cat-file", "-e", name)
        stderr = result.stderr.decode(errors="replace").strip()
        if program.is_promisor_failure(stderr):
            return program.promisor_error(stderr)
        return Fault(
            Code.UNREADABLE_REPOSITORY,
            f"git cannot read {name}: {stderr or 'it gave no reason'}",
            "see whether `git status` and `git fsck` work here",
        )
