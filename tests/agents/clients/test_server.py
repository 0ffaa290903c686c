"""What the server is given: permission to be called, and variables."""

import pytest

from syncd.agents.clients.client import ALLOWED_TOOLS
from syncd.base.assignment import RUN_VARIABLES
from syncd.mcp.tools import TOOLS
from tests.agents.clients.setting_up import ALL, JUDGED, init, load, read, read_all

CODEX = ".codex/config.toml"


def load_codex_server(repo):
    return load(repo, CODEX)["mcp_servers"]["syncd"]


def test_every_tool_but_propose_is_allowed():
    assert set(ALLOWED_TOOLS) == TOOLS.keys() - {"propose"}


def test_a_tool_that_the_user_has_claude_ask_about_is_not_allowed(repo):
    repo.write({".claude/settings.json": {"permissions": {"ask": ["mcp__syncd__sql"]}}})
    init(repo, "claude")
    allowed = load(repo, ".claude/settings.json")["permissions"]["allow"]
    assert "mcp__syncd__next" in allowed
    assert "mcp__syncd__sql" not in allowed


def test_the_users_approval_mode_for_one_codex_tool_stays(repo):
    config = '[mcp_servers.syncd]\n[mcp_servers.syncd.tools.done]\napproval_mode = "prompt"\n'
    repo.write({CODEX: config})
    init(repo, "codex")
    tools = load_codex_server(repo)["tools"]
    assert tools["done"] == {"approval_mode": "prompt"}
    assert tools["start"] == {"approval_mode": "approve"}


def test_the_users_approval_mode_for_all_codex_tools_is_not_undercut(repo):
    repo.write({CODEX: '[mcp_servers.syncd]\ndefault_tools_approval_mode = "prompt"\n'})
    init(repo, "codex")
    assert "tools" not in load_codex_server(repo)


def test_one_word_for_all_of_opencodes_tools_still_holds_for_the_others(repo):
    repo.write({"opencode.json": {"permission": "ask"}})
    init(repo, "opencode")
    rules = list(load(repo, "opencode.json")["permission"].items())
    assert rules[:2] == [("*", "ask"), ("syncd_next", "allow")]


def test_cursors_command_line_may_not_propose(repo):
    init(repo, "cursor")
    allowed = load(repo, ".cursor/cli.json")["permissions"]["allow"]
    assert allowed == [f"Mcp(syncd:{tool})" for tool in ALLOWED_TOOLS]


def test_cursors_editor_gets_no_allowlist_that_would_replace_the_users(repo):
    assert ".cursor/permissions.json" not in init(repo, "cursor")["written"]


def test_a_projects_allowlist_for_cursor_gains_the_tools(repo):
    repo.write({".cursor/permissions.json": {"mcpAllowlist": ["other:*"]}})
    init(repo, "cursor")
    assert load(repo, ".cursor/permissions.json")["mcpAllowlist"][:2] == ["other:*", "syncd:next"]


def test_codex_forwards_the_keys_of_models_and_services(repo):
    config = """
        format: 1
        models:
          usual: {api: anthropic, model: m}
          keyless: {api: openai, base_url: "http://127.0.0.1:9", model: m}
          own: {api: openai, model: m, api_key_env: OWN_KEY}
          program: {command: [judge]}
        services:
          lights: {base_url: "http://127.0.0.1:9", token_env: LIGHTS_TOKEN}
    """
    repo.write({".syncd.yaml": config})
    init(repo, "codex")
    forwarded = load_codex_server(repo)["env_vars"]
    secrets = [name for name in forwarded if name.endswith(("_KEY", "_TOKEN"))]
    assert secrets == ["ANTHROPIC_API_KEY", "LIGHTS_TOKEN", "OWN_KEY"]


def test_the_variables_of_a_run_are_forwarded(repo):
    init(repo, "codex", "gemini")
    assert set(RUN_VARIABLES) <= set(load_codex_server(repo)["env_vars"])
    gemini = load(repo, ".gemini/settings.json")["mcpServers"]["syncd"]
    assert set(RUN_VARIABLES) <= gemini["env"].keys()


def test_a_new_models_key_joins_the_variables_that_the_user_listed(repo):
    listed = 'env_vars = [\n  "DATABASE_URL", # for the tests\n'
    repo.write({CODEX: f'[mcp_servers.syncd]\ncommand = "syncd"\n{listed}]\n'})
    repo.write({".syncd.yaml": JUDGED})
    init(repo, "codex")
    assert listed.encode() in read(repo, CODEX)
    assert "JUDGE_KEY" in load_codex_server(repo)["env_vars"]


@pytest.mark.parametrize(
    ("name", "key"), [(".cursor/mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")]
)
def test_the_editors_are_given_a_reference_to_the_key(repo, name, key):
    repo.write({".syncd.yaml": JUDGED})
    init(repo, "cursor", "vscode")
    assert load(repo, name)[key]["syncd"]["env"] == {"JUDGE_KEY": "${env:JUDGE_KEY}"}


def test_no_variables_value_is_written(repo, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "a-secret-value")
    repo.write({".syncd.yaml": JUDGED})
    init(repo, *ALL)
    assert not any(b"a-secret-value" in content for content in read_all(repo).values())


def test_a_server_at_a_url_is_given_no_variables(repo):
    repo.write({CODEX: '[mcp_servers.syncd]\nurl = "http://127.0.0.1:9/mcp"\n'})
    init(repo, "codex")
    assert "env_vars" not in load_codex_server(repo)
