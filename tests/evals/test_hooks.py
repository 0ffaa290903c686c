"""Evals from real git hooks."""

import pytest

from tests.evals.suites import case, directive, stale, suite
from tests.models import as_usual
from tests.repos import eventually

BRIEF = case("a", {"contains": "brief"})
ON_COMMIT = suite(BRIEF, run_on=["commit"], deterministic=True)


@pytest.fixture
def repo(repo):
    """With hooks, and a staged suite that runs on each commit."""
    repo.syncd("hooks", "install")
    repo.write(ON_COMMIT)
    repo.git("add", "-A")
    return repo


def run_git(repo, *arguments):
    """Run git, and return all that the hooks said."""
    ran = repo.try_git(*arguments)
    assert ran.code == 0, ran
    return ran.err


def commit_on_branch(repo, branch, instructions):
    repo.git("checkout", "-qb", branch, "main")
    repo.write(directive(instructions))
    run_git(repo, "commit", "-qam", branch)


def list_versions(repo):
    return repo.column("select skill_version from iterations order by iteration_id")


@pytest.mark.parametrize("which_git", ["old_git", "new_git"])
def test_each_commit_is_measured_against_the_one_before(request, which_git, repo):
    request.getfixturevalue(which_git)
    repo.syncd("hooks", "install")
    assert run_git(repo, "commit", "-qm", "Add a suite") == "syncd: 1 case passed in s.\n"

    repo.write(directive("Ramble."))
    assert "Worse than iteration 1: regressed a." in run_git(repo, "commit", "-qam", "Ramble")
    notes = repo.column("select notes from iterations order by iteration_id")
    assert notes == ["Add a suite", "Ramble"]
    assert list_versions(repo)[1] == repo.git("rev-parse", "HEAD")
    assert repo.git("status", "--porcelain") == ""


def test_the_commit_is_measured_rather_than_the_work_tree(repo, server):
    repo.write(directive("Not staged."))
    run_git(repo, "commit", "-qm", "Add a suite")
    assert [asked.system for asked in server.asked] == ["Be brief."]


def test_amending_keeps_the_results(repo, server):
    run_git(repo, "commit", "-qm", "Add a suite")
    before = repo.column("select run_id from runs")
    assert run_git(repo, "commit", "-q", "--amend", "-m", "Reword") == ""
    assert repo.column("select run_id from runs") == before
    assert server.take() == (1, 0)


def test_records_do_not_take_the_author_of_a_commit(repo):
    run_git(repo, "commit", "-qm", "Add a suite", "--author", "Other <other@example.invalid>")
    run_git(repo, "commit", "-q", "--amend", "-m", "Reword")
    assert set(repo.column("select author from records")) == {"Test <test@example.invalid>"}


@pytest.fixture
def diverged(repo, server):
    """On `topic`, which changed the directive, while `main` added the case b."""
    run_git(repo, "commit", "-qm", "Add a suite")
    commit_on_branch(repo, "topic", "Be very brief.")
    repo.git("checkout", "-q", "main")
    repo.write(suite(BRIEF, case("b"), run_on=["commit"]))
    run_git(repo, "commit", "-qam", "Add a case")
    repo.git("checkout", "-q", "topic")
    server.take()
    return repo


def test_a_rebase_is_measured_only_once_it_is_merged(diverged, server):
    assert run_git(diverged, "rebase", "-q", "main") == ""
    assert server.take() == (0, 0)

    diverged.git("checkout", "-q", "main")
    assert run_git(diverged, "merge", "-q", "topic") == "syncd: 2 cases passed in s.\n"
    assert server.take() == (1, 0)
    assert diverged.git("rev-list", "--count", "HEAD") == "5"


def test_a_cherry_pick_is_not_measured(diverged, server):
    diverged.git("checkout", "-qb", "picking", "main")
    assert run_git(diverged, "cherry-pick", "topic") == ""
    assert server.take() == (0, 0)
    assert set(stale(diverged)) == {"b"}


def test_a_continued_cherry_pick_is_not_measured(repo, server):
    run_git(repo, "commit", "-qm", "Add a suite")
    for branch in ("one", "two"):
        commit_on_branch(repo, branch, f"Be brief, {branch}.")
    repo.try_git("cherry-pick", "one")
    repo.write(directive("Be brief, both."))
    repo.git("add", "-A")
    server.take()
    assert run_git(repo, "-c", "core.editor=true", "cherry-pick", "--continue") == ""
    assert server.take() == (0, 0)


def test_a_slow_suite_outlives_its_worktree_in_the_background(repo, server, monkeypatch):
    run_git(repo, "commit", "-qm", "Add a suite")
    monkeypatch.delenv("SYNCD_HOOK_WAIT")
    linked = repo.worktree("linked")
    linked.write(directive("Be brief, please."))
    server.answer = lambda asked: server.hang() and as_usual(asked)
    server.asked = []

    # The pipes are read to their end, and the model does not answer until this has returned.
    committed = linked.try_git("commit", "-qam", "Be polite", timeout=60)
    assert "the evals go on in the background" in committed.err

    eventually(lambda: server.asked)
    repo.git("worktree", "remove", linked.path)
    server.released.set()
    query = "select branch from iterations where iteration_id = 2 and complete"
    assert eventually(lambda: repo.column(query)) == ["linked"]


@pytest.mark.parametrize("place", ["main", "linked"])
def test_a_subject_that_commits_cannot_touch_the_users_branch(repo, monkeypatch, place):
    run_git(repo, "commit", "-qm", "Add a suite")
    if place == "linked":
        repo = repo.worktree("linked")
    # Even a scratch folder inside the repository does not lead git to it.
    monkeypatch.setenv("TMPDIR", str(repo.path))
    script = "touch x; git add x; git commit -m Stray; git init -q; git add x; git commit -qm Own"
    script += "; env | grep -c ^GIT_DIR; git log"
    own_commit = case("a", {"regex": "^0\n(?s:.*)Own"})
    repo.write(suite(own_commit, subject={"command": ["sh", "-c", script]}, run_on=["commit"]))

    assert run_git(repo, "commit", "-qam", "Use a command") == "syncd: 1 case passed in s.\n"
    assert repo.git("log", "-1", "--format=%s") == "Use a command"
    assert repo.git("status", "--porcelain") == ""


def test_a_hook_stops_at_max_calls(repo, server):
    repo.write(suite(case("a", "Judged"), run_on=["commit"], max_calls=1))
    said = run_git(repo, "commit", "-qam", "Add a suite")
    assert "s needs 2 calls, and its max_calls is 1" in said
    assert server.asked == []
    assert list_versions(repo) == []


def test_a_hook_stops_at_what_is_not_approved(repo, server, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    assert "`syncd trust`" in run_git(repo, "commit", "-qam", "Add a suite")
    assert server.asked == []
    assert list_versions(repo) == []


@pytest.fixture
def unpushed(repo, remote):
    """On `main`, beside a branch `topic` whose suite runs on a push, and so has not run."""
    repo.git("checkout", "-qb", "topic")
    repo.write(suite(case("a"), run_on=["push"]))
    assert run_git(repo, "commit", "-qam", "Add a suite") == ""
    repo.git("checkout", "-q", "main")
    return repo


def test_a_dry_run_of_a_push_measures_nothing(unpushed, server):
    unpushed.git("push", "--dry-run", "origin", "topic")
    assert server.asked == []


def test_a_push_takes_along_the_results_of_what_is_pushed(unpushed, remote):
    assert "1 case passed" in unpushed.try_git("push", "origin", "topic").err
    assert remote.clone("fresh").column("select pass_rate from iterations") == [1]
