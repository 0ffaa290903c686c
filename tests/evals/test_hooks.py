"""Evals from real git hooks."""

import pytest

from tests.evals.suites import case, directive, stale, suite
from tests.models import as_usual
from tests.repos import eventually

ON_COMMIT = suite(case("a", {"contains": "brief"}), run_on=["commit"], deterministic=True)


@pytest.fixture
def repo(repo):
    repo.syncd("hooks", "install")
    repo.write(ON_COMMIT)
    repo.git("add", "-A")
    return repo


def git(repo, *arguments):
    """All that the hooks said."""
    ran = repo.try_git(*arguments)
    assert ran.code == 0, ran
    return ran.err


def versions(repo):
    return repo.column("select skill_version from iterations order by iteration_id")


@pytest.mark.parametrize("which_git", ["old_git", "new_git"])
def test_a_commit_is_measured_and_one_that_breaks_a_case_says_so(request, which_git, repo):
    request.getfixturevalue(which_git)
    repo.syncd("hooks", "install")
    assert git(repo, "commit", "-qm", "Add a suite") == "syncd: 1 case passed in s.\n"
    repo.write(directive("Ramble."))
    assert "Worse than iteration 1: regressed a." in git(repo, "commit", "-qam", "Ramble")
    assert repo.column("select notes from iterations order by iteration_id") == [
        "Add a suite",
        "Ramble",
    ]
    assert (versions(repo)[1], repo.git("status", "--porcelain")) == (
        repo.git("rev-parse", "HEAD"),
        "",
    )


def test_it_measures_the_commit_and_not_the_work_tree(repo, server):
    repo.write(directive("Not staged."))
    git(repo, "commit", "-qm", "Add a suite")
    assert [asked.system for asked in server.asked] == ["Be brief."]


def test_amending_keeps_the_results_and_an_amended_author_is_not_the_records(repo, server):
    git(repo, "commit", "-qm", "Add a suite", "--author", "Other <other@example.invalid>")
    before = repo.column("select run_id from runs")
    assert git(repo, "commit", "-q", "--amend", "-m", "Reword") == ""
    assert (repo.column("select run_id from runs"), server.take()) == (before, (1, 0))
    assert set(repo.column("select author from records")) == {"Test <test@example.invalid>"}


def test_it_is_silent_during_a_rebase_or_a_cherry_pick_and_measures_a_merge(repo, server):
    git(repo, "commit", "-qm", "Add a suite")
    repo.git("branch", "topic")
    repo.write(suite(case("a", {"contains": "brief"}), case("b"), run_on=["commit"]))
    git(repo, "commit", "-qam", "Add a case")
    repo.git("checkout", "-q", "topic")
    repo.write(directive("Be very brief."))
    git(repo, "commit", "-qam", "Insist")
    picked = repo.git("rev-parse", "HEAD")
    server.take()
    assert git(repo, "rebase", "-q", "main") == ""
    repo.git("checkout", "-qb", "picking", "main")
    assert (git(repo, "cherry-pick", picked), server.take(), set(stale(repo))) == (
        "",
        (0, 0),
        {"b"},
    )
    repo.git("checkout", "-q", "main")
    assert git(repo, "merge", "-q", "topic") == "syncd: 2 cases passed in s.\n"
    assert (server.take(), repo.git("rev-list", "--count", "HEAD")) == ((1, 0), "5")


def test_it_is_silent_when_a_cherry_pick_is_continued(repo, server):
    git(repo, "commit", "-qm", "Add a suite")
    for branch in ("one", "two"):
        repo.git("checkout", "-qb", branch, "main")
        repo.write(directive(f"Be brief, {branch}."))
        git(repo, "commit", "-qam", branch)
    repo.try_git("cherry-pick", "one")
    repo.write(directive("Be brief, both."))
    repo.git("add", "-A")
    server.take()
    assert (git(repo, "-c", "core.editor=true", "cherry-pick", "--continue"), server.take()) == (
        "",
        (0, 0),
    )


def test_a_slow_suite_goes_on_in_the_background_and_outlives_its_worktree(
    repo, server, monkeypatch
):
    git(repo, "commit", "-qm", "Add a suite")
    monkeypatch.delenv("SYNCD_HOOK_WAIT")
    linked = repo.worktree("linked")
    linked.write(directive("Be brief, please."))
    server.answer, server.asked = lambda asked: server.hang() and as_usual(asked), []
    # The pipes are read to their end, and the model does not answer until this has returned.
    assert (
        "the evals go on in the background"
        in linked.try_git("commit", "-qam", "Be polite", timeout=60).err
    )
    eventually(lambda: server.asked)
    repo.git("worktree", "remove", linked.path)
    server.released.set()
    assert eventually(
        lambda: repo.column("select branch from iterations where iteration_id = 2 and complete")
    ) == ["linked"]


@pytest.mark.parametrize("place", ["main", "linked"])
def test_a_subject_that_commits_cannot_touch_the_users_branch(repo, monkeypatch, place):
    git(repo, "commit", "-qm", "Add a suite")
    repo = repo.worktree("linked") if place == "linked" else repo
    # Even a scratch folder inside the repository does not lead git to it.
    monkeypatch.setenv("TMPDIR", str(repo.path))
    script = "touch x; git add x; git commit -m Stray; git init -q; git add x; git commit -qm Own"
    script += "; env | grep -c ^GIT_DIR; git log"
    repo.write(
        suite(
            case("a", {"regex": "^0\n(?s:.*)Own"}),
            subject={"command": ["sh", "-c", script]},
            run_on=["commit"],
        )
    )
    assert git(repo, "commit", "-qam", "Use a command") == "syncd: 1 case passed in s.\n"
    assert (repo.git("log", "-1", "--format=%s"), repo.git("status", "--porcelain")) == (
        "Use a command",
        "",
    )


def test_a_hook_stops_at_max_calls_and_at_what_is_not_approved(repo, server, monkeypatch):
    repo.write(suite(case("a", "Judged"), run_on=["commit"], max_calls=1))
    assert "s needs 2 calls, and its max_calls is 1" in git(repo, "commit", "-qam", "Add a suite")
    monkeypatch.delenv("SYNCD_TRUST")
    repo.write(ON_COMMIT)
    assert "`syncd trust`" in git(repo, "commit", "-qam", "Cheaper")
    assert (server.asked, versions(repo)) == ([], [])


def test_a_push_runs_its_suites_on_what_is_pushed_and_takes_the_results_along(repo, remote, server):
    repo.git("checkout", "-qb", "topic")
    repo.write(suite(case("a"), run_on=["push"]))
    assert git(repo, "commit", "-qam", "Add a suite") == ""
    repo.git("checkout", "-q", "main")
    repo.git("push", "--dry-run", "origin", "topic")
    assert server.asked == []
    assert "1 case passed" in repo.try_git("push", "origin", "topic").err
    assert remote.clone("fresh").column("select pass_rate from iterations") == [1]
