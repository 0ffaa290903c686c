import os
from urllib.parse import urlsplit

import pytest
from urllib3 import PoolManager

from tests.effects.forges.servers import TOKEN, GitHubServer, GitLabServer


@pytest.fixture(autouse=True)
def no_real_forge(monkeypatch):
    """These tests may themselves run in a CI job, with its variables and its token."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GITLAB_", "GITEA_", "FORGEJO_", "CI_")):
            monkeypatch.delenv(name)
    send = PoolManager.urlopen

    def on_loopback_only(pool, method, url, *positional, **named):
        assert urlsplit(url).hostname == "127.0.0.1", f"a test was about to call {url}"
        return send(pool, method, url, *positional, **named)

    monkeypatch.setattr(PoolManager, "urlopen", on_loopback_only)


@pytest.fixture
def github():
    with GitHubServer() as server:
        yield server


@pytest.fixture
def gitlab():
    with GitLabServer() as server:
        yield server


@pytest.fixture(params=["github", "gitlab"])
def forge(request, repo, monkeypatch):
    """Each scripted forge as `repo`'s origin, with the branch `topic` checked out."""
    server = request.getfixturevalue(request.param)
    repo.git("remote", "add", "origin", f"{server.url}/{server.repository}.git")
    repo.git("switch", "-q", "-c", "topic")
    monkeypatch.setenv("SYNCD_FORGE", request.param)
    monkeypatch.setenv("SYNCD_FORGE_URL", server.url)
    monkeypatch.setenv("SYNCD_FORGE_TOKEN", TOKEN)
    return server
