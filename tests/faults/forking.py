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
CHUNK_BYTES = 2**20


class Kill(NamedTuple):
    """When to kill a command."""

    write: int  # during which of its writes, from 0
    seconds: float  # how far into that write
    is_whole_group: bool


class Ended(NamedTuple):
    """How a command ended."""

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
    """A process that forks for each command. Stores begin with `backend`: git or libgit2."""

    def __init__(self, backend):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._parent = subprocess.Popen([sys.executable, "-P", __file__, backend], **pipes)

    def run(self, repo, *arguments, kill=None, largest_file=None):
        """Run a command in a fork, with files limited to `largest_file` bytes."""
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


def _import_everything(backend):
    import sqlite_utils  # noqa: F401

    import syncd

    for module in pkgutil.walk_packages(syncd.__path__, "syncd."):
        if not module.name.startswith(("syncd.mcp", "syncd.__main__", "syncd.storage.git.libgit")):
            importlib.import_module(module.name)
    if backend == "libgit2":
        importlib.import_module("syncd.storage.git.libgit")
    assert ("pygit2" in sys.modules) == (backend == "libgit2")


def _run_in_child(pipe, arguments, environment, largest_file):
    from syncd.cli.main import run
    from syncd.storage.index.database import Database
    from syncd.storage.records import journal

    def report(*event):
        os.write(pipe, json.dumps(event).encode() + b"\n")

    @contextlib.contextmanager
    def report_holding(file, hold=journal.hold_records_lock):
        with hold(file):
            report("begin", time.monotonic())
            try:
                yield
            finally:
                report("end", time.monotonic())

    @contextlib.contextmanager
    def report_writing(database, writing=Database.writing):
        with writing(database):
            report("begin", time.monotonic())
            yield
        report("end", time.monotonic())

    journal.hold_records_lock = report_holding
    Database.writing = report_writing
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
    report("answer", code, sys.stdout.getvalue(), sys.stderr.getvalue())
    atexit._run_exitfuncs()


def _watch(pid, pipe, kill, is_endless):
    """Read the child's events until it ends, and return how it did.

    It is killed before it is reaped, so its id cannot have gone to another process.
    """
    received = _read_until_end_or_kill(pid, pipe, kill, is_endless)
    for chunk in iter(lambda: os.read(pipe, CHUNK_BYTES), b""):
        received += chunk
    _, status = os.waitpid(pid, 0)
    events = [json.loads(line) for line in received.split(b"\n")[:-1]]
    return _summarize_events(events, was_killed=os.WIFSIGNALED(status))


def _read_until_end_or_kill(pid, pipe, kill, is_endless):
    received = b""
    while kill is None or received.count(b'["begin"') <= kill.write:
        is_idle = is_endless and b'["end"' in received
        readable, _, _ = select.select([pipe], [], [], QUIET_SECONDS if is_idle else 120)
        if not readable:
            os.kill(pid, signal.SIGKILL)
            return received
        chunk = os.read(pipe, CHUNK_BYTES)
        if not chunk:
            return received
        received += chunk
    time.sleep(kill.seconds)
    if kill.is_whole_group:
        os.killpg(pid, signal.SIGKILL)
    else:
        os.kill(pid, signal.SIGKILL)
    return received


def _summarize_events(events, was_killed):
    answer = [None, "", ""]
    open_writes = []
    writes = []
    for kind, *values in events:
        if kind == "answer":
            answer = values
        elif kind == "begin":
            open_writes.append((len(writes), values[0]))
            writes.append(0)
        elif open_writes:
            number, began = open_writes.pop()
            writes[number] = values[0] - began
    return Ended(*answer, writes, was_killed, was_writing=bool(open_writes))


def _serve_request(arguments, environment, kill, largest_file):
    read_end, write_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            _run_in_child(write_end, arguments, environment, largest_file)
        finally:
            os._exit(0)
    os.close(write_end)
    is_endless = arguments[-2:] == ["daemon", "run"]
    ended = _watch(pid, read_end, Kill(*kill) if kill else None, is_endless)
    os.close(read_end)
    return ended


if __name__ == "__main__":
    _import_everything(sys.argv[1])
    for request in sys.stdin:
        print(json.dumps(_serve_request(*json.loads(request))), flush=True)
