"""Real clients, with no flag and with nothing in the project but what `init` wrote."""

import pytest

from tests.agents.clients.setting_up import (
    JUDGED,
    RELEASED,
    approve_codex_hooks,
    init,
    list_steps,
    read,
)
from tests.agents.harness.actions import Say, Syncd, Use
from tests.agents.harness.sandbox import CLIENTS
from tests.repos import script

SECTION_WORDS = "This repository's workflows are kept in syncd"
LIBRARY = {
    ".syncd.yaml": JUDGED,
    "directives/first.yaml": "description: Do the first thing.\n",
    "directives/second.yaml": "description: Do the second thing.\n",
    "paths/work.yaml": """
        description: Work.
        steps:
          - directive: first
            acceptance_criteria:
              - {id: key, description: The key is set., check: {command: [printenv, JUDGE_KEY]}}
          - directive: second
    """,
}


def set_up(repo, client, files, guard=True):
    repo.write(LIBRARY | files)
    init(repo, client, guard=guard)
    repo.commit()
    repo.syncd("trust", "--yes")


def script_first_step(sandbox, *then):
    sandbox.environment["JUDGE_KEY"] = "dummy"
    start = Syncd("start", {"path": "work"})
    sandbox.model.script(start, Syncd("done", {"step": "first"}), *then)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_may_walk_but_not_propose(repo, sandbox, client):
    set_up(repo, client, {"CLAUDE.md": "Ours.\n"}, guard=False)
    files = {"directives/third.yaml": "description: Do more.\n"}
    script_first_step(sandbox, Syncd("propose", {"files": files, "message": "Add a step"}))
    ran = sandbox.ask(client, "Work.")

    assert sandbox.model.was_told(SECTION_WORDS)
    assert repo.syncd("next")["step"] == "second", ran  # So its gate had the judge's key.
    assert sandbox.model.unplayed == []
    assert repo.git("branch", "--format=%(refname:short)") == "main"
    assert repo.git("status", "--short") == ""


def test_claude_asks_nobody_to_approve_the_server(repo, sandbox):
    set_up(repo, "claude", {})
    assert "Connected" in sandbox.run("claude", "mcp", "list").out


@pytest.mark.parametrize("earlier", [{}, RELEASED])
def test_claude_still_reads_a_nested_agents_md(repo, sandbox, earlier):
    set_up(repo, "claude", earlier | {"api/AGENTS.md": "A nested rule.\n", "api/app.py": "pass\n"})
    sandbox.model.script(Use("Read", {"file_path": str(repo.path / "api/app.py")}))
    sandbox.ask("claude", "Read it.")
    assert sandbox.model.was_told("A nested rule.")
    assert str(sandbox.model.requests[-1]).count("kept in syncd. Follow its path") == 1


def test_opencode_still_reads_the_users_claude_md(repo, sandbox):
    set_up(repo, "opencode", {"CLAUDE.md": "A rule of ours.\n"}, guard=False)
    sandbox.ask("opencode", "Hello.")
    assert sandbox.model.was_told("A rule of ours.")


def test_codex_reads_long_instructions_to_their_end(repo, sandbox):
    files = {"AGENTS.md": "A rule.\n" * 4500, "api/AGENTS.md": "More.\n" * 4000 + "The last rule."}
    set_up(repo, "codex", files)
    sandbox.ask("codex", "Hello.", folder=repo.path / "api")
    assert sandbox.model.was_told(SECTION_WORDS)
    assert sandbox.model.was_told("The last rule.")


def test_codex_waits_for_a_server_that_is_slow_to_start(repo, sandbox):
    script(repo.path / "slow", 'sleep 2; exec syncd "$@"')
    server = '[mcp_servers.syncd]\ncommand = "./slow"\nargs = ["mcp"]\n'
    set_up(repo, "codex", {".codex/config.toml": server})
    script_first_step(sandbox)
    sandbox.ask("codex", "Work.")
    assert repo.syncd("next")["step"] == "second"


def test_codex_works_for_a_teammate_who_lacks_syncd(repo, sandbox):
    server = '[mcp_servers.syncd]\ncommand = "not-installed"\nargs = ["mcp"]\n'
    set_up(repo, "codex", {".codex/config.toml": server})
    approve_codex_hooks(sandbox)
    sandbox.model.script(Say("Hello to you."))
    assert "Hello to you." in sandbox.ask("codex", "Hello.").out


@pytest.fixture
def approved(repo, sandbox, monkeypatch):
    """A repository whose hooks the user has approved in Codex."""
    monkeypatch.setenv("CODEX_HOME", str(sandbox.home / ".codex"))
    set_up(repo, "codex", {})
    assert list_steps(repo, "codex")["approve-hooks"]["status"] == "due"
    approve_codex_hooks(sandbox)
    return repo


def test_approving_codexs_hooks_leaves_no_step(approved):
    assert list_steps(approved, "codex") == {}


def test_a_changed_hook_must_be_approved_again(approved):
    changed = read(approved, ".codex/hooks.json").replace(b": 30", b": 31", 1)
    approved.write({".codex/hooks.json": changed})
    assert list(list_steps(approved, "codex")) == ["approve-hooks"]
