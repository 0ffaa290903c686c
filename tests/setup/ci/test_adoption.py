"""The CI jobs, for requests in which one side does not have syncd yet."""

import pytest

from tests.repos import Repo
from tests.setup.ci.runners import GitHubRunner, GitLabRunner, Shard

DEFINITIONS = {
    "directives/reply.yaml": {"description": "Reply.", "instructions_file": "prompt.md"},
    "evals/replies.yaml": {
        "directives": ["reply"],
        "subject": {"command": ["sh", "-c", 'cat "$SYNCD_INSTRUCTIONS"']},
        "deterministic": True,
        "cases": [{"id": "kind", "prompt": "Hi", "assertions": [{"contains": "kind"}]}],
    },
}


@pytest.fixture(params=["github", "gitlab"])
def open_request(request, bare_repo):
    """Opens a request from the branch `topic`, after syncd is set up on that branch or on main."""
    repo = bare_repo
    forge = request.param

    def open_request(adopting, edits):
        repo.commit({"prompt.md": "Be kind.\n"})
        repo.git("switch", "-qc", "topic")
        repo.commit(edits)
        repo.git("switch", "-q", adopting)
        repo.syncd("init", "--no-hooks", "--no-editor", "--ci", forge, "--ci-shards", 2)
        repo.commit(DEFINITIONS)
        remote = Repo.create(repo.path.parent / "remote.git", "--bare")
        repo.git("push", "-q", remote.path, "main", "topic")

        server = request.getfixturevalue(forge)
        server.add_request("topic")
        runner = {"github": GitHubRunner, "gitlab": GitLabRunner}[forge](server, remote, "topic")
        runner.job_branch = adopting
        return runner

    return open_request


def test_a_branch_from_before_syncd_passes(open_request):
    job = open_request("main", {"notes.txt": "Unrelated"}).run("review")
    assert job.is_ok, job.log


def test_a_branch_from_before_syncd_fails_if_it_breaks_a_suite(open_request):
    job = open_request("main", {"prompt.md": "Be brief.\n"}).run("review")
    assert not job.is_ok, job.log
    assert "worse" in job.summary.lower(), job.log


def test_a_branch_from_before_syncd_that_conflicts_is_told_to_merge(open_request):
    job = open_request("main", {"evals/replies.yaml": "mine: true"}).run("review")
    assert not job.is_ok
    assert "Merge the base into it" in job.log


def test_the_request_that_sets_syncd_up_passes(open_request):
    runner = open_request("topic", {"notes.txt": "Unrelated"})
    for job in (runner.run("eval", Shard(1, total=2)), runner.run("review")):
        assert job.is_ok, job.log
        assert "Not every suite passed" not in job.log
