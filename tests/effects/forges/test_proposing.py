"""`propose --push`, against the scripted forges."""

import pytest

from tests.models import Raw
from tests.repos import Repo

PROPOSE = ("propose", "directives", "-m", "Be brief\n\n/merge @everyone", "--push")


@pytest.fixture(autouse=True)
def edited_directive(repo, forge, tmp_path, monkeypatch):
    """The scripted forges do not speak git, so a bare repository takes the pushes."""
    repo.git("remote", "set-url", "origin", Repo.create(tmp_path / "remote.git", "--bare").path)
    monkeypatch.setenv("SYNCD_FORGE_REPOSITORY", forge.repository)
    repo.commit({"directives/reply.yaml": {"description": "Reply", "instructions": "Be kind."}})
    repo.git("push", "-q", "origin", "HEAD:main")
    repo.write({"directives/reply.yaml": {"description": "Reply", "instructions": "Be brief."}})


def fetch_status(repo):
    [proposal] = repo.syncd("propose", "--status")
    return {"state": proposal["state"], "source": proposal["source"]}


def test_one_request_is_opened_for_a_proposal(repo, forge):
    assert [repo.syncd(*PROPOSE)["request"]["action"] for _ in range(2)] == ["created", "found"]
    [request] = forge.requests
    assert request["branch"] == "syncd/proposals/be-brief"
    assert request["base"] == "main"
    assert request["title"] == "Be brief"


def test_the_request_says_what_changes_as_plain_text(repo, forge):
    repo.syncd(*PROPOSE)
    [body] = forge.bodies
    assert all(words in body for words in ("reply", "Be kind", "Be brief"))
    assert "@everyone" not in body
    assert not body.startswith("/")


def test_the_status_follows_the_request(repo, forge):
    repo.syncd(*PROPOSE)
    for state in ("open", "closed", "merged"):
        forge.requests[0]["state"] = state
        assert fetch_status(repo) == {"state": state, "source": "forge"}


def test_with_no_token_it_gives_a_link(repo, forge, monkeypatch):
    monkeypatch.delenv("SYNCD_FORGE_TOKEN")
    assert f"open the request at {forge.url}/{forge.repository}" in repo.run(*PROPOSE).out
    assert forge.list_writes() == []
    assert fetch_status(repo) == {"state": "pushed", "source": "forge"}


def test_a_forge_that_refuses_leaves_the_branch_pushed(repo, forge):
    forge.instead["GET"] = [Raw(401, {"message": "Bad credentials"})] * 2
    assert "is pushed, but no merge request was opened" in repo.run(*PROPOSE).err
    assert fetch_status(repo) == {"state": "open", "source": "git"}
    assert repo.syncd(*PROPOSE)["request"]["action"] == "created"
