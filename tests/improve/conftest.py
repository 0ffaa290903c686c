import pytest

from tests.evals.suites import directive
from tests.improve.shouting import BETTER, configure, fenced, script, shouting_suite


@pytest.fixture
def repo(repo, server, monkeypatch):
    """With the suite `s`, whose 12 cases fail, and a model `writer` that knows the remedy."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit(configure(server) | directive("Be brief.") | shouting_suite())
    script(server, fenced(BETTER))
    return repo


@pytest.fixture
def measured(repo, server):
    """The same, after an eval."""
    repo.syncd("eval", "s")
    server.take()
    return repo
