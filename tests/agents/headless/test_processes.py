"""However a conversation ends, the agent and all that it started end with it."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from syncd.agents.headless.conversation import Ending
from tests.repos import eventually

# One child leaves its group and its parent. Another drops its variables and ignores SIGTERM.
CHILDREN = """
(setsid sleep 600 & echo $! >> pids)
setsid env -i sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 600' &
echo $$ >> pids
until [ $(wc -l < pids) = 3 ]; do sleep 0.01; done
echo begun; touch begun
"""


def wait_for_start(repo):
    eventually((repo.path / "begun").exists)


def list_survivors(repo):
    survivors = []
    for pid in (repo.path / "pids").read_text().split():
        try:
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                survivors.append(pid)
        except psutil.NoSuchProcess:
            pass
    return survivors


def test_a_child_in_the_background_ends_with_its_agent(talk, repo):
    conversation = talk.run_script("(setsid sleep 600 & echo $! > pids)")
    assert conversation.ending == Ending.FINISHED
    assert eventually(lambda: not list_survivors(repo))


def test_a_cancelled_conversation_keeps_what_was_printed(talk, repo):
    threading.Thread(target=lambda: (wait_for_start(repo), talk.runtime.cancelled.set())).start()
    conversation = talk.run_script(f"{CHILDREN}\nwait")
    assert (conversation.ending, conversation.output) == (Ending.CANCELLED, "begun")
    assert eventually(lambda: not list_survivors(repo))


def test_an_entrys_timeout_ends_it(talk):
    talk.approve(own={"command": ["sleep", "600"], "timeout": 0.1})
    conversation = talk.run("own")
    assert conversation.ending == Ending.TIMED_OUT
    assert conversation.problem == "own ran for more than 0.1 s"


def test_an_agent_that_prints_without_end_is_stopped(talk, monkeypatch):
    monkeypatch.setattr("syncd.agents.headless.watch._LARGEST_STREAM_MIB", 1)
    conversation = talk.run_script("while :; do head -c 100000 /dev/zero >&2; sleep 0.01; done")
    assert conversation.ending == Ending.FAILED
    assert conversation.problem == "own printed more than 1 MiB"


def test_a_command_that_the_agents_own_syncd_started_ends_too(talk, repo):
    start = (
        "from syncd.effects.commands import *; import os\n"
        "script = '(setsid sleep 600 & echo $! > pids); touch begun; sleep 600'\n"
        "with start_program(Launch('sh', ['sh', '-c', script], '.', os.environ, '')) as running:\n"
        "    running.child.wait()"
    )
    talk.approve(own={"command": [sys.executable, "-c", start]})
    threading.Thread(target=lambda: (wait_for_start(repo), talk.runtime.cancelled.set())).start()
    talk.run("own")
    assert eventually(lambda: not list_survivors(repo))


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_agent_and_its_children_die_with_syncd(talk, repo, tmp_path, name):
    talk.approve(own={"command": ["sh", "-c", f"{CHILDREN}\nwait"]})
    (tmp_path / "request.json").write_text("{}")
    program = Path(__file__).with_name("converse.py")
    command = [sys.executable, "-P", program, "own", tmp_path / "request.json"]
    with subprocess.Popen(command, cwd=repo.path, stderr=subprocess.DEVNULL) as syncd:
        wait_for_start(repo)
        syncd.send_signal(getattr(signal, name))
    assert eventually(lambda: not list_survivors(repo))
