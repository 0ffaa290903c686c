import pytest

from tests.operations.libraries.team import RELEASE, TEAM
from tests.repos import Repo


@pytest.fixture
def team(tmp_path):
    """A repository to use as a library."""
    team = Repo.create(tmp_path / "team")
    team.commit(TEAM)
    return team


@pytest.fixture
def user(repo, team):
    """A repository with that library, and a path that needs it."""
    repo.syncd("library", "add", team.path, "--as", "team")
    repo.commit(RELEASE)
    return repo
