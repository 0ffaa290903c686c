"""A conversation under a run is kept to its own visit."""

import pytest

from syncd.base.assignment import Assignment
from tests.repos import Repo


@pytest.fixture
def assigned(scene, monkeypatch):
    """The repository, from inside a conversation that is for the first of three steps."""
    ship = {"directive": "ship", "waits_for": "approved"}
    scene.define({"steps": ["plan", "build", ship]})
    position = scene.repo.syncd("start", "job")
    clone = str(scene.repo.path.resolve() / ".git")
    assignment = Assignment("own/1", position["project"], "plan", position["visit"], clone)
    for name, value in assignment.to_variables().items():
        monkeypatch.setenv(name, value)
    return scene.repo


def test_own_step_is_shown(assigned):
    assert assigned.syncd("next")["directive"]["name"] == "plan"


def test_reply_to_the_report_says_to_stop(assigned):
    out = assigned.run("done", "plan").out
    assert "end your turn" in out
    assert "All about build." not in out
    assert "syncd done" not in out


def test_next_step_is_held_back(assigned):
    assigned.syncd("done", "plan")
    position = assigned.syncd("next")
    assert (position["directive"], position["visit"]) == (None, None)


def test_next_step_cannot_be_reported(assigned):
    assigned.syncd("done", "plan")
    assert assigned.refused("done", "build")["code"] == "not-assigned"


def test_next_try_of_the_same_step_cannot_be_reported(assigned):
    assigned.syncd("done", "plan", "--outcome", "failure")
    assert assigned.refused("done", "plan")["code"] == "already-done"


def test_repeated_report_is_harmless(assigned):
    assigned.syncd("done", "plan")
    assert assigned.syncd("done", "plan")["repeated"]


@pytest.mark.parametrize(
    "command",
    [
        "start job --reason again",
        "start --refresh",
        "start job --project other",
        "stop",
        "resolve plan --accept --reason fine",
        "claim job",
        "run job --agent own",
        "done plan --project other",
        "done plan --visit other",
        "state set a=1 --project other",
    ],
)
def test_command_that_leaves_the_visit_is_refused(assigned, command):
    assert assigned.refused(*command.split())["code"] == "not-assigned"


def test_awaited_key_cannot_be_set_from_the_shell(assigned):
    assert assigned.refused("state", "set", "approved=true")["code"] == "awaited-key"


def test_state_cannot_be_changed_after_the_report(assigned):
    assigned.syncd("done", "plan")
    assert assigned.refused("state", "set", "a=1")["code"] == "not-assigned"


def test_another_repository_is_left_alone(assigned, tmp_path):
    other = Repo.create(tmp_path / "other")
    files = {
        "directives/a.yaml": "description: A.\n",
        "paths/p.yaml": "description: P.\nsteps: [a]\n",
    }
    other.commit({".syncd.yaml": "format: 1\n", **files})
    assert other.syncd("start", "p")["directive"]["name"] == "a"
