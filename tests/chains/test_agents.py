"""Several agents, each in a process and a worktree of its own, work through one chain."""

import subprocess
import sys

from tests.chains.building import chain, contract, statuses
from tests.repos import eventually

# It never does k7, and does k3 only once it is told what is lacking.
AGENT = """
import pathlib, subprocess, time
import syncd

def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)

repo = syncd.open(".")
while (reply := repo.claim("c", agent="same-name"))["status"] != "completed":
    if reply["status"] != "active":
        time.sleep(0.1)
        continue
    name = reply["step"]
    for foundation in reply["contract"]["builds_on"]:
        if not foundation["present"]:
            git("merge", "--no-edit", foundation["commit"])
    is_told = "made: It has made" in reply["directive"].get("rework_instructions", "")
    if name != "k7" and (name != "k3" or is_told):
        pathlib.Path(name).write_text(name)
        git("add", name)
    git("commit", "--allow-empty", "-m", name)
    repo.done(f"c/{name}")
"""
NEEDS = {
    "k0": [],
    "k1": [],
    "k2": [],
    "k3": ["k0"],
    "k4": ["k0", "k1"],
    "k5": ["k2"],
    "k6": ["k3", "k4"],
    "k7": ["k5"],
    "k8": ["k6", "k7"],
    "k9": ["k8", "k1"],
}


def list_waiting(repo):
    return [waiting["step"] for waiting in repo.syncd("status")["waiting"]]


def assert_each_claim_was_exclusive_and_in_turn(repo):
    held = set()
    passed = set()
    for subject in repo.git("log", "--reverse", "--format=%s", "refs/syncd/records").split("\n"):
        without_remarks = subject.partition(" (")[0].partition(": Not")[0]
        _, event, name, *_, status = without_remarks.split()
        if event == "claim":
            assert name not in held, subject
            assert passed.issuperset(NEEDS[name]), subject
            held.add(name)
        elif event != "submit":
            held.discard(name)
            if status == "passed":
                passed.add(name)
    assert len(passed) == 10


def test_three_agents_finish_ten_contracts_despite_rework_and_an_escalation(repo):
    repo.commit(chain(*(contract(name, *needs) for name, needs in NEEDS.items()), max_retries=1))
    worktrees = [repo.worktree(f"agent{number}") for number in range(3)]
    command = [sys.executable, "-P", "-c", AGENT]
    agents = [subprocess.Popen(command, cwd=worktree.path) for worktree in worktrees]
    try:
        eventually(lambda: list_waiting(repo) == ["k7"], 120)
        assert statuses(repo)["k8"] == "pending"
        repo.syncd("resolve", "c/k7", "--accept", "--reason", "Not needed after all")
        assert [agent.wait(120) for agent in agents] == [0, 0, 0]
    finally:
        for agent in agents:
            agent.kill()

    assert set(statuses(repo).values()) == {"passed"}
    assert repo.syncd("status")["conflicts"] == []
    retried = "select name, evaluation_retry_count as n from chain_contracts where n order by name"
    assert repo.syncd("sql", retried) == [{"name": "k3", "n": 1}, {"name": "k7", "n": 2}]
    assert_each_claim_was_exclusive_and_in_turn(repo)
    [last] = repo.column("select commit_id from chain_contracts where name = 'k9'")
    files = repo.git("ls-tree", "--name-only", last).split()
    assert sum(file.startswith("k") for file in files) == 9
