"""Proposing a user directive by name, through the toolkit."""

import pytest

import syncd
from syncd.toolkit import git_commit_user_directive_change, git_merge_user_directive_changes
from tests.proposals.proposing import LIGHTS, list_refs, publish

OLD = "directives/helpers/old.yaml"
NEW = "directives/helpers/new.yaml"
UNUSED = "directives/helpers/unused.yaml"


@pytest.fixture
def opened(repo, remote):
    """The work tree has a new directive, which uses a published helper and a new one."""
    publish(repo, {OLD: "description: Old\n"})
    repo.write({NEW: "description: New\n", UNUSED: "description: Unused\n"})
    repo.write({LIGHTS: {"description": "Lights", "helpers": ["old", "new"]}})
    with syncd.open(repo.path) as opened:
        yield opened


@pytest.fixture
def commit(opened):
    return git_commit_user_directive_change(opened, "lights", "Lights off", "ann")


def test_the_commit_says_who_asked_for_it(repo, commit):
    assert "Requested by ann" in repo.git("log", "-1", commit)


def test_committing_pushes_nothing(remote, commit):
    assert list_refs(remote) == ["main"]


def test_committing_again_returns_the_same_commit(opened, commit):
    assert git_commit_user_directive_change(opened, "lights", "Again") == commit


def test_a_request_must_name_the_proposals_own_commit(opened, commit):
    with pytest.raises(syncd.Refusal, match="no proposal for `lights` that ends at"):
        git_merge_user_directive_changes(opened, "lights", commit_id="HEAD")


def test_a_request_has_the_directive_with_its_changed_helpers(opened, commit):
    state = git_merge_user_directive_changes(opened, "lights", commit_id=commit[:10])
    assert state["state"] == "open"
    assert state["files"] == [NEW, LIGHTS]


def test_requesting_again_reports_a_merge(opened, remote, commit):
    branch = git_merge_user_directive_changes(opened, "lights")["branch"]
    remote.git("update-ref", "refs/heads/main", branch)
    assert git_merge_user_directive_changes(opened, "lights", branch)["state"] == "merged"
