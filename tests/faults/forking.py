"""Run commands in forks of a process that has loaded syncd, so that hundreds cost little."""

import atexit
import contextlib
import gc
import importlib
import io
import itertools
import json
import os
import pkgutil
import resource
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter, defaultdict
from typing import NamedTuple

QUIET_SECONDS = 1
CHUNK_BYTES = 2**20
# The modules, and the types of objects, through which Python reaches a file or a process.
SYSTEM_MODULES = ("posix", "io", "_io", "fcntl", "sqlite3", "_posixsubprocess", "_pygit2")


class Kill(NamedTuple):
    """When to kill a command."""

    write: int  # during which of its writes, from 0
    seconds: float  # how far into that write
    is_whole_group: bool
    # In place of `seconds`: before which of that write's calls to the system. Load cannot move it.
    call: int | None = None


class Ended(NamedTuple):
    """How a command ended."""

    code: int | None  # None if it did not get as far as answering
    out: str
    err: str
    writes: list[float]  # how long each write took
    calls: list[int]  # each write's calls to the system, if a Kill with a `call` had them counted
    was_killed: bool
    killed_in: str | None  # the kind of write: records, index, file, library or remote

    @property
    def was_writing(self):
        return self.killed_in is not None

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
    """A process that forks for each command. Stores begin with `backend`: git or libgit2.

    Threads may share it, and their commands run at the same time.
    """

    def __init__(self, backend):
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._parent = subprocess.Popen([sys.executable, "-P", __file__, backend], stdin=theirs)
        self._lines = {}  # by thread

    def run(self, repo, *arguments, kill=None, largest_file=None):
        """Run a command in a fork, with files limited to `largest_file` bytes."""
        request = [
            ["-C", str(repo.path), "--json", *map(str, arguments)],
            dict(os.environ),
            kill,
            largest_file,
        ]
        line = self._open_line()
        print(json.dumps(request), file=line, flush=True)
        return Ended(*json.loads(line.readline()))

    def close(self):
        for line in self._lines.values():
            line.close()
        self._socket.shutdown(socket.SHUT_WR)
        self._socket.close()
        self._parent.wait()

    def _open_line(self):
        """Return this thread's connection to a fork that serves it alone."""
        thread = threading.get_ident()
        if thread not in self._lines:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                socket.send_fds(self._socket, [b"."], [theirs.fileno()])
                self._lines[thread] = ours.makefile("rw")
        return self._lines[thread]


def _import_everything(backend):
    import filelock  # noqa: F401

    import syncd

    for module in pkgutil.walk_packages(syncd.__path__, "syncd."):
        if not module.name.startswith(("syncd.mcp", "syncd.__main__", "syncd.storage.git.libgit")):
            importlib.import_module(module.name)
    if backend == "libgit2":
        importlib.import_module("syncd.storage.git.libgit")
    assert ("pygit2" in sys.modules) == (backend == "libgit2")


class _Reporter:
    """Tells the parent when each write begins and ends, and carries out a kill at a `call`."""

    def __init__(self, pipe, kill):
        self._pipe = pipe
        self._kill = kill
        self._numbers = itertools.count()
        self._open_writes = defaultdict(list)  # by thread
        self._calls = Counter()

    def report(self, *event):
        os.write(self._pipe, json.dumps(event).encode() + b"\n")

    def begin(self, kind):
        sys.setprofile(None)
        number = next(self._numbers)
        self._open_writes[threading.get_ident()].append(number)
        self.report("begin", kind, number, time.monotonic())
        self._resume_counting()

    def end(self, kind):
        sys.setprofile(None)
        number = self._open_writes[threading.get_ident()].pop()
        self.report("end", kind, number, time.monotonic(), self._calls[number])
        self._resume_counting()

    @contextlib.contextmanager
    def writing(self, kind):
        self.begin(kind)
        try:
            yield
        finally:
            self.end(kind)

    def _resume_counting(self):
        is_counted = self._kill and self._kill.call is not None
        if is_counted and self._open_writes[threading.get_ident()]:
            sys.setprofile(self._count_call)

    def _count_call(self, frame, event, function):
        if event != "c_call":
            return
        if (function.__module__ or type(function.__self__).__module__) not in SYSTEM_MODULES:
            return
        if function is os.fspath:
            return
        number = self._open_writes[threading.get_ident()][-1]
        if (number, self._calls[number]) == (self._kill.write, self._kill.call):
            _send_kill(os.getpid(), self._kill)
        self._calls[number] += 1


def _report_writes(reporter):
    from syncd.base import files
    from syncd.operations.libraries.edit import LibraryEdit
    from syncd.storage.git import remotes
    from syncd.storage.index.database import Database
    from syncd.storage.records import journal

    @contextlib.contextmanager
    def hold_records(file, hold=journal.hold_records_lock):
        with hold(file), reporter.writing("records"):
            yield

    @contextlib.contextmanager
    def write_index(database, writing=Database.writing):
        with contextlib.ExitStack() as until_committed, writing(database):
            until_committed.enter_context(reporter.writing("index"))
            yield

    journal.hold_records_lock = hold_records
    Database.writing = write_index
    files.create = reporter.writing("file")(files.create)
    files.replace = reporter.writing("file")(files.replace)
    LibraryEdit.write = reporter.writing("library")(LibraryEdit.write)
    for name in ("fetch", "push"):
        setattr(remotes.Remote, name, reporter.writing("remote")(getattr(remotes.Remote, name)))


def _send_kill(pid, kill):
    if kill.is_whole_group:
        os.killpg(pid, signal.SIGKILL)
    else:
        os.kill(pid, signal.SIGKILL)


def _run_in_child(reporter, arguments, environment, largest_file):
    from syncd.cli.main import run

    _report_writes(reporter)
    os.setpgid(0, 0)  # Not a session, which Linux would give a share of its own, however nice.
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
    reporter.report("answer", code, sys.stdout.getvalue(), sys.stderr.getvalue())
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
    is_timed = kill is not None and kill.call is None
    while not is_timed or received.count(b'["begin"') <= kill.write:
        is_idle = is_endless and b'["end", "index"' in received
        readable, _, _ = select.select([pipe], [], [], QUIET_SECONDS if is_idle else 120)
        if not readable:
            os.kill(pid, signal.SIGKILL)
            return received
        chunk = os.read(pipe, CHUNK_BYTES)
        if not chunk:
            return received
        received += chunk
    time.sleep(kill.seconds)
    _send_kill(pid, kill)
    return received


def _summarize_events(events, was_killed):
    answer = [None, "", ""]
    open_writes = {}
    writes = {}
    calls = {}
    for event, *values in events:
        if event == "answer":
            answer = values
            continue
        kind, number, moment, *counted = values
        if event == "begin":
            open_writes[number] = (kind, moment)
            writes[number] = calls[number] = 0
        else:
            writes[number] = moment - open_writes.pop(number)[1]
            [calls[number]] = counted
    killed_in = open_writes.popitem()[1][0] if open_writes else None
    return Ended(*answer, list(writes.values()), list(calls.values()), was_killed, killed_in)


def _serve_request(arguments, environment, kill, largest_file):
    kill = Kill(*kill) if kill else None
    read_end, write_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            _run_in_child(_Reporter(write_end, kill), arguments, environment, largest_file)
        finally:
            os._exit(0)
    os.close(write_end)
    is_endless = arguments[-2:] == ["daemon", "run"]
    ended = _watch(pid, read_end, kill, is_endless)
    os.close(read_end)
    return ended


def _serve_line(descriptor):
    os.set_inheritable(descriptor, False)
    with socket.socket(fileno=descriptor).makefile("rw") as line:
        while True:
            request = line.readline()
            if not request:
                return
            print(json.dumps(_serve_request(*json.loads(request))), file=line, flush=True)


def _serve_lines():
    """Fork a server for each connection that arrives on stdin, until that is closed."""
    arrivals = socket.socket(fileno=os.dup(0))
    while True:
        _, descriptors, _, _ = socket.recv_fds(arrivals, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            _serve_line(descriptors[0])
            os._exit(0)
        os.close(descriptors[0])


if __name__ == "__main__":
    _import_everything(sys.argv[1])
    gc.freeze()  # A fork that collects would copy every page.
    _serve_lines()
