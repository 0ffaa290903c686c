"""`run --allow-shell` widens only a client that the user typed."""

from syncd.agents.headless.shell_args import list_shell_args
from syncd.core.definitions.agents import CLIENT_NAMES


def test_an_entry_is_refused_a_shell(scene):
    scene.define({"steps": ["build"]}, agents={"claude": {"client": "claude"}})
    ran = scene.repo.run("run", "job", "--agent", "claude", "--allow-shell", "--task", "Go.")
    assert ran.code == 2
    assert "has an entry in .syncd.yaml" in ran.err


def test_a_shell_needs_a_client_to_be_named(scene):
    scene.define({"steps": [{"directive": "build", "agent": "claude"}]})
    ran = scene.repo.run("run", "job", "--allow-shell", "--task", "Go.")
    assert ran.code == 2
    assert "no client is named" in ran.err


def test_every_client_can_be_given_a_shell(repo):
    assert all(list_shell_args(client, str(repo.path)) for client in CLIENT_NAMES)


def test_codex_keeps_its_sandbox_in_a_linked_worktree(repo, tmp_path):
    repo.commit({"a": ""})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert list_shell_args("codex", str(tmp_path / "linked")) == ()
