"""Run commands in forks of a process that has loaded syncd, so that hundreds cost little."""

import atexit
import contextlib
import importlib
import io
import json
import os
import pkgutil
import resource
import select
import signal
import subprocess
import sys
import time
import traceback
from typing import NamedTuple

QUIET_SECONDS = 1


class Ended(NamedTuple):
    code: int | None  # None if it did not get as far as answering
    out: str
    err: str
    writes: list[float]  # how long it held the records' lock or an index's, each time
    was_killed: bool
    was_writing: bool

    @property
    def reply(self):
        assert self.code == 0, self
        return json.loads(self.out)

    @property
    def error(self):
        assert self.code == 3, self
        error = json.loads(self.out)["error"]
        assert error["hint"], self
        return error


class Forks:
    """`backend` is the one that a store begins with: git or libgit2."""

    def __init__(self, backend):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._parent = subprocess.Popen([sys.executable, "-P", __file__, backend], **pipes)

    def run(self, repo, *arguments, kill=None, largest_file=None):
        """`kill` is (which write, seconds into it, whether the whole group)."""
        request = [
            ["-C", str(repo.path), "--json", *map(str, arguments)],
            dict(os.environ),
            kill,
            largest_file,
        ]
        print(json.dumps(request), file=self._parent.stdin, flush=True)
        return Ended(*json.loads(self._parent.stdout.readline()))

    def close(self):
        self._parent.communicate()


def _load(backend):
    import sqlite_utils  # noqa: F401

    import syncd

    for module in pkgutil.walk_packages(syncd.__path__, "syncd."):
        if not module.name.startswith(("syncd.mcp", "syncd.__main__", "syncd.storage.git.libgit")):
            importlib.import_module(module.name)
    if backend == "libgit2":
        importlib.import_module("syncd.storage.git.libgit")
    assert ("pygit2" in sys.modules) == (backend == "libgit2")


def _be_the_command(pipe, arguments, environment, largest_file):
    from filelock import FileLock

    from syncd.cli.main import run
    from syncd.storage.index.database import Database
    from syncd.storage.records import journal

    def tell(*event):
        os.write(pipe, json.dumps(event).encode() + b"\n")

    class ToldLock(FileLock):
        def acquire(self, *given, **named):
            super().acquire(*given, **named)
            tell("begin", time.monotonic())

        def release(self, *given, **named):
            if self.is_locked:
                tell("end", time.monotonic())
            super().release(*given, **named)

    @contextlib.contextmanager
    def told_writing(database, writing=Database.writing):
        with writing(database):
            tell("begin", time.monotonic())
            yield
        tell("end", time.monotonic())

    journal.FileLock, Database.writing = ToldLock, told_writing
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.stdin, sys.stdout, sys.stderr = None, io.StringIO(), io.StringIO()
    try:
        code = run(arguments)
    except BaseException:
        code = 99
        traceback.print_exc()
    tell("answer", code, sys.stdout.getvalue(), sys.stderr.getvalue())
    atexit._run_exitfuncs()


def _watch(pid, pipe, kill, is_endless):
    """Kill the child before it is reaped, so its id cannot have gone to another process."""
    said = b""
    while not (kill and said.count(b'["begin"') > kill[0]):
        is_waiting = is_endless and b'["end"' in said
        if not select.select([pipe], [], [], QUIET_SECONDS if is_waiting else 120)[0]:
            os.kill(pid, signal.SIGKILL)
            break
        if not (more := os.read(pipe, 2**20)):
            break
        said += more
    else:
        time.sleep(kill[1])
        (os.killpg if kill[2] else os.kill)(pid, signal.SIGKILL)
    while more := os.read(pipe, 2**20):
        said += more
    was_killed = os.WIFSIGNALED(os.waitpid(pid, 0)[1])
    answer, begun, writes = [None, "", ""], [], []
    for kind, *rest in map(json.loads, said.split(b"\n")[:-1]):
        if kind == "answer":
            answer = rest
        elif kind == "begin":
            begun.append((len(writes), rest[0]))
            writes.append(0)
        elif begun:
            number, since = begun.pop()
            writes[number] = rest[0] - since
    return Ended(*answer, writes, was_killed, bool(begun))


if __name__ == "__main__":
    _load(sys.argv[1])
    for line in sys.stdin:
        arguments, environment, kill, largest_file = json.loads(line)
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            try:
                _be_the_command(writing, arguments, environment, largest_file)
            finally:
                os._exit(0)
        os.close(writing)
        print(
            json.dumps(_watch(pid, reading, kill, arguments[-2:] == ["daemon", "run"])), flush=True
        )
        os.close(reading)
