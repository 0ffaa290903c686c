"""The scorecards that `review --commit` keeps beside the suites."""

import pytest

from tests.evals.suites import directive, evaluate
from tests.review.branches import leave_measured_main, review

SCORECARD = "evals/s.results.md"


@pytest.fixture
def repo(repo):
    return leave_measured_main(repo)


@pytest.fixture
def with_scorecard(repo):
    review(repo, "--commit")
    return repo


def test_only_the_scorecard_is_committed_whatever_is_staged(repo):
    repo.write({"staged.txt": "Staged"})
    repo.git("add", "-A")
    repo.write({"staged.txt": "Edited since"})
    commit = review(repo, "--commit")["scorecard"]
    assert repo.git("show", "--format=", "--name-only", commit) == SCORECARD
    assert repo.git("status", "--porcelain") == "AM staged.txt"
    assert repo.git("show", ":staged.txt") == "Staged"


def test_a_current_scorecard_needs_no_commit(with_scorecard):
    assert review(with_scorecard, "--commit")["scorecard"] is None


def test_a_scorecard_shows_only_results_that_hold(with_scorecard):
    repo = with_scorecard
    repo.commit(directive("Ramble."))
    review(repo, "--commit")
    assert "no current results" in repo.git("show", f"HEAD:{SCORECARD}")

    evaluate(repo, code=1)
    review(repo, "--commit", code=1)
    assert '| c1 | FAIL | 50% | contains "brief" |' in repo.git("show", f"HEAD:{SCORECARD}")


def test_a_removed_suites_scorecard_is_removed(with_scorecard):
    with_scorecard.commit({"evals/s.yaml": None})
    review(with_scorecard, "--commit")
    assert with_scorecard.git("ls-tree", "HEAD", "evals") == ""


def test_a_scorecard_that_cannot_be_committed_leaves_no_trace(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    assert repo.refused("review", "--commit", code=3)["code"] == "cannot-commit"
    assert repo.git("status", "--porcelain") == ""


def test_a_persons_file_is_not_overwritten(repo):
    repo.write({SCORECARD: "Mine"})
    assert repo.refused("review", "--commit")["code"] == "not-a-scorecard"


def test_a_scorecard_needs_a_branch(repo):
    repo.git("checkout", "-q", "--detach")
    assert repo.refused("review", "--commit")["code"] == "not-on-a-branch"


def test_a_scorecard_has_the_author_that_the_environment_names(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Job")
    review(repo, "--commit")
    assert repo.git("log", "-1", "--format=%an: %s") == "Job: Update the eval scorecards"
