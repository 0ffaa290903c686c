"""Which worktree a call acts on."""

import shutil

import pytest

from tests.mcp.clients import agent_in
from tests.mcp.gates import define_gate
from tests.mcp.wire import wire_to
from tests.repos import Repo

HAS_ROOTS = {"roots": {"listChanged": True}}


@pytest.fixture
def broken(repo):
    """A worktree whose work fails the gate, which the main checkout passes."""
    define_gate(repo)
    worktree = repo.worktree("é%20#w")
    worktree.write({"code.txt": "broken"})
    return worktree


def project_of(repo):
    return repo.syncd("next")["project"]


@pytest.mark.parametrize(
    ("transport", "mode"), [("stdio", "legacy"), ("stdio", "auto"), ("http", "auto")]
)
def test_a_gate_checks_the_worktree_that_the_roots_name(repo, broken, transport, mode):
    with agent_in(repo, transport, mode, roots=[broken.path]) as agent:
        agent.call("start", path="p")
        assert agent.call("done", step="fix")["previous"]["outcome"] == "failure"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_move_is_followed_although_the_client_does_not_announce_it(repo, broken, mode):
    roots = [repo.path]
    with agent_in(repo, mode=mode, roots=roots) as agent:
        for place in (repo, broken, repo):
            roots[:] = [place.path]
            assert agent.call("next")["project"] == project_of(place)


@pytest.mark.parametrize("inside", ["deep/folder", "code.txt", "vendored"])
def test_a_root_inside_a_worktree_stands_for_it(repo, broken, inside):
    broken.write({"deep/folder/file": ""})
    Repo.create(broken.path / "vendored")
    with agent_in(repo, roots=[broken.path / inside]) as agent:
        assert agent.call("next")["project"] == project_of(broken)


def test_roots_outside_the_repository_are_passed_over(repo, broken, tmp_path):
    roots = [repo.clone("another").path, tmp_path, tmp_path / "absent"]
    with agent_in(repo, roots=roots) as agent:
        assert agent.call("next") == repo.syncd("next")
        roots.append(broken.path)
        assert agent.call("next") == broken.syncd("next")


def test_among_several_worktrees_the_servers_own_is_used_and_named(repo, broken):
    with agent_in(repo, roots=[broken.path, repo.path]) as agent:
        reply = agent.call("next")
    assert reply["project"] == project_of(repo)
    assert reply["warnings"][0].endswith(f"acted on {repo.path}")


def test_claudes_first_root_is_where_it_works(repo, broken):
    with agent_in(repo, roots=[broken.path, repo.path], name="claude-code") as agent:
        assert agent.call("next") == broken.syncd("next")


def test_nothing_is_recorded_for_a_worktree_that_was_removed(repo, broken):
    repo.syncd("start", "p")
    with agent_in(repo, roots=[broken.path]) as agent:
        agent.call("start", path="p")
        repo.git("worktree", "remove", "--force", broken.path)
        assert agent.refused("done", step="fix")["code"] == "worktree-removed"
        assert "has been removed" in agent.call("next")["warnings"][0]
    assert repo.syncd("next")["status"] == "active"


def test_a_server_outlives_the_worktree_that_it_started_in(repo, broken):
    roots = [broken.path]
    with agent_in(broken, "stdio", roots=roots) as agent:
        agent.call("next")
        shutil.rmtree(broken.path)
        roots[:] = [repo.path]
        agent.call("start", path="p")
        assert agent.call("done", step="fix")["status"] == "completed"


def test_a_walk_that_the_agent_left_behind_is_named_and_not_passed(repo, broken):
    roots = [repo.path]
    with agent_in(repo, roots=roots) as agent:
        agent.call("start", path="p")
        roots[:] = [broken.path]
        told = [agent.refused("done", step="fix")["hint"], *agent.call("next")["warnings"]]
    advice = f"your walk of p is in {repo.path}, and you are now in {broken.path}"
    assert [words.startswith(advice) for words in told] == [True, True]
    assert repo.syncd("next")["status"] == "active"


def test_another_agents_walk_is_not_named(repo, broken):
    repo.syncd("start", "p")
    with agent_in(repo, roots=[broken.path]) as agent:
        assert agent.call("next")["warnings"] == []


def test_the_shell_names_a_walk_that_was_left_behind(repo, broken, be):
    be("ann")
    repo.syncd("start", "p")
    assert f"your walk of p is in {repo.path}" in broken.refused("done", "fix")["hint"]


def test_a_folder_in_the_clients_configuration_does_not_pin_the_worktree(repo, broken):
    roots = [broken.path.as_uri().replace("file://", "file://localhost")]
    with wire_to(repo, "-C", repo.path, capabilities=HAS_ROOTS, roots=roots) as wire:
        assert wire.call("next")["project"] == project_of(broken)


def test_a_client_that_gives_no_roots_is_served_with_a_warning_until_it_does(repo, broken):
    with wire_to(repo, capabilities=HAS_ROOTS) as wire:
        assert wire.call("start", path="p")["warnings"][0].endswith(f"acted on {repo.path}")
        wire.roots = [broken.path.as_uri()]
        wire.send(method="notifications/roots/list_changed")
        assert wire.call("next")["project"] == project_of(broken)


@pytest.mark.parametrize("root", ["https://example.invalid/w", "file:///a%00b", "file://host/w"])
def test_a_root_that_is_no_folder_here_is_passed_over(repo, root):
    with wire_to(repo, capabilities=HAS_ROOTS, roots=[root]) as wire:
        assert wire.call("next")["project"] == project_of(repo)
