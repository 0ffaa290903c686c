"""What the guard's notes tell the server and the shell."""

import subprocess
import sys
import time

import anyio
import pytest

from syncd.base import ancestors, caller_notes
from syncd.base.caller_notes import note_shell_command, note_tool_call
from syncd.base.location import locate
from tests.mcp.clients import agent_in, client_of
from tests.mcp.test_identity import ACTORS

SET = {"set": {"a": 1}}
# Stands for another client: it runs a guard, and stays until its input ends.
OTHER_CLIENT = """
import os, sys
from syncd.base.caller_notes import note_shell_command, note_tool_call
from syncd.base.location import locate
if os.fork() == 0:
    who = {"client": "gemini", "conversation": "other"}
    note_tool_call(locate("."), "set_state", {"set": {"a": 1}}, **who)
    note_shell_command(locate("."), "syncd state set a=2", **who)
    os._exit(0)
os.wait()
print(flush=True)
sys.stdin.read()
"""


def leave_note(repo, conversation, tool="set_state", arguments=SET, **more):
    who = {"client": "claude", "conversation": conversation} | more
    note_tool_call(locate(str(repo.path)), tool, arguments, **who)


def leave_shell_note(repo, conversation, command="make"):
    note_shell_command(locate(str(repo.path)), command, client="gemini", conversation=conversation)


def test_a_note_names_a_conversation_that_began_after_the_server(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "old")
    with agent_in(repo) as agent:
        leave_note(repo, "new", model="m")
        agent.call("set_state", **SET)
    assert repo.column(ACTORS) == ["claude/new (model m)"]


def test_a_given_name_wins_over_a_note(repo, agent, be):
    be("ann")
    leave_note(repo, "one")
    agent.call("set_state", **SET)
    assert repo.column(ACTORS) == ["ann"]


def test_a_note_wins_over_the_roots_for_one_call(repo):
    other = repo.worktree("other")
    leave_note(other, "one", "next", {"confidence": 1.0, "project": None})
    with agent_in(repo, roots=[repo.path]) as agent:
        projects = [agent.call("next", confidence=1)["project"] for _ in range(2)]
    assert projects == [other.syncd("next")["project"], repo.syncd("next")["project"]]


def test_conversations_at_once_are_told_apart_by_their_arguments(repo, agent):
    for name in "ab":
        leave_note(repo, name, arguments={"set": {name: 1}})
    for name in "ab":
        agent.call("set_state", set={name: 1})
    assert repo.column(ACTORS) == ["claude/a", "claude/b"]


def test_subagents_that_make_the_same_call_are_told_apart_by_its_id(repo):
    worktrees = {name: repo.worktree(name) for name in "ab"}
    for name, worktree in worktrees.items():
        leave_note(worktree, "one", "next", {}, call_id=name)

    async def ask(name):
        async with client_of(repo, "memory") as client:
            result = await client.call_tool("next", {}, meta={"claudecode/toolUseId": name})
        return result.structured_content["project"].partition("-")[0]

    assert [anyio.run(ask, name) for name in ("c", "a", "b")] == ["repo", "a", "b"]


def test_the_notes_of_another_client_process_do_not_count(repo, agent, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OTHER_CLIENT], cwd=repo.path, **pipes) as other:
        other.stdout.readline()
        agent.call("set_state", **SET)
        repo.syncd("state", "set", "a=2")
    assert len(list((repo.path / ".git/syncd/callers").iterdir())) == 2
    assert "gemini/other" not in repo.column(ACTORS)


def test_a_shell_has_the_conversation_of_the_latest_note(repo, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    for number in range(2):
        leave_shell_note(repo, f"c{number}")
        repo.syncd("state", "set", f"a={number}")
    assert repo.column(ACTORS) == ["gemini/c0", "gemini/c1"]


def test_a_shell_passes_over_the_note_of_another_syncd_command(repo, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    leave_shell_note(repo, "own", "make && syncd state set a=1")
    leave_shell_note(repo, "other", "syncd next")
    repo.spawn("state", "set", "a=1").communicate()
    assert repo.column(ACTORS) == ["gemini/own"]


def test_a_shell_that_knows_its_conversation_takes_only_the_model(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "own")
    for name in ("own", "other"):
        who = {"client": "claude", "conversation": name, "model": f"{name}-model"}
        note_shell_command(locate(str(repo.path)), "make", **who)
    repo.syncd("state", "set", "a=1")
    assert repo.column(ACTORS) == ["claude/own (model own-model)"]


def test_a_person_is_not_taken_for_the_agent_of_a_note(repo):
    leave_shell_note(repo, "one")
    repo.syncd("state", "set", "a=1")
    assert repo.column(ACTORS) == ["Test <test@example.invalid>"]


def test_old_notes_are_removed(repo, monkeypatch):
    leave_note(repo, "old")
    later = time.time() + 13 * 3600
    monkeypatch.setattr(caller_notes.time, "time", lambda: later)
    leave_shell_note(repo, "new")
    assert list((repo.path / ".git/syncd/callers").glob("[!s]*")) == []


@pytest.mark.parametrize("content", ["", "[]", '{"client": 1}'])
def test_a_damaged_note_is_passed_over(repo, agent, content):
    leave_note(repo, "one")
    [note] = (repo.path / ".git/syncd/callers").iterdir()
    note.write_text(content)
    assert agent.call("set_state", **SET)["state"] == {"a": 1}


def test_without_proc_the_ancestors_come_from_ps(monkeypatch, needs):
    needs("ps")
    expected = ancestors.list_ancestors()
    monkeypatch.setattr(ancestors.sys, "platform", "darwin")
    assert ancestors.list_ancestors() == expected
