import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from multiprocessing.connection import Client

import pytest

from syncd.base.location import locate
from tests.repos import Repo, eventually

OTHER_VERSION = """
import syncd.base.version
syncd.base.version.__version__ = "0.0.1"
import sys
from syncd.cli.launch import main
sys.argv[1:] = ["daemon", "run"]
main()
"""


@pytest.fixture
def served(repo):
    repo.commit({"directives/a.yaml": "description: One\n", "paths/p.yaml": "steps: [a]\n"})
    repo.syncd("daemon", "start")
    return repo


def status(repo):
    return repo.syncd("daemon", "status")


def description(repo):
    return repo.syncd("show", "a")["description"]


def compiles_unasked(repo):
    head = repo.git("rev-parse", "HEAD")
    return eventually(lambda: status(repo)["worktrees"].get(str(repo.path)) == head)


def test_it_compiles_whenever_head_moves_in_any_worktree(served):
    for repo in (served, served.worktree("linked")):
        main = repo.git("branch", "--show-current")
        for command in (
            f"checkout -qb topic/{main}",
            "commit -q --allow-empty -m side",
            f"checkout -q {main}",
            "commit -q --allow-empty -m main",
            f"merge -q --no-edit topic/{main}",
            "reset -q --hard HEAD~",
            f"rebase -q topic/{main}",
            "pack-refs --all",
            "checkout -q --detach HEAD~",
            "commit -q --allow-empty -m detached",
        ):
            repo.git(*command.split())
            assert compiles_unasked(repo)
    assert status(served)["requests"] == 0


def test_it_follows_worktrees_as_they_change(served):
    for name in ("first", "second"):
        linked = served.worktree(name)
        linked.git("checkout", "-q", "--detach")
        linked.commit({"directives/a.yaml": f"description: {name}\n"})
        assert compiles_unasked(linked)
        assert (description(linked), description(served)) == (name, "One")
        served.git("worktree", "remove", linked.path)
        assert eventually(lambda: list(status(served)["worktrees"]) == [str(served.path)])


def test_a_read_through_it_loads_no_heavy_library(served):
    probe = "import sys; from syncd.cli.main import run; run(['next']); print(*sys.modules)"
    compiles_unasked(served)
    out = subprocess.run(
        [sys.executable, "-P", "-c", probe], cwd=served.path, capture_output=True, text=True
    ).stdout
    assert out.startswith("idle")
    heavy = {"pygit2", "sqlite3", "yaml", "jsonschema", "rich", "filelock", "msgspec"}
    assert not heavy & set(out.split())


def test_it_never_starts_by_itself(repo):
    repo.syncd("next")
    assert status(repo) == {"running": False}


def test_a_second_daemon_is_not_started(served):
    pid = status(served)["pid"]
    assert served.syncd("daemon", "start")["pid"] == pid
    assert served.refused("daemon", "run")["code"] == "daemon-running"


def test_its_socket_lies_in_a_private_folder(served):
    folder = os.path.dirname(status(served)["socket"])
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700


def test_stopping_it_can_be_repeated(served):
    socket = status(served)["socket"]
    assert served.run("daemon", "stop").out == "Stopped the daemon.\n"
    assert served.run("daemon", "stop").out == "No daemon was running.\n"
    assert not os.path.exists(socket)


def test_a_killed_daemon_needs_no_cleaning_up(served):
    old = status(served)["pid"]
    os.kill(old, signal.SIGKILL)
    served.commit({"directives/a.yaml": "description: Two\n"})
    assert description(served) == "Two"
    assert eventually(lambda: status(served) == {"running": False})
    assert served.syncd("daemon", "start")["pid"] != old


def test_a_frozen_daemon_costs_no_answer(served):
    compiles_unasked(served)
    pid = status(served)["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert description(served) == "One"
    finally:
        os.kill(pid, signal.SIGCONT)


def test_of_two_started_at_once_one_serves(repo):
    starters = [repo.spawn("daemon", "start", "--json") for _ in range(2)]
    pids = {json.loads(starter.communicate()[0])["pid"] for starter in starters}
    assert pids == {status(repo)["pid"]}


def test_a_daemon_of_another_version_is_passed_over_until_replaced(repo):
    repo.commit({"directives/a.yaml": "description: One\n"})
    old = subprocess.Popen(
        [sys.executable, "-P", "-c", OTHER_VERSION], cwd=repo.path, stderr=subprocess.DEVNULL
    )
    eventually(lambda: status(repo).get("version") == "0.0.1")
    assert description(repo) == "One"
    assert "is not used" in repo.run("daemon", "status").out
    assert repo.syncd("daemon", "start")["pid"] != old.pid
    assert old.wait(timeout=30) == 0


def test_a_very_deep_repository_is_served(tmp_path):
    repo = Repo.create(tmp_path.joinpath(*["a földer with spaces " + "x" * 80] * 6))
    repo.commit({".syncd.yaml": "format: 1\n", "directives/a.yaml": "description: One\n"})
    repo.syncd("daemon", "start")
    try:
        assert description(repo) == "One"
        assert status(repo)["requests"] > 0
    finally:
        repo.syncd("daemon", "stop")


def test_it_exits_when_its_repository_goes(repo):
    daemon = repo.spawn("daemon", "run")
    socket = eventually(
        lambda: any(status(repo).get("worktrees", {}).values()) and status(repo)["socket"]
    )
    shutil.rmtree(repo.path.rename(repo.path.with_name("gone")))
    daemon.communicate(timeout=30)
    assert daemon.returncode == 0
    assert not os.path.exists(socket)
    assert not repo.path.exists()


def test_it_outlives_the_requests_that_it_declines(served):
    place = locate(str(served.path))
    requests = [
        {"operation": "start", "arguments": {}, "worktree": place},
        {"operation": "next", "arguments": {"bogus": 1}, "worktree": place},
        {"operation": "next", "arguments": {}, "worktree": [place.top, place.git_dir, "elsewhere"]},
        [],
    ]
    with Client(status(served)["socket"]) as connection:
        for raw in [b"\xff", *(json.dumps(request).encode() for request in requests)]:
            connection.send_bytes(raw)
            assert "declined" in json.loads(connection.recv_bytes())
    assert served.syncd("next")["status"] == "idle"
