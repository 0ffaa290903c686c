"""What a client is started with."""

import json
import os
import sys
from pathlib import Path

import pytest

from syncd.agents.headless.conversation import Ending
from syncd.base.actor import KNOWN_CLIENTS
from tests.agents.harness.sandbox import CLIENTS


@pytest.fixture
def launch(talk, replay):
    def run(client, then="", folder=None, **entry):
        replay.install(client, then=then)
        talk.approve(dev={"client": client, **entry})
        talk.conversation = talk.run("dev", folder=str(folder or talk.repo.path))
        return replay

    return run


def write_home(name, text):
    file = Path(os.environ["HOME"], name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def read_opencode_permissions(launched):
    return json.loads(launched.environment["OPENCODE_CONFIG_CONTENT"])["permission"]


@pytest.mark.parametrize("client", CLIENTS)
def test_the_model_and_the_args_come_last(launch, client):
    launched = launch(client, model="-odd", args=["--own", "a b"])
    assert launched.arguments[-3:] == ["--model=-odd", "--own", "a b"]


@pytest.mark.parametrize(
    ("client", "args", "default"),
    [
        ("claude", ["--permission-mode", "plan"], "--permission-mode=acceptEdits"),
        ("codex", ["-s", "read-only"], "--sandbox=workspace-write"),
        ("codex", ["-c", 'sandbox_mode="read-only"'], "--sandbox=workspace-write"),
        ("gemini", ["--yolo"], "--approval-mode=auto_edit"),
    ],
)
def test_args_take_the_place_of_the_leave_to_edit(launch, client, args, default):
    assert default in launch(client, args=["--other"]).arguments
    assert default not in launch(client, args=args).arguments


def test_an_outer_conversations_variables_do_not_leak_in(launch, monkeypatch):
    outer = [known.variable for known in KNOWN_CLIENTS]
    outer += ["CLAUDE_CODE_MESSAGING_TOKEN", "SYNCD_VISIT"]
    for name in outer:
        monkeypatch.setenv(name, "outer")
    assert "outer" not in launch("claude").environment.values()


def test_a_clients_settings_in_the_environment_reach_it(launch, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    assert launch("claude").environment["CLAUDE_CODE_USE_BEDROCK"] == "1"


def test_codex_is_not_told_to_give_the_server_other_secrets(launch, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "dummy")
    assert "DEPLOY_TOKEN" not in " ".join(launch("codex").arguments)


def test_a_file_in_args_is_the_approved_one_in_any_worktree(launch, repo):
    repo.commit({"ci.json": "{}"})
    launched = launch("claude", folder=repo.worktree("other").path, args=["--settings=ci.json"])
    assert launched.arguments[-1] == f"--settings={repo.path}/ci.json"


def test_opencode_must_ask_for_a_shell(launch):
    assert read_opencode_permissions(launch("opencode"))["bash"] == "ask"


@pytest.mark.parametrize(
    "permission", ['"allow"', '{"*": "allow"}', '{"bash": {"git *": "allow"}}']
)
def test_opencode_keeps_the_users_own_rule_on_the_shell(launch, permission):
    write_home(".config/opencode/opencode.jsonc", f'// Mine\r\n{{"permission": {permission},}}')
    assert "bash" not in read_opencode_permissions(launch("opencode"))


def test_gemini_keeps_the_users_settings(launch, repo):
    text = '\ufeff{"mcpServers": {"own": {}}, /* Mine */ "ui": {"theme": "dark"}}'
    file = write_home(".gemini/settings.json", text)
    launch("gemini", then='cp "$GEMINI_CLI_HOME/.gemini/settings.json" .')
    settings = json.loads((repo.path / "settings.json").read_text())
    assert (list(settings["mcpServers"]), settings["ui"]) == (["own", "syncd"], {"theme": "dark"})
    assert settings["mcpServers"]["syncd"]["command"] == sys.executable
    assert file.read_text() == text


def test_removing_geminis_home_leaves_the_users_files(launch):
    file = write_home(".gemini/skills/tidy/SKILL.md", "Tidy.")
    assert not os.path.exists(launch("gemini").environment["GEMINI_CLI_HOME"])
    assert file.read_text() == "Tidy."


def test_settings_that_cannot_be_read_are_named(launch, talk):
    file = write_home(".gemini/settings.json", '{\n"ui": }')
    launch("gemini")
    assert talk.conversation.ending == Ending.UNAVAILABLE
    assert talk.conversation.problem.startswith(f"{file}:2 is not JSON")


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({"repo": "TRUST_FOLDER"}, True),
        ({}, False),
        ({"repo": "DO_NOT_TRUST"}, False),
        ({"repo": "TRUST_FOLDER", "other": "DO_NOT_TRUST"}, False),
    ],
)
def test_gemini_trusts_a_worktree_as_the_user_trusts_its_clone(launch, repo, rules, is_trusted):
    rules = {str(repo.path.parent / name): rule for name, rule in rules.items()}
    write_home(".gemini/trustedFolders.json", json.dumps(rules))
    launched = launch("gemini", folder=repo.worktree("other").path)
    assert ("GEMINI_CLI_TRUSTED_FOLDERS_PATH" in launched.environment) == is_trusted
