import pytest

from tests.proposals.proposing import BRANCH, A, B, list_refs, propose, publish, refusal
from tests.repos import script


def test_unpushed_commits_and_tags_are_not_published(repo, remote):
    private = repo.commit({"private.txt": "not yet"})
    repo.git("tag", "-a", "-m", "Tag", "v1", "HEAD^")
    repo.git("config", "push.followTags", "true")
    repo.write({A: "description: A\n"})
    ran = repo.run("propose", A, "-m", "Add a", "--push")
    assert ran.code == 0
    assert "without the 1 commit" in ran.err
    assert "not on a forge" in ran.err
    on_head = refusal(repo, {B: "description: B\n"}, "--base", "HEAD", "--push", message="B")
    assert on_head == "unpublished-base"
    assert list_refs(remote) == ["main", BRANCH]
    assert remote.try_git("cat-file", "-e", private).code != 0


@pytest.fixture
def other(repo, remote):
    """A clone that was made before `repo` pushed its proposal of `A`."""
    other = remote.clone("other")
    propose(repo, {A: "description: A\n"}, "--push")
    return other


def test_a_branch_name_that_someone_else_pushed_is_not_overwritten(other):
    propose(other, {A: "description: Mine\n"})
    assert refusal(other, {A: "description: Mine\n"}, "--push") == "proposal-rejected"


@pytest.fixture
def reviewer(other):
    """The other clone, with the proposal's branch checked out."""
    other.git("fetch", "-q")
    other.git("switch", "-q", BRANCH)
    return other


def test_a_branch_that_is_checked_out_is_not_moved(reviewer):
    assert refusal(reviewer, {A: "description: Reviewed\n"}) == "branch-in-use"


def test_a_reviewers_edit_is_never_overwritten(repo, remote, reviewer):
    publish(reviewer, {A: "description: Reviewed\n"})
    assert refusal(repo, {A: "description: Again\n"}, "--push") == "stale-file"
    assert propose(repo, {B: "description: B\n"}, "--push", "--branch", BRANCH)["files"] == [A, B]
    assert remote.git("show", f"{BRANCH}:{A}") == "description: Reviewed"


def test_a_remotes_reason_for_refusing_is_passed_on(repo, remote):
    script(remote.path / "hooks/pre-receive", "echo closed today; exit 1")
    error = propose(repo, {A: "description: A\n"}, "--push", code=1)["error"]
    assert "closed today" in error["message"]


def test_a_remote_that_cannot_be_reached_is_a_fault(repo, remote):
    repo.git("remote", "set-url", "origin", remote.path / "gone")
    assert refusal(repo, {A: "description: A\n"}, "--push", code=3) == "remote-failed"


def test_pushing_needs_a_remote(repo):
    assert refusal(repo, {A: "description: A\n"}, "--push") == "no-remote"
