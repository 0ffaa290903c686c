"""A call that the thin client hands to the daemon gives what click gives with no daemon."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from syncd.base.client import socket
from syncd.base.location import locate
from syncd.setup.git_hooks.scripts import GUARDS
from tests.repos import eventually

# Each prints the modules that it has loaded, where the real entry point would exit.
LAUNCH = """
import os, sys
from syncd.cli.launch import main
def leave(code, leave=os._exit):
    with open(os.environ["MODULES"], "w") as stream:
        print(*sys.modules, file=stream)
    leave(code)
os._exit = sys.exit = leave
main()
"""
CLICK = "import sys; from syncd.cli.main import run; sys.exit(run(sys.argv[1:]))"
HEAVY = {"click", "pygit2", "yaml", "jsonschema", "jsonschema_rs", "rich", "filelock", "tempfile"}
FILES = {
    "directives/a.yaml": "description: Café \U0001f600\n",
    "directives/b.yaml": "description: Two\n",
    "paths/p.yaml": "steps:\n  - {directive: a, edits: [src/**]}\n  - b\n",
}


@pytest.fixture
def walking(repo):
    repo.commit(FILES)
    repo.syncd("start", "p")
    return repo


@pytest.fixture
def served(walking):
    walking.syncd("daemon", "start")
    eventually(lambda: any(walking.syncd("daemon", "status")["worktrees"].values()))
    return walking


def call(repo, program, arguments, variables=None, payload=None, **streams):
    modules = repo.path.parent / "modules"
    ran = subprocess.run(
        [sys.executable, "-P", "-c", program, *arguments],
        cwd=repo.path,
        env=os.environ | {"MODULES": str(modules)} | (variables or {}),
        input=json.dumps(payload).encode(),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )
    return ran.returncode, ran.stdout, ran.stderr


def list_modules(repo):
    return set((repo.path.parent / "modules").read_text().split())


def was_thin(repo):
    return "syncd.base.errors" not in list_modules(repo)


def call_both(repo, arguments, variables=None, payload=None, call=call):
    thin = call(repo, LAUNCH, arguments, variables, payload)
    alone = (variables or {}) | {"SYNCD_NO_DAEMON": "1"}
    return thin, call(repo, CLICK, arguments, alone, payload)


def call_at_terminal(repo, *arguments):
    reader, writer = pty.openpty()
    code, _, _ = call(repo, *arguments, stdout=writer, stderr=writer)
    os.close(writer)
    with open(reader, "rb", buffering=0) as stream:
        return code, stream.read(2**16)


def before_tool(repo, tool, **arguments):
    return {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "cwd": str(repo.path),
        "tool_name": tool,
        "tool_input": arguments,
    }


def test_next_is_the_same_through_the_daemon(served):
    served.commit({"directives/broken.yaml": "["})  # For a warning,
    served.write({"directives/b.yaml": "description: Edited\n"})  # and a note.
    for arguments, variables in [
        (["next"], {}),
        (["--json", "-C", "paths", "next", "-C", ".."], {}),
        (["next", "--project", "other"], {}),
        (["next", "-C", "missing"], {}),
        (["next"], {"SYNCD_PROJECT": "other"}),
        (["next", "--from", "nothing", "--project", "other"], {}),
        (["next", "--from", "nothing", "--json"], {}),
        (["next", "--project", "\udcff"], {}),
    ]:
        thin, ordinary = call_both(served, arguments, variables)
        assert thin == ordinary
        assert was_thin(served), arguments


@pytest.mark.parametrize(
    ("arguments", "variables", "has_colour"),
    [(["next"], {}, True), (["next"], {"NO_COLOR": "1"}, False), (["next", "--json"], {}, False)],
)
def test_a_terminal_gets_the_same_through_the_daemon(served, arguments, variables, has_colour):
    thin, ordinary = call_both(served, arguments, variables, call=call_at_terminal)
    assert thin == ordinary
    assert was_thin(served)
    assert (b"\x1b[" in thin[1]) == has_colour


def test_what_the_daemon_cannot_do_runs_in_the_caller(served):
    for arguments, variables in [
        (["next"], {"PYTHONIOENCODING": "latin-1"}),
        (["next"], {"GIT_DIR": "missing"}),
        (["next"], {"SYNCD_RUN": locate(str(served.path)).common_dir}),
    ]:
        thin, ordinary = call_both(served, arguments, variables)
        assert thin == ordinary
        assert not was_thin(served), variables


def test_a_full_stdout_is_reported_the_same(served):
    with open("/dev/full", "wb") as full:
        thin = call(served, LAUNCH, ["next"], stdout=full)
        assert thin == call(served, CLICK, ["next"], stdout=full)


def test_the_guard_is_the_same_through_the_daemon(served):
    denials = 0
    for payload in [
        before_tool(served, "Write", file_path="src/cart.py"),
        before_tool(served, "Write", file_path="README.md"),
        before_tool(served, "Bash", command="make test"),
        before_tool(served, "Bash", command="git commit --no-verify"),
    ]:
        thin, ordinary = call_both(served, ["guard", "claude"], payload=payload)
        assert thin == ordinary
        assert was_thin(served), payload
        denials += b"deny" in thin[1]
    assert denials == 2


def test_a_payload_that_the_daemon_does_not_take_is_still_read(served):
    for payload in [
        before_tool(served, "Write", file_path="README.md", content="x" * 2**21),
        before_tool(served, "Bash") | {"hook_event_name": "SessionStart"},
        "no object",
    ]:
        thin, ordinary = call_both(served, ["guard", "claude"], payload=payload)
        assert thin == ordinary != (0, b"", b"")
        assert not was_thin(served)


def test_the_guards_note_names_the_callers_ancestors(served):
    payload = before_tool(served, "Bash", command="syncd done a") | {"model": "small"}
    call(served, LAUNCH, ["guard", "codex"], payload=payload)
    (note,) = served.path.glob(".git/syncd/callers/shell-*")
    assert was_thin(served)
    assert json.loads(note.read_text())["ancestors"][:2] == [os.getpid(), os.getppid()]


def test_the_thin_client_loads_next_to_nothing(served):
    probe = [sys.executable, "-c", "import sys; print(*sys.modules)"]
    at_start = set(subprocess.run(probe, capture_output=True, text=True).stdout.split())
    call(served, LAUNCH, ["next"])
    loaded = {name for name in list_modules(served) - at_start if not name.startswith("syncd")}
    assert loaded <= {"_socket", "atexit", "gc", "zlib"}


def test_with_no_daemon_the_hot_paths_load_no_heavy_library(walking):
    walking.commit({".syncd.yaml": "format: 1\nrequire: [{files: [src/**], paths: [p]}]\n"})
    walking.git("switch", "-qc", "work")
    walking.commit({"notes.txt": ""})
    walking.syncd("next")
    edit = before_tool(walking, "Write", file_path="src/cart.py")
    for arguments in (["next"], ["guard", "claude"]):
        call(walking, LAUNCH, arguments, payload=edit)
        assert not {*HEAVY, "msgspec", "pathspec", "hashlib"} & list_modules(walking), arguments


@pytest.mark.parametrize("hook", GUARDS)
@pytest.mark.parametrize(("text", "exit_code"), [("description: Edited\n", 0), ("[", 1)])
def test_a_commit_hook_gives_the_same_without_click(walking, hook, text, exit_code):
    walking.write({"directives/b.yaml": text})
    walking.git("add", "directives")
    plain, ordinary = call_both(walking, ["hooks", "run", hook])
    assert plain == ordinary
    assert plain[0] == exit_code
    assert "click" not in list_modules(walking)


def test_a_check_of_one_staged_directive_loads_only_what_it_needs(walking):
    walking.write({"directives/b.yaml": "description: Edited\n"})
    walking.git("add", "directives")
    call(walking, LAUNCH, ["check", "--staged"])
    unneeded = {"syncd.storage.index.records", "syncd.repo.instruction_warnings", "csv", "tomllib"}
    unneeded |= {"msgspec", "syncd.core.definitions.instructions.kinds"}
    assert not unneeded & list_modules(walking)


def test_with_no_daemon_every_process_guesses_the_same_folders(walking):
    guesses = set()
    for seed in "1234":
        call(walking, LAUNCH, ["next"], {"PYTHONHASHSEED": seed})
        guesses.add((walking.path / ".git/syncd/index/pathspecs").read_bytes())
    assert len(guesses) == 1


def test_with_no_daemon_a_wrong_guess_of_the_folders_costs_no_note(walking):
    walking.write({"directives/b.yaml": "description: Edited\n"})
    walking.write({".git/syncd/index/pathspecs": "elsewhere\0"})
    wrong, right = walking.run("next"), walking.run("next")
    assert wrong == right
    assert "directives/b.yaml" in right.err


@pytest.mark.parametrize("arguments", [["show", "b"], ["sql", "select 1"], ["status"]])
def test_a_frozen_daemon_is_waited_for_once(served, monkeypatch, arguments):
    waits = []

    class Socket(socket._socket.socket):
        def recv(self, size):
            waits.append(self.gettimeout())
            raise TimeoutError

    pid = served.syncd("daemon", "status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(socket._socket, "socket", Socket)
            served.syncd(*arguments)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert len(waits) > 1
    assert sum(waits) <= socket.PATIENCE_SECONDS + 0.2


def test_a_plain_call_waits_for_work_that_it_no_longer_needs(walking):
    program = """
import time
from syncd.base.together import Task
from syncd.cli import launch
def tidy_up():
    time.sleep(0.2)
    print("tidied", flush=True)
launch._run = lambda _: Task(tidy_up) and 0
launch.main()
"""
    assert call(walking, program, ["next"]) == (0, b"tidied\n", b"")
