"""Runs with the real Claude Code and Codex, and a scripted model."""

import json

import pytest

from tests.agents.harness.actions import Fail, Say, Shell, Syncd, Use, Write

BUG = "def total(prices):\n    return sum(prices, 1)\n"
TEST = """\
import unittest

from src.cart import total


class CartTest(unittest.TestCase):
    def test_empty_cart_is_free(self):
        self.assertEqual(total([]), 0)
"""
RULE = 'require:\n  - {files: ["src/**"], paths: [fix_bug]}\n'
CLIENTS = ["claude", "codex"]


def run(sandbox, *arguments):
    ran = sandbox.run("syncd", "run", "--json", *arguments)
    reply = json.loads(ran.out)
    assert (ran.code == 0) == (reply["run"]["ending"] == "completed"), ran
    return reply["run"]


def at_step(sandbox, step, *actions):
    sandbox.model.script(*actions, Say("I have stopped."), when=f"is for the step {step} alone")


def report(step, values=None):
    return Syncd("done", {"step": step, "set": values or {}})


def mend(client, file):
    if client == "codex":
        change = "@@\n-    return sum(prices, 1)\n+    return sum(prices)\n"
        patch = f"*** Begin Patch\n*** Update File: {file}\n{change}*** End Patch\n"
        return [Use("apply_patch", patch)]
    edit = {"file_path": str(file), "old_string": "prices, 1", "new_string": "prices"}
    return [Use("Read", {"file_path": str(file)}), Use("Edit", edit)]


@pytest.mark.parametrize("client", CLIENTS)
def test_fix_bug_takes_a_real_bug_to_a_review_that_passes(repo, sandbox, client):
    repo.syncd("init", "--starter", "--no-hooks", "--agent", client)
    repo.commit({".syncd.yaml": "format: 1\n" + RULE, "src/cart.py": BUG})
    repo.syncd("trust", "--yes")
    repo.git("switch", "-q", "-c", "empty-cart")

    reproduced = report("reproduce_bug", {"bug.test": "test_empty_cart_is_free"})
    at_step(sandbox, "reproduce_bug", Write(repo.path / "test_cart.py", TEST), reproduced)
    # The first fix is only words, and the gate sends it back.
    at_step(sandbox, "write_fix", report("write_fix"))
    at_step(sandbox, "run_tests", report("run_tests"))
    at_step(sandbox, "write_fix", *mend(client, repo.path / "src/cart.py"), report("write_fix"))
    at_step(sandbox, "run_tests", report("run_tests"))
    at_step(sandbox, "review_change", report("review_change", {"review.verdict": "approved"}))
    opened = report("open_pull_request", {"pull_request": "empty-cart"})
    at_step(sandbox, "open_pull_request", opened)
    ran = run(sandbox, "fix_bug", "--agent", client, "--task", "An empty cart costs 1.")

    outcomes = [each["outcome"] for each in ran["conversations"]]
    assert outcomes == ["success", "success", "failure", *["success"] * 4], ran
    assert sandbox.model.was_told("1 != 0")
    assert repo.column("SELECT agent FROM visits") == [
        each["actor"] for each in ran["conversations"]
    ]
    repo.commit(message="Make an empty cart free")
    review = repo.syncd("review", "main", "--verify")
    (walk,) = review["walks"]
    assert (walk["status"], review["unwalked"]) == ("completed", [])
    assert "src/cart.py" in walk["covers"]


def test_denied_permission_names_the_args_that_let_the_run_go_on(scene, sandbox):
    scene.define({"steps": ["build"], "max_retries": 0})
    commit = Shell("git commit --allow-empty -m Built")
    sandbox.model.script(commit)
    denied = run(sandbox, "job", "--agent", "claude", "--task", "Commit.")
    assert denied["ending"] == "denied"
    assert 'args: ["--allowedTools", "Bash"]' in denied["hint"]
    assert "pass --allow-shell" in denied["hint"]

    dev = {"client": "claude", "args": ["--allowedTools", "Bash"]}
    scene.define({"steps": ["build"], "max_retries": 0}, agents={"dev": dev})
    sandbox.model.script(commit, report("build"))
    assert run(sandbox, "job", "--agent", "dev")["ending"] == "completed"


def test_guard_turns_an_agent_back_without_ending_the_run(scene, sandbox):
    scene.repo.syncd("init", "--no-hooks", "--agent", "claude")
    steps = [{"directive": "plan", "edits": []}, "build"]
    scene.define({"steps": steps, "max_retries": 0}, {"src/cart.py": BUG})
    edit = mend("claude", scene.repo.path / "src/cart.py")
    at_step(sandbox, "plan", *edit, Say("Finished."), report("plan"), edit[-1])
    at_step(sandbox, "build", report("build"))
    assert run(sandbox, "job", "--agent", "claude", "--task", "Go.")["ending"] == "completed"
    assert sandbox.model.unplayed == []
    assert scene.repo.git("status", "--short") == ""


@pytest.mark.parametrize("client", CLIENTS)
def test_failing_api_uses_no_retry(scene, sandbox, client):
    scene.define({"steps": ["build"], "max_retries": 0})
    sandbox.model.script(*[Fail(400)] * 50)  # A client tries a few other forms of the request.
    assert run(sandbox, "job", "--agent", client, "--task", "Go.")["ending"] == "unavailable"
    assert scene.repo.syncd("next")["status"] == "active"


def test_clients_that_cannot_commit_deliver_a_chain_together(scene, sandbox):
    contracts = [{"id": client, "agent": client} for client in CLIENTS]
    scene.define({"contracts": contracts})
    for client in CLIENTS:
        actions = [Write(f"{client}.md"), report(client), Say("I have stopped.")]
        sandbox.model.script(*actions, when=f"is for the contract {client} alone")
    ran = run(sandbox, "job", "--jobs", "2")
    assert ran["ending"] == "completed", ran
    made = scene.repo.git("diff", "--name-only", "HEAD", "syncd-run/job")
    assert made.split() == ["claude.md", "codex.md"]


def test_client_walks_contracts_through_a_path_that_calls_another(scene, sandbox):
    files = {
        "directives/d.yaml": "description: D\n",
        "paths/inner.yaml": {"steps": [{"id": "write", "directive": "d", "edits": ["*.md"]}]},
        "paths/outer.yaml": {"steps": [{"path": "inner"}]},
    }
    contracts = [{"id": "a", "path": "outer"}, {"id": "b", "path": "inner"}]
    scene.define({"contracts": contracts}, files)
    at_step(sandbox, "inner.write", Write("a.md"), report("inner.write"))
    at_step(sandbox, "write", Write("b.md"), report("write"))
    ran = run(sandbox, "job", "--agent", "claude", "--jobs", "2")
    assert ran["ending"] == "completed", ran
    made = scene.repo.git("diff", "--name-only", "HEAD", "syncd-run/job")
    assert made.split() == ["a.md", "b.md"]


@pytest.mark.parametrize("client", CLIENTS)
def test_allow_shell_lets_a_client_commit(scene, sandbox, client):
    scene.define({"steps": ["build"], "max_retries": 0})
    # Codex's sandbox may not see the scratch HOME, which has the usual identity.
    scene.repo.git("config", "user.name", "Agent")
    scene.repo.git("config", "user.email", "agent@example.invalid")
    sandbox.model.script(Shell("git commit --allow-empty -m Built"), report("build"))
    run(sandbox, "job", "--agent", client, "--allow-shell", "--task", "Commit.")
    assert scene.repo.git("log", "-1", "--format=%s").strip() == "Built"
