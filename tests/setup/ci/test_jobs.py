"""The CI jobs that `syncd init` writes, run against the scripted forges."""

import os
import sys

import pytest
import yaml

from tests.effects.forges.servers import TOKEN
from tests.repos import Repo, script
from tests.setup.ci.runners import SOURCE, GitHubRunner, GitLabRunner, Shard

# A shell that read this name as code would leave a file behind, or fail.
BRANCH = "fix/$(touch${IFS}pwned);'\"`x`"


def build_directive(instructions):
    return {"directives/reply.yaml": {"description": "Reply.", "instructions": instructions}}


@pytest.fixture
def count_calls(tmp_path):
    """Counts the runs of the suite's subject."""
    file = tmp_path / "calls"
    file.touch()
    return lambda: len(file.read_text())


@pytest.fixture(params=["github", "gitlab"])
def runner(request, repo, remote, tmp_path, count_calls):
    """The branch breaks the suite `replies`, and main has moved on since it began."""
    agent = f"open({str(tmp_path / 'calls')!r}, 'a').write('.');"
    agent += "import os; print(open(os.environ['SYNCD_INSTRUCTIONS']).read())"
    cases = [
        {"id": f"case-{number}", "prompt": str(number), "assertions": [{"contains": "kind"}]}
        for number in range(4)
    ]
    subject = {"command": [sys.executable, "-c", agent]}
    repo.syncd("init", "--no-hooks", "--no-editor", "--ci", request.param, "--ci-shards", 2)
    repo.commit(
        {
            **build_directive("Be kind."),
            "paths/answer.yaml": {"description": "Answer.", "steps": ["reply"]},
            "evals/replies.yaml": {
                "directives": ["reply"],
                "subject": subject,
                "deterministic": True,
                "cases": cases,
            },
            "evals/walks.yaml": {
                "subject": {"path": "answer"},
                "cases": [{"id": "ends", "assertions": [{"ends": "completed"}]}],
            },
        }
    )
    repo.git("branch", BRANCH)
    repo.commit({"later.txt": "Later"})
    repo.git("push", "-q", "origin", "main")
    repo.git("switch", "-q", BRANCH)
    repo.commit(build_directive("Be brief."))
    repo.commit({"notes.txt": "One more, so that depth 1 is far from the merge base"})
    repo.git("push", "-q", "origin", BRANCH)
    server = request.getfixturevalue(request.param)
    server.add_request(BRANCH)
    return {"github": GitHubRunner, "gitlab": GitLabRunner}[request.param](server, remote, BRANCH)


def test_a_request_that_is_worse_fails_with_a_comment(runner, count_calls):
    job = runner.run("review")
    assert f"pip install --quiet -- {SOURCE}" in job.log
    assert not job.is_ok, job.log
    assert count_calls() == 8, job.log
    assert "worse" in job.summary.lower(), job.log
    [comment] = runner.server.comments
    assert "worse" in comment["body"].lower(), job.log


def test_the_next_push_is_reviewed_in_the_same_comment(runner, repo, count_calls, tmp_path):
    runner.run("review")
    repo.commit(build_directive("Be brief and kind."))
    repo.git("push", "-q", "origin", BRANCH)
    job = runner.run("review")
    assert job.is_ok, job.log
    assert count_calls() == 12, job.log
    assert len(runner.server.comments) == 1
    assert len(runner.server.list_writes()) == 2
    assert list(tmp_path.rglob("pwned")) == []


def test_shards_leave_nothing_for_the_review_to_run(runner, count_calls):
    for index, calls_so_far in ((1, 4), (2, 8)):
        job = runner.run("eval", Shard(index, total=2))
        assert job.is_ok, job.log
        assert count_calls() == calls_so_far, job.log
    job = runner.run("review")
    assert count_calls() == 8
    assert "worse" in job.summary.lower(), job.log


@pytest.fixture
def fork_runner(runner, repo, remote):
    """The request comes from a fork. A push to the target would leave the file `pushed`."""
    runner.fork = Repo.create(repo.path.parent / "fork.git", "--bare")
    repo.git("remote", "set-url", "origin", runner.fork.path)
    repo.git("push", "-q", "origin", BRANCH)
    script(remote.path / "hooks/pre-receive", "touch pushed; exit 1")
    return runner


def assert_target_is_untouched(runner):
    assert runner.server.calls == []
    assert not (runner.target.path / "pushed").exists()


def test_a_fork_runs_only_path_suites(fork_runner, count_calls):
    job = fork_runner.run("review")
    assert job.is_ok, job.log
    assert count_calls() == 0, job.log
    assert "walks: iteration 1" in job.log
    assert "replies" in job.summary
    assert_target_is_untouched(fork_runner)


def test_a_fork_is_reviewed_with_its_own_records(fork_runner, repo, count_calls, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SYNCD_TRUST", "all")
        repo.syncd("eval", "--rev", "main")
        repo.syncd("eval", code=1)
    repo.syncd("sync")
    job = fork_runner.run("review")
    assert not job.is_ok, job.log
    assert count_calls() == 8, job.log
    assert "worse" in job.summary.lower()
    assert "unverified" in job.summary.lower()
    assert_target_is_untouched(fork_runner)


def test_a_broken_definition_is_reviewed_though_it_fails_the_job(runner, repo):
    repo.git("checkout", "main", "--", "directives")
    repo.commit({"paths/broken.yaml": {"description": "Broken.", "steps": ["absent"]}})
    repo.git("push", "-q", "origin", BRANCH)
    job = runner.run("review")
    assert not job.is_ok
    assert "absent" in runner.server.comments[0]["body"], job.log


def test_a_suite_past_its_max_calls_fails_the_job(runner, repo):
    suite = yaml.safe_load((repo.path / "evals/replies.yaml").read_text())
    repo.commit({"evals/replies.yaml": suite | {"max_calls": 1}})
    repo.git("push", "-q", "origin", BRANCH)
    job = runner.run("review")
    assert not job.is_ok, job.log
    assert "This job will fail" in job.log
    assert len(runner.server.comments) == 1


def test_a_syncd_that_is_older_than_the_job_fails_it(runner, tmp_path, monkeypatch):
    script(tmp_path / "old/syncd", "echo Usage")
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}{os.pathsep}{os.environ['PATH']}")
    job = runner.run("review")
    assert not job.is_ok
    assert "Point SYNCD_INSTALL at a newer one" in job.log


@pytest.mark.parametrize("source", ["", "syncd"])
def test_the_job_will_not_install_by_name(runner, source):
    runner.install_source = source
    job = runner.run("review")
    assert not job.is_ok
    assert "pip install" not in job.log
    assert "Set the CI variable SYNCD_INSTALL" in job.log


@pytest.mark.parametrize("runner", ["gitlab"], indirect=True)
def test_git_is_given_the_token_for_its_own_server_alone(runner, gitlab, monkeypatch):
    clone = runner.run("eval", Shard(1, total=2)).clone
    monkeypatch.setenv("SYNCD_FORGE_TOKEN", TOKEN)
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    for_own = clone.git("credential", "fill", input=f"url={gitlab.url}/a/b.git\n")
    for_other = clone.try_git("credential", "fill", input="url=https://other.invalid/a/b.git\n")
    assert f"password={TOKEN}" in for_own
    assert TOKEN not in for_other.out
    assert TOKEN not in (clone.path / ".git/config").read_text()
