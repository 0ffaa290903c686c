import pytest

from tests.agents.headless.replay import Replay
from tests.agents.headless.talk import Talk


@pytest.fixture
def talk(repo):
    return Talk(repo)


@pytest.fixture
def replay(repo, monkeypatch):
    return Replay(repo, monkeypatch)
