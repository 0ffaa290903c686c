"""The CI jobs, with the project's tools installed at the marked place and rechecks turned on."""

import re

import pytest

from tests.repos import Repo
from tests.setup.ci.runners import GitHubRunner, GitLabRunner

FILES = {"github": ".github/workflows/syncd.yml", "gitlab": ".gitlab-ci.yml"}
INSTALL = "mkdir tools && echo 'grep fixed cart.txt' > tools/check.sh"
CRITERION = {
    "id": "holds",
    "description": "It holds.",
    "check": {"command": ["sh", "tools/check.sh"]},
    "recheck": True,
}


@pytest.fixture(params=FILES)
def runner(request, repo, remote, monkeypatch):
    """A walk passed its check, whose tool git neither tracks nor ignores."""
    repo.syncd("init", "--no-hooks", "--no-editor", "--ci", request.param)
    file = FILES[request.param]
    job = re.sub(
        r"# (- (?:run: )?).*pip install.*", rf"\1{INSTALL}", (repo.path / file).read_text()
    )
    steps = [{"directive": "mend", "acceptance_criteria": [CRITERION]}]
    repo.commit(
        {
            file: re.sub(r"SYNCD_VERIFY: .*", 'SYNCD_VERIFY: "true"', job).replace(
                "-false", "-true"
            ),
            "directives/mend.yaml": "description: Mend.",
            "paths/mend.yaml": {"steps": steps},
        }
    )
    repo.git("push", "-q", "origin", "main")
    repo.git("switch", "-qc", "work")
    repo.write({".git/info/exclude": "tools/", "tools/check.sh": "true"})
    with monkeypatch.context() as patch:
        patch.setenv("SYNCD_TRUST", "all")
        repo.syncd("start", "mend")
        repo.commit({"cart.txt": "fixed"})
        repo.syncd("done", "mend")
    server = request.getfixturevalue(request.param)
    server.add_request("work")
    return {"github": GitHubRunner, "gitlab": GitLabRunner}[request.param](server, remote, "work")


def push(repo):
    repo.git("push", "-q", "origin", "work")
    repo.syncd("sync")


def test_a_check_that_fails_at_head_fails_the_job(runner, repo):
    repo.commit({"cart.txt": "broken"})
    push(repo)
    job = runner.run("review")
    assert not job.is_ok, job.log
    assert "(holds) fails at HEAD" in job.log
    assert "(holds) fails at HEAD" in runner.server.comments[0]["body"]


def test_a_fork_runs_the_bases_checks_among_the_installed_tools(runner, repo):
    repo.git("push", "-q", "origin", "work")  # A forge gives the target the request's commits.
    runner.fork = Repo.create(repo.path.parent / "fork.git", "--bare")
    repo.git("remote", "set-url", "origin", runner.fork.path)
    push(repo)
    job = runner.run("review")
    assert job.is_ok, job.log
    assert "1 of 1 check passed again" in job.summary
