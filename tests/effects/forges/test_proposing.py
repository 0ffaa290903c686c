import pytest

from tests.models import Raw
from tests.repos import Repo

PROPOSE = ("propose", "directives", "-m", "Be brief\n\n/merge @everyone", "--push")


@pytest.fixture(autouse=True)
def edited(repo, forge, tmp_path, monkeypatch):
    """The scripted forges do not speak git, so a bare repository takes the pushes."""
    repo.git("remote", "set-url", "origin", Repo.create(tmp_path / "remote.git", "--bare").path)
    monkeypatch.setenv("SYNCD_FORGE_REPOSITORY", forge.repository)
    repo.commit({"directives/reply.yaml": {"description": "Reply", "instructions": "Be kind."}})
    repo.git("push", "-q", "origin", "HEAD:main")
    repo.write({"directives/reply.yaml": {"description": "Reply", "instructions": "Be brief."}})


def standing(repo):
    [one] = repo.syncd("propose", "--status")
    return one["state"], one["source"]


def test_one_request_is_opened_and_says_what_changes(repo, forge):
    assert [repo.syncd(*PROPOSE)["request"]["action"] for _ in range(2)] == ["created", "found"]
    [request], [body] = forge.requests, forge.bodies
    assert (request["branch"], request["base"], request["title"]) == (
        "syncd/proposals/be-brief",
        "main",
        "Be brief",
    )
    assert "reply" in body and "Be kind" in body and "Be brief" in body
    assert "@everyone" not in body and not body.startswith("/")
    for state in ("open", "closed", "merged"):
        request["state"] = state
        assert standing(repo) == (state, "forge")


def test_with_no_token_it_gives_a_link(repo, forge, monkeypatch):
    monkeypatch.delenv("SYNCD_FORGE_TOKEN")
    assert f"open the request at {forge.url}/{forge.repository}" in repo.run(*PROPOSE).out
    assert (forge.writes(), standing(repo)) == ([], ("pushed", "forge"))


def test_a_forge_that_refuses_leaves_the_branch_pushed_and_git_answers(repo, forge):
    forge.instead["GET"] = [Raw(401, {"message": "Bad credentials"})] * 2
    assert "is pushed, but no merge request was opened" in repo.run(*PROPOSE).err
    assert standing(repo) == ("open", "git")
    assert repo.syncd(*PROPOSE)["request"]["action"] == "created"
