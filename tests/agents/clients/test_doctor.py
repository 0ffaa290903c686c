"""`doctor`'s line for each client."""

import os

import pytest

from tests.agents.clients.setting_up import (
    ALL,
    JUDGED,
    RELEASED,
    RELEASED_CLIENTS,
    init,
    load,
    read,
    read_all,
)
from tests.repos import Repo
from tests.setup.checkups import run_doctor


def check_clients(repo):
    return {name: checkup for name, checkup in run_doctor(repo).items() if name in ALL}


def list_faulty(repo):
    return [name for name, checkup in check_clients(repo).items() if checkup["status"] != "ok"]


@pytest.mark.parametrize("client", ALL)
def test_just_the_client_that_was_set_up_is_checked(repo, client):
    init(repo, client)
    assert list(check_clients(repo)) == [client]


def test_another_server_in_a_clients_file_gets_no_line(repo):
    repo.write({".mcp.json": {"mcpServers": {"other": {"command": "/opt/syncd-tools/other"}}}})
    assert check_clients(repo) == {}


@pytest.mark.parametrize(("guard", "word"), [(True, "with"), (False, "without")])
def test_a_new_set_up_is_ok(repo, guard, word):
    init(repo, *ALL, guard=guard)
    checkups = check_clients(repo)
    assert [checkups[client]["status"] for client in ALL] == ["ok"] * len(ALL)
    assert all(f"{word} the guard" in checkup["message"] for checkup in checkups.values())


def test_a_released_set_up_is_told_what_it_lacks(repo):
    repo.write(RELEASED)
    assert list_faulty(repo) == RELEASED_CLIENTS
    claude = check_clients(repo)["claude"]
    assert "permission to call syncd's tools" in claude["message"]
    assert "syncd init --agent claude" in claude["hint"]


def test_doctor_changes_no_file(repo):
    repo.write(RELEASED)
    before = read_all(repo)
    run_doctor(repo)
    assert read_all(repo) == before


def test_a_model_that_was_added_since_is_noticed(repo):
    init(repo, *ALL)
    repo.write({".syncd.yaml": JUDGED})
    assert list_faulty(repo) == ["codex", "gemini", "cursor", "vscode"]
    assert "JUDGE_KEY" in check_clients(repo)["codex"]["message"]


def test_instructions_that_outgrew_codexs_limit_are_noticed(repo):
    init(repo, "codex")
    repo.write({"api/AGENTS.md": "A rule.\n" * 5000})
    assert "lacks room" in check_clients(repo)["codex"]["message"]


def test_a_nested_file_that_a_released_claude_md_hides_is_noticed(repo):
    repo.write(RELEASED)
    init(repo, "claude")
    repo.write({"api/AGENTS.md": "Ours\n"})
    assert "hides nested AGENTS.md" in check_clients(repo)["claude"]["message"]


def test_a_hook_that_is_missing_is_noticed(repo):
    init(repo, "codex")
    hooks = load(repo, ".codex/hooks.json")
    del hooks["hooks"]["Stop"]
    repo.write({".codex/hooks.json": hooks})
    assert "the guard's current hooks" in check_clients(repo)["codex"]["message"]


def test_a_setting_that_turns_the_hooks_off_is_named(repo):
    init(repo, "claude")
    repo.write({".claude/settings.local.json": {"disableAllHooks": True}})
    assert "disableAllHooks" in check_clients(repo)["claude"]["message"]


def test_a_step_that_is_due_is_a_warning(repo):
    init(repo, "codex")
    Repo(os.environ["HOME"]).write({".codex/config.toml": 'model = "any"\n'})
    codex = check_clients(repo)["codex"]
    assert codex["status"] == "warning"
    assert "/hooks" in codex["hint"]


def test_a_missing_server_is_a_problem(repo):
    init(repo, "claude")
    repo.write({".mcp.json": None})
    assert check_clients(repo)["claude"]["status"] == "problem"


def test_a_broken_file_is_a_problem_with_its_line(repo):
    init(repo, "gemini")
    repo.write({".gemini/settings.json": b"\n?" + read(repo, ".gemini/settings.json")})
    gemini = check_clients(repo)["gemini"]
    assert gemini["status"] == "problem"
    assert ".gemini/settings.json" in gemini["message"]
    assert "line 2" in gemini["message"]


def test_claudes_broken_settings_are_a_problem_beside_copilot_too(repo):
    repo.write({"CLAUDE.md": "Be brief.\n\n@AGENTS.md\n"})
    init(repo, "claude", "copilot")
    settings = repo.path / ".claude/settings.json"
    settings.write_text(settings.read_text() + "}")
    assert ".claude/settings.json: it cannot be read" in repo.run("doctor").out
