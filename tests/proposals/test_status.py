import subprocess

import pytest

from syncd.proposals.status import find_proposed_directives
from tests.effects.forges.calling import call
from tests.proposals.proposing import BRANCH, LIGHTS, A, list_states, propose, publish, refusal


@pytest.fixture
def other(repo, remote):
    """A clone that was made after `repo` pushed a proposal of `A` and a user directive."""
    propose(repo, {A: "description: A\n", LIGHTS: "description: Lights\n"}, "--push")
    return remote.clone("other")


@pytest.fixture(params=["--ff-only", "--no-ff", "--squash"])
def merged(request, repo, other):
    """The other clone has merged the proposal, and then changed `A` again."""
    other.git("merge", "-q", "--no-edit", request.param, f"origin/{BRANCH}")
    other.commit()
    publish(other, {A: "description: Later\n"})
    return repo


def test_a_pushed_proposal_is_open(repo, other):
    assert list_states(repo) == ["open"]


def test_every_clone_sees_the_user_directives_that_wait(repo, other):
    waiting = {"lights": (BRANCH, {"description": "Lights"})}
    assert call(find_proposed_directives, repo) == waiting
    assert call(find_proposed_directives, other) == waiting


def test_git_sees_a_merge(merged):
    assert list_states(merged) == ["merged"]
    assert call(find_proposed_directives, merged) == {}


def test_after_a_merge_the_advice_leads_past_the_copies_to_a_new_proposal(merged):
    assert merged.try_git("pull").code != 0
    advice = merged.run("propose", "--status", "add-a").out.splitlines()[-1]
    folder = merged.path / "directives"
    subprocess.run(advice, shell=True, cwd=folder, check=True, capture_output=True)
    assert (merged.path / A).read_text() == "description: Later\n"
    assert refusal(merged, {A: "description: More\n"}, "--branch", "add-a") == "already-merged"
    assert propose(merged, {A: "description: More\n"})["branch"] == f"{BRANCH}-2"


def test_a_squash_counts_though_the_base_changed_the_same_file(repo):
    text = "description: {}\n#\n#\n#\ninstructions: {}\n"
    repo.commit({A: text.format("A", "Go")})
    propose(repo, {A: text.format("Better", "Go")})
    repo.commit({A: text.format("A", "Stop")})
    assert list_states(repo) == ["local"]
    repo.git("merge", "--squash", BRANCH)
    repo.commit()
    assert list_states(repo) == ["merged"]


def test_an_answer_without_the_remote_says_that_it_may_be_old(repo, remote):
    propose(repo, {A: "description: A\n"})
    repo.git("remote", "set-url", "origin", remote.path / "gone")
    assert "as of the last fetch" in repo.run("propose", "--status").err


def test_with_no_proposals_no_process_is_started(repo, monkeypatch):
    def find_without_processes(checkout):
        monkeypatch.setattr(subprocess, "Popen", None)
        return find_proposed_directives(checkout)

    assert call(find_without_processes, repo) == {}
