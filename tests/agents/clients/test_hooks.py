"""The guard's hooks, in the clients' files."""

import os
import shutil
import subprocess

import pytest

from syncd.agents.guard.hooks import list_hooks
from tests.agents.clients.setting_up import ALL, init, list_changes, load, read, read_all
from tests.repos import script

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/syncd-copilot.json",
    "cursor": ".cursor/hooks.json",
    "vscode": ".github/hooks/syncd-vscode.json",
}
CLAUDE = FILES["claude"]
PLUGIN = ".opencode/plugins/syncd.js"
THEIRS = {"type": "command", "command": "make lint"}


def list_commands(repo, client, event):
    entries = load(repo, FILES[client])["hooks"][event]
    return [hook["command"] for entry in entries for hook in entry.get("hooks", [entry])]


def write_server(repo, command, *arguments):
    repo.write({".mcp.json": {"mcpServers": {"syncd": {"command": command, "args": arguments}}}})


def write_hook(repo, event, command, **group):
    handler = {"type": "command", "command": command}
    repo.write({CLAUDE: {"hooks": {event: [{**group, "hooks": [handler]}]}}})


def run_stop_hook(repo, folder, **variables):
    (command,) = list_commands(repo, "claude", "Stop")
    return subprocess.run(
        ["/bin/sh", "-c", command], cwd=folder, env=variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("client", FILES)
def test_each_event_calls_the_guard_once(repo, client):
    init(repo, client)
    for hook in list_hooks(client):
        assert list_commands(repo, client, hook.event) == [hook.command]


@pytest.mark.parametrize("body", [None, "echo 'No such command' >&2; exit 2", "kill -SEGV $$"])
def test_a_syncd_that_is_missing_or_old_or_crashes_blocks_nothing(repo, tmp_path, body):
    init(repo, "claude")
    if body:
        script(tmp_path / "bin/syncd", body)
    ran = run_stop_hook(repo, repo.path, PATH=str(tmp_path / "bin"))
    assert (ran.returncode, ran.stdout) == (0, "")


def test_the_users_hooks_stay_first(repo):
    write_hook(repo, "Stop", "make lint")
    init(repo, "claude")
    assert list_commands(repo, "claude", "Stop") == ["make lint", "syncd guard claude Stop; exit 0"]


def test_an_older_matcher_is_replaced(repo):
    write_hook(repo, "PreToolUse", "syncd guard claude PreToolUse; exit 0", matcher="Old")
    init(repo, "claude")
    (group,) = load(repo, CLAUDE)["hooks"]["PreToolUse"]
    assert group["matcher"] in [hook.matcher for hook in list_hooks("claude")]


def test_a_matcher_that_the_users_hook_shares_stays(repo):
    ours = {"type": "command", "command": "syncd guard claude PreToolUse; exit 0"}
    groups = [{"matcher": "Edit", "hooks": [THEIRS, ours]}]
    repo.write({CLAUDE: {"hooks": {"PreToolUse": groups}}})
    init(repo, "claude")
    assert load(repo, CLAUDE)["hooks"]["PreToolUse"] == groups


def test_the_hook_of_an_event_that_is_no_longer_used_is_removed(repo):
    write_hook(repo, "Notification", "syncd guard claude Notification; exit 0")
    init(repo, "claude")
    assert "Notification" not in load(repo, CLAUDE)["hooks"]


def test_the_users_timeout_stays(repo):
    init(repo, "claude")
    repo.write({CLAUDE: read(repo, CLAUDE).replace(b'"timeout": 30', b'"timeout": 5')})
    assert list_changes(init(repo, "claude")) == []


@pytest.mark.parametrize(
    "command",
    [
        "uv run syncd guard claude Stop; exit 0",
        ": syncd guard claude Stop; exit 0",
        "syncd guard claude Stop 2>>guard.log || true",
    ],
)
def test_a_command_that_the_user_reworded_stays_alone(repo, command):
    write_hook(repo, "Stop", command)
    init(repo, "claude")
    assert list_commands(repo, "claude", "Stop") == [command]


def test_the_hooks_follow_the_servers_command_as_it_changes(repo):
    init(repo, "claude")
    for package in ("syncd@1", "syncd@2"):
        write_server(repo, "uvx", package, "mcp")
        init(repo, "claude")
        assert list_commands(repo, "claude", "Stop") == [f"uvx {package} guard claude Stop; exit 0"]


@pytest.mark.parametrize(
    "program", ["my tools/run", "${workspaceFolder}/my tools/run", "${env:TOP}/my tools/run"]
)
def test_the_servers_words_reach_its_program_from_any_folder(repo, program):
    script(repo.path / "my tools/run", 'printf "%s\\n" "$@"')
    write_server(repo, program, "it's; $(odd)", "--with", "mcp", "syncd", "mcp", "-C", "mcp")
    init(repo, "claude")
    git_folder = os.path.dirname(shutil.which("git"))
    ran = run_stop_hook(repo, repo.path / "paths", PATH=git_folder, TOP=str(repo.path))
    words = ["it's; $(odd)", "--with", "mcp", "syncd", "guard", "claude", "Stop"]
    assert ran.stdout.splitlines() == words


def test_the_plugin_follows_the_servers_command(repo):
    repo.write({"opencode.json": {"mcp": {"syncd": {"command": ["uvx", "syncd", "mcp"]}}}})
    init(repo, "opencode")
    assert b'["uvx", "syncd"]' in read(repo, PLUGIN)


def test_an_older_plugin_is_replaced(repo):
    init(repo, "opencode")
    current = read(repo, PLUGIN)
    repo.write({PLUGIN: current.partition(b"\n")[0] + b"\nexport const Older = {}\n"})
    init(repo, "opencode")
    assert read(repo, PLUGIN) == current


@pytest.mark.parametrize("guard", [True, False])
def test_a_plugin_that_the_user_took_over_stays(repo, guard):
    repo.write({PLUGIN: "export const Ours = {}\n"})
    assert PLUGIN not in list_changes(init(repo, "opencode", guard=guard))


def test_no_guard_writes_no_hook(repo):
    init(repo, *ALL, guard=False)
    assert not any(b"guard" in content for content in read_all(repo).values())


def test_no_guard_takes_out_just_what_the_guard_added(repo):
    repo.write({CLAUDE: {"hooks": {"Stop": [{"hooks": [THEIRS]}]}}})
    init(repo, *ALL, guard=False)
    before = {name: b"".join(text.split()) for name, text in read_all(repo).items()}
    init(repo, *ALL)
    init(repo, *ALL, guard=False)
    assert {name: b"".join(text.split()) for name, text in read_all(repo).items()} == before


def test_no_guard_leaves_the_hooks_of_other_clients(repo):
    init(repo, "claude", "codex")
    assert list_changes(init(repo, "codex", guard=False)) == [".codex/hooks.json"]


def test_no_guard_needs_a_client(repo):
    assert repo.refused("init", "--no-guard", code=2)["code"] == "usage"
