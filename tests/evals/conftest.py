import pytest

from tests.evals.suites import directive


@pytest.fixture
def repo(repo, server, monkeypatch):
    """With a directive `d`, two scripted models, and everything trusted."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit({".syncd.yaml": server.config()} | directive("Be brief."))
    return repo
