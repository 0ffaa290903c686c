"""A command dies with syncd."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.chains.building import criterion
from tests.evals.suites import case, python
from tests.repos import SYNCD, eventually
from tests.triggers.building import MANUAL, activate, directive, helper

# It starts a grandchild in a session of its own, names both, and ends when told to.
SLOW = python("""
import os, subprocess, time
notes = os.environ["NOTES"]
grandchild = subprocess.Popen(["sleep", "60"], start_new_session=True)
open(notes + "/draft", "w").write(f"{os.getpid()} {grandchild.pid}")
os.rename(notes + "/draft", notes + "/pids")
while not os.path.exists(notes + "/finish"):
    time.sleep(0.05)
grandchild.kill()
""")


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """The folder through which the slow command and the test talk."""
    monkeypatch.setenv("NOTES", str(tmp_path))
    monkeypatch.setenv("SYNCD_TRUST", "all")
    yield tmp_path
    (tmp_path / "finish").touch()


@pytest.fixture
def gated(repo, notes):
    """A walk at the step `d`, whose check is slow."""
    step = {"description": "D", "acceptance_criteria": [criterion("x", {"command": SLOW})]}
    repo.commit({"directives/d.yaml": step, "paths/p.yaml": "steps: [d]\n"})
    repo.syncd("start")
    return repo


def wait_for_commands(notes):
    eventually((notes / "pids").exists)
    return [psutil.Process(int(pid)) for pid in (notes / "pids").read_text().split()]


def have_ended(processes):
    try:
        return all(not child.is_running() or child.status() == "zombie" for child in processes)
    except psutil.NoSuchProcess:
        return False  # It went between the two questions, so ask again.


def call_library(repo, preamble):
    code = f"import os, signal, syncd\n{preamble}\nsyncd.open('.').done('d')"
    return subprocess.Popen(python(code), cwd=repo.path, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGKILL"])
def test_a_check_and_its_child_die_with_syncd(gated, notes, name):
    with gated.spawn("done", "d") as syncd:
        commands = wait_for_commands(notes)
        syncd.send_signal(getattr(signal, name))
    assert eventually(lambda: have_ended(commands))


def test_a_gate_that_a_signal_ended_uses_no_retry(gated, notes):
    with gated.spawn("done", "d") as syncd:
        wait_for_commands(notes)
        syncd.terminate()
    assert gated.column("select count(*) from records") == [1]


@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
@pytest.mark.parametrize(
    ("subject", "assertion"), [(SLOW, {"equals": ""}), (["cat"], "Good")], ids=["subject", "judge"]
)
def test_an_eval_leaves_nothing_behind(repo, notes, monkeypatch, subject, assertion, name):
    config = {"format": 1, "judge": "j", "models": {"j": {"command": SLOW}}}
    suite = {"subject": {"command": subject}, "cases": [case("a", assertion)]}
    repo.commit({".syncd.yaml": config, "evals/s.yaml": suite})
    monkeypatch.setenv("TMPDIR", str(notes))
    with repo.spawn("eval") as syncd:
        commands = wait_for_commands(notes)
        folder = commands[0].cwd()
        syncd.send_signal(getattr(signal, name))
    assert eventually(lambda: have_ended(commands) and not os.path.exists(folder))


def test_a_helper_dies_with_its_firing(repo, notes):
    activate(repo, helper("slow", command=SLOW) | directive(MANUAL, "slow"))
    with repo.spawn("fire", "d") as syncd:
        commands = wait_for_commands(notes)
        syncd.terminate()
    assert eventually(lambda: have_ended(commands))


def test_an_ignored_hangup_stays_ignored(repo, notes):
    cases = [case("a", {"equals": ""})]
    repo.commit({"evals/s.yaml": {"subject": {"command": SLOW}, "cases": cases}})
    with subprocess.Popen(["nohup", *SYNCD, "eval"], cwd=repo.path) as syncd:
        wait_for_commands(notes)
        syncd.send_signal(signal.SIGHUP)
        (notes / "finish").touch()
    assert syncd.returncode == 0


def test_a_check_dies_with_the_mcp_server(gated, notes):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "done", "arguments": {"step": "d"}}},
    ]
    with gated.spawn("mcp", stdin=subprocess.PIPE) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        commands = wait_for_commands(notes)
        server.terminate()
    assert eventually(lambda: have_ended(commands))


def test_a_check_dies_with_a_program_that_calls_syncd(gated, notes):
    with call_library(gated, "") as program:
        commands = wait_for_commands(notes)
        program.terminate()
    assert eventually(lambda: have_ended(commands))


def test_a_program_that_calls_syncd_keeps_its_signal_handler(gated, notes):
    preamble = "signal.signal(signal.SIGTERM, lambda *_: os.write(1, b'mine'))"
    with call_library(gated, preamble) as program:
        wait_for_commands(notes)
        program.terminate()
        (notes / "finish").touch()
        assert program.stdout.read() == "mine"
    assert program.returncode == 0


def test_a_scratch_folder_goes_though_a_forked_child_lives_on(tmp_path):
    code = """
import os, sys
from syncd.effects.leftovers import scratch_folder
with scratch_folder() as folder:
    if os.fork() == 0:
        sys.stdin.read()
        os._exit(0)
    print(folder, flush=True)
    os.kill(os.getpid(), 9)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as program:
        folder = program.stdout.readline().strip()
        assert folder
        assert eventually(lambda: not os.path.exists(folder))
