import pytest

from tests.walks.building import define

MY_OWN = ("--project", "my own")


@pytest.fixture
def project(repo):
    """The name of the main worktree's project, which is walking a path."""
    define(repo, {"steps": ["a", "b"]})
    return repo.syncd("start")["project"]


@pytest.fixture
def other(repo, project):
    return repo.worktree("other")


def test_each_worktree_has_its_own_project(other):
    assert other.syncd("next")["status"] == "idle"


def test_a_project_can_be_named_from_another_worktree(other, project):
    assert other.syncd("done", "a", "--project", project)["step"] == "b"


def test_the_environment_can_name_the_project(repo, other, project, monkeypatch):
    repo.syncd("done", "a")
    monkeypatch.setenv("SYNCD_PROJECT", project)
    assert other.syncd("next")["step"] == "b"


def test_the_option_wins_over_the_environment(other, project, monkeypatch):
    monkeypatch.setenv("SYNCD_PROJECT", project)
    assert other.syncd("state", "--project", "third", "set", "x=1")["project"] == "third"


@pytest.fixture
def escalated(repo):
    define(repo, {"steps": ["a"], "max_retries": 0})
    repo.syncd("start", *MY_OWN)
    repo.syncd("done", "a", "--outcome", "failure", *MY_OWN)
    return repo


def test_the_hint_of_a_refused_report_names_the_project(escalated):
    assert "`syncd stop --project 'my own'`" in escalated.refused("done", "a", *MY_OWN)["hint"]


def test_the_advice_to_refresh_names_the_project(escalated):
    define(escalated, {"steps": ["a", "b"]})
    assert "`syncd start --refresh --project 'my own'`" in escalated.run("next", *MY_OWN).out


def test_the_hint_of_a_refused_refresh_names_the_project(escalated):
    escalated.commit({"paths/p.yaml": None})
    hint = escalated.refused("start", "--refresh", *MY_OWN)["hint"]
    assert "`syncd stop --project 'my own'`" in hint
