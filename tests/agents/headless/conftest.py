import pytest

from tests.agents.headless.talk import Talk


@pytest.fixture
def talk(repo):
    return Talk(repo)
