"""Real clients that move to a worktree, time out, or run their shell in a sandbox."""

import sys

import pytest

from syncd.base.actor import could_be_same
from tests.agents.clients.setting_up import init, load
from tests.agents.harness.actions import Say, Shell, Syncd, Use
from tests.mcp.gates import HeldGate, define_gate
from tests.mcp.test_identity import ACTORS

START = Syncd("start", {"path": "p"})
DONE = Syncd("done", {"step": "fix"})
ENTER = [Use("ToolSearch", {"query": "select:EnterWorktree"}), Use("EnterWorktree", {"name": "w"})]
BREAK = Shell("echo broken > code.txt")
ALLOWED = ["--allowedTools", "Bash,EnterWorktree,Agent"]
OUTCOMES = "select json_extract(body, '$.outcome') from records where type = 'done' order by id"
# Gives one Claude Code several prompts, each after the turn before has ended.
CONVERSE = """
import json, subprocess, sys
streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
command = ["claude", "--print", *streams, "--allowedTools", "Bash"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as claude:
    for prompt in sys.argv[1:]:
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=claude.stdin, flush=True)
        next(event for event in map(json.loads, claude.stdout) if event["type"] == "result")
"""


def set_up(repo, client, guard=False):
    init(repo, client, guard=guard)
    repo.commit()


@pytest.mark.parametrize("guard", [False, True])
def test_claudes_gate_checks_the_worktree_that_it_entered(repo, sandbox, guard):
    define_gate(repo)
    set_up(repo, "claude", guard)
    sandbox.model.script(Syncd("next"), *ENTER, START, BREAK, DONE)
    sandbox.ask("claude", "Work.", *ALLOWED)
    assert repo.column(OUTCOMES) == ["failure"]
    assert repo.syncd("next")["status"] == "idle"


@pytest.mark.parametrize("guard", [False, True])
def test_claude_is_told_of_the_walk_that_it_left_behind(repo, sandbox, guard):
    define_gate(repo)
    set_up(repo, "claude", guard)
    sandbox.model.script(START, *ENTER, BREAK, DONE)
    sandbox.ask("claude", "Work.", *ALLOWED)
    assert sandbox.model.was_told(f"your walk of p is in {repo.path}, and you are now in")
    assert repo.column(OUTCOMES) == []


def test_the_guard_places_a_subagent_that_has_its_own_worktree(repo, sandbox):
    define_gate(repo)
    set_up(repo, "claude", guard=True)
    task = {"description": "Fix", "prompt": "Fix it apart.", "isolation": "worktree"}
    sandbox.model.script(START, BREAK, DONE, when=task["prompt"])
    sandbox.model.script(Use("Agent", task | {"run_in_background": False}))
    sandbox.ask("claude", "Work.", *ALLOWED)
    assert repo.column(OUTCOMES) == ["failure"]
    assert repo.syncd("next")["status"] == "idle"


@pytest.mark.parametrize(
    ("client", "flags"),
    [
        ("claude", ALLOWED),
        ("gemini", ["--yolo"]),
        ("opencode", []),
        ("copilot", ["--allow-all-tools"]),
    ],
)
def test_a_conversation_is_one_actor_over_mcp_and_in_its_shell(repo, sandbox, client, flags):
    set_up(repo, client, guard=True)
    sandbox.model.script(Syncd("set_state", {"set": {"a": 1.0}}), Shell("syncd state set a=2"))
    sandbox.ask(client, "Work.", *flags)
    over_mcp, in_shell = repo.column(ACTORS)
    assert could_be_same(over_mcp, in_shell)
    assert in_shell.startswith(f"{client}/")
    assert list((repo.path / ".git/syncd/callers").glob("[!s]*")) == []


def test_claude_is_a_new_actor_after_it_is_cleared(repo, sandbox):
    set_up(repo, "claude", guard=True)
    for _conversation in range(2):
        over_mcp = Syncd("set_state", {"set": {"a": 1}})
        sandbox.model.script(over_mcp, Shell("syncd state set a=2"), Say("Set."))
    sandbox.run(sys.executable, "-c", CONVERSE, "Work.", "/clear", "Work.")
    first, first_shell, second, second_shell = repo.column(ACTORS)
    assert could_be_same(first, first_shell)
    assert could_be_same(second, second_shell)
    assert not could_be_same(first, second)


def test_progress_keeps_opencode_waiting_past_its_timeout(repo, sandbox):
    define_gate(repo, check={"command": ["sleep", "15"]})
    init(repo, "opencode", guard=False)
    settings = load(repo, "opencode.json")
    settings["mcp"]["syncd"]["timeout"] = 10_000  # It also limits the server's start.
    repo.commit({"opencode.json": settings})
    sandbox.model.script(START, DONE)
    sandbox.ask("opencode", "Work.")
    assert sandbox.model.was_told("p is complete")


def test_codex_gets_the_result_of_the_gate_that_it_gave_up_on(repo, sandbox):
    gate = HeldGate(repo, "broken")
    set_up(repo, "codex")
    repo.syncd("start", "p")

    def repeat_after_the_gate(_request):
        gate.run_to_its_end()
        return DONE

    sandbox.model.script(DONE, repeat_after_the_gate)
    sandbox.ask("codex", "Work.", "-c", "mcp_servers.syncd.tool_timeout_sec=4")
    assert sandbox.model.was_told("timed out")
    assert sandbox.model.was_told("the result of your earlier call")
    assert (gate.runs, repo.column(OUTCOMES)) == (1, ["failure"])


def test_codexs_sandbox_is_told_to_use_the_tool(repo, sandbox):
    define_gate(repo)
    set_up(repo, "codex")
    sandbox.model.script(START, Shell("syncd next"), Shell("syncd done fix"), DONE)
    sandbox.ask("codex", "Work.", "--sandbox", "workspace-write")
    assert sandbox.model.was_told("p: active at fix")
    assert sandbox.model.was_told("call the MCP tool `done`")
    assert repo.column(OUTCOMES) == ["success"]
