import time

import pytest

from tests.chains.building import SPEC, A, B, chain, deliver


@pytest.fixture
def repo(repo, server, monkeypatch):
    """A repository that has a judge, and trusts every command."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit({".syncd.yaml": server.config()})
    return repo


@pytest.fixture
def wait(monkeypatch):
    """Move this process's clock on by some seconds."""

    def move(seconds):
        before = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: before() + seconds * 10**9)

    return move


@pytest.fixture
def under_way(repo):
    """On the branch `topic`, the chain `c` has passed its contract `a` and failed `b`."""
    repo.commit(SPEC | chain(A, B, specification="spec"))
    repo.git("checkout", "-qb", "topic")
    deliver(repo, "c/a")
    deliver(repo, "c/b", {"b": "@team <b>|"}, code=1)
    return repo
