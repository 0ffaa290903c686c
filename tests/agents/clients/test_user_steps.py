"""The steps that only a user can take, and whether syncd sees that they are taken."""

import os

import pytest

from tests.agents.clients.setting_up import init, list_steps
from tests.agents.harness.home import write_settings
from tests.repos import Repo

TRUSTING = ["claude", "codex", "gemini", "copilot"]


@pytest.fixture
def home():
    return Repo(os.environ["HOME"])


def trust(home, *folders):
    write_settings(home.path, "http://127.0.0.1:9", folders)


@pytest.mark.parametrize("client", TRUSTING)
def test_trust_is_unknown_for_a_client_with_no_settings(repo, client):
    assert list_steps(repo, client)["trust-folder"]["status"] == "unknown"


@pytest.mark.parametrize("client", TRUSTING)
def test_trust_is_due_where_only_another_folder_has_it(repo, home, client):
    trust(home, f"{repo.path}-other")
    assert list_steps(repo, client)["trust-folder"]["status"] == "due"


@pytest.mark.parametrize("client", TRUSTING)
def test_a_trusted_folder_needs_no_step(repo, home, client):
    trust(home, repo.path)
    assert "trust-folder" not in list_steps(repo, client)


def test_codex_trusts_a_worktree_with_its_main_checkout(repo, home):
    trust(home, repo.path)
    assert "trust-folder" not in list_steps(repo.worktree("linked"), "codex")


def test_geminis_nearest_rule_counts(repo, home):
    rules = {str(repo.path.parent): "TRUST_FOLDER", str(repo.path): "DO_NOT_TRUST"}
    home.write({".gemini/trustedFolders.json": rules})
    assert "trust-folder" in list_steps(repo, "gemini")


def test_broken_settings_of_the_users_count_as_none(repo, home):
    home.write({".codex/config.toml": "[broken"})
    assert list_steps(repo, "codex")["approve-hooks"]["status"] == "unknown"


def test_the_text_names_the_approval_of_codexs_hooks(repo):
    assert "codex: approve syncd's hooks with `/hooks`" in repo.run("init", "--agent=codex").out


def test_codex_has_no_hooks_to_approve_without_the_guard(repo):
    steps = init(repo, "codex", guard=False)["user_steps"]
    assert [step["step"] for step in steps] == ["trust-folder"]


def test_a_list_of_the_users_that_geminis_project_file_replaces_is_named(repo, home):
    home.write({".gemini/settings.json": {"tools": {"confirmationRequired": ["web_fetch"]}}})
    assert "web_fetch" in list_steps(repo, "gemini")["change-setting"]["message"]


def test_a_server_program_that_is_not_on_the_path_is_named(repo):
    repo.write({"opencode.json": {"mcp": {"syncd": {"command": ["absent", "syncd", "mcp"]}}}})
    assert list_steps(repo, "opencode")["install"]["message"] == "put `absent` on your PATH"


def test_opencode_needs_nothing_of_its_user(repo):
    assert list_steps(repo, "opencode") == {}
