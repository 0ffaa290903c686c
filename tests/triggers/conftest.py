import pytest

from tests.models import Raw
from tests.triggers.building import TOKEN


@pytest.fixture
def home(server, monkeypatch):
    """A service on loopback that says yes to everything."""
    monkeypatch.setenv("HOME_TOKEN", TOKEN)
    server.answer = lambda _: Raw(200, {"ok": True})
    return server


@pytest.fixture
def repo(repo, home):
    service = {"base_url": home.url, "token_env": "HOME_TOKEN"}
    repo.commit({".syncd.yaml": {"format": 1, "services": {"home": service}}})
    return repo
