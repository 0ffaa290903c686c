import pytest

from tests.agents.driver.agents import Scene


@pytest.fixture
def scene(repo, tmp_path):
    return Scene(repo, tmp_path / "seen")
