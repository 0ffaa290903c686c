import json
import os
import re
import shutil
import subprocess
import sys
from unittest.mock import ANY

import pytest

from syncd.agents.clients import CLIENTS
from syncd.agents.guard.events import Moment
from syncd.agents.guard.forms import CLIENT_NAMES, load_form
from syncd.agents.guard.hooks import list_hooks, read_opencode_plugin
from tests.agents.guard.talk import TOOLS, Talk, guard, load_payloads, patch, words


def nested(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": ANY}
BLOCK = {"decision": "block", "reason": ANY}
CONTEXT = nested("SessionStart", additionalContext=ANY)
# How each client wants context, a denial, and the refusal of a stop.
REPLIES = {
    "claude": (CONTEXT, nested("PreToolUse", **DENIAL), BLOCK),
    "codex": (CONTEXT, nested("PreToolUse", **DENIAL), BLOCK),
    "gemini": (CONTEXT, {"decision": "deny", "reason": ANY}, BLOCK),
    "copilot": ({"additionalContext": ANY}, DENIAL, BLOCK),
    "opencode": ({"text": ANY}, {"text": ANY}, {"text": ANY}),
    "cursor": (
        {"additional_context": ANY},
        {"permission": "deny", "agent_message": ANY, "user_message": ANY},
        {"followup_message": ANY},
    ),
    "vscode": (CONTEXT, nested("PreToolUse", **DENIAL), nested("Stop", **BLOCK)),
}


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_each_client_is_answered_in_its_own_form(shop, client):
    talk = Talk(shop, client)
    talk.syncd("start", "fix")
    assert (talk.start(), talk.edit("src/cart.py"), talk.stop()) == REPLIES[client]


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_to_allow_grants_nothing(shop, client):
    talk = Talk(shop, client)
    assert [talk.edit("README.md"), talk.shell("rm -r src"), talk.call_next()] == [{}, {}, {}]


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_each_clients_shell_is_guarded(shop, client):
    assert "only a person" in words(Talk(shop, client).shell("syncd trust --yes"))


@pytest.mark.parametrize(
    ("client", "key"),
    [
        ("claude", "PreToolUse Edit"),
        ("claude", "PreToolUse NotebookEdit"),
        ("codex", "PreToolUse apply_patch"),
        ("gemini", "BeforeTool replace"),
        ("copilot", "preToolUse edit"),
        ("opencode", "tool.execute.before edit"),
        ("cursor", "preToolUse Delete"),
        ("vscode", "PreToolUse multi_replace_string_in_file"),
        ("vscode", "PreToolUse editFiles"),
    ],
)
def test_the_other_edit_tools_are_guarded(shop, client, key):
    assert "no walk is under way" in words(Talk(shop, client).send(key))


def test_a_tool_that_only_reads_is_allowed(shop):
    assert Talk(shop, "vscode").send("PreToolUse read_file") == {}


@pytest.mark.parametrize(
    "arguments", ['{"path": "src/cart.py"}', patch("*** Update File: src/cart.py", "@@")]
)
def test_copilots_arguments_may_be_text(shop, arguments):
    tool = "edit" if arguments.startswith("{") else "apply_patch"
    assert Talk(shop, "copilot").send("preToolUse edit", toolName=tool, toolArgs=arguments)


def test_the_event_may_be_left_to_the_payload(shop):
    payload = load_payloads("claude", shop.path)["PreToolUse Write"]
    assert '"deny"' in guard(shop, ["claude"], payload).out


@pytest.mark.parametrize(
    ("hooks_of", "sent_by"),
    [
        ("claude", "copilot-through-claude-hooks"),
        ("claude", "cursor"),
        ("claude", "vscode"),
        ("copilot", "vscode"),
    ],
)
def test_a_hook_is_silent_when_another_client_borrows_it(shop, hooks_of, sent_by):
    events = list(load_form(hooks_of).moments)
    for payload in load_payloads(sent_by, shop.path).values():
        assert {guard(shop, [hooks_of, event], payload) for event in events} == {(0, "", "")}


def test_vs_codes_hook_is_silent_when_copilot_borrows_it(shop, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert Talk(shop, "vscode").start() == {}


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_a_matcher_takes_the_guarded_tools_only(client):
    form = load_form(client)
    [matcher] = [hook.matcher for hook in list_hooks(client) if hook.matcher]
    tools = [*form.tools, TOOLS[client][3]]
    assert [tool for tool in [*tools, "Read", "TodoWrite"] if re.search(matcher, tool)] == tools


def test_the_plugin_reports_each_event_of_its_form():
    reported = re.findall(r'ask\("([\w.]+)"', read_opencode_plugin())
    assert set(reported) == set(load_form("opencode").moments)


def test_the_plugin_reports_each_tool_of_its_form():
    form = load_form("opencode")
    [event] = [name for name, moment in form.moments.items() if moment is Moment.BEFORE_TOOL]
    assert f"/{form.build_matcher(event)}/" in read_opencode_plugin()


def test_each_client_that_init_sets_up_has_a_form():
    assert tuple(CLIENTS) == CLIENT_NAMES


def test_opencodes_own_names_for_a_call_are_understood(shop):
    payload = {"tool": "edit", "sessionID": "one", "args": {"filePath": "src/cart.py"}}
    assert "no walk is under way" in guard(shop, ["opencode", "tool.execute.before"], payload).out


def test_a_payload_with_no_event_is_told_to_name_one(shop):
    assert "`syncd guard copilot EVENT`" in guard(shop, ["copilot"], {"toolName": "edit"}).err


def test_a_call_with_no_tool_is_said_to_be_unchecked(shop):
    assert "does not name its tool" in guard(shop, ["claude", "PreToolUse"], {}).err


def test_a_shell_is_left_a_note_of_the_model(shop):
    Talk(shop, "codex").send("PreToolUse Bash", model="small")
    [note] = (shop.path / ".git/syncd/callers").iterdir()
    assert json.loads(note.read_text())["model"] == "small"


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_plugin_fills_the_variables_of_the_servers_command(shop):
    server = {"type": "local", "command": ["{env:PYTHON}", "-m", "syncd", "mcp"]}
    shop.write({"opencode.json": json.dumps({"mcp": {"syncd": server}})})
    shop.syncd("init", "--agent", "opencode", "--no-hooks", "--no-editor")
    call = """
    const hooks = await SyncdGuard({ directory: process.cwd() })
    const args = { command: "syncd waive" }
    await hooks["tool.execute.before"]({ tool: "bash", sessionID: "one" }, { args })
    """
    ran = subprocess.run(
        ["node", "--input-type=module"],
        input=shop.read(".opencode/plugins/syncd.js") + call,
        cwd=shop.path,
        env=os.environ | {"PYTHON": sys.executable},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "only a person may run `syncd waive`" in ran.stderr
