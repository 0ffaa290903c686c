"""A walk keeps the definitions that it started with, until it is refreshed."""

import pytest

from tests.walks.building import define


@pytest.fixture
def started(repo):
    define(repo, {"steps": ["a", "b"]}, b={"instructions": "Old"})
    repo.syncd("start")
    return repo


def change_path(repo):
    define(repo, {"steps": ["a", "b", "c"]}, b={"instructions": "New"})


def test_a_change_of_layout_does_not_outdate_a_walk(started):
    started.commit({"paths/p.yaml": "# Only the layout changes.\nsteps:\n  - a\n  - b\n"})
    assert started.syncd("next")["outdated"] is False


def test_a_walk_keeps_its_definitions_when_they_change(started):
    change_path(started)
    reply = started.syncd("done", "a")
    assert reply["outdated"] is True
    assert reply["directive"]["instructions"] == "Old"


def test_a_refresh_takes_up_new_definitions_at_the_same_step(started):
    change_path(started)
    started.syncd("done", "a")
    reply = started.syncd("start", "--refresh")
    assert reply["outdated"] is False
    assert reply["step"] == "b"
    assert reply["directive"]["instructions"] == "New"


def test_a_walk_whose_step_is_gone_goes_on_as_last_pinned(started):
    change_path(started)
    started.syncd("done", "a")
    started.syncd("start", "--refresh")
    define(started, {"steps": ["a"]})
    assert started.refused("start", "--refresh")["code"] == "step-gone"
    assert started.syncd("done", "b")["step"] == "c"


def test_a_walk_outlives_the_commit_that_it_started_from(started):
    started.git("reset", "-q", "--hard", "HEAD~")
    started.git("reflog", "expire", "--expire=now", "--all")
    started.git("gc", "-q", "--prune=now")
    assert started.syncd("done", "a")["directive"]["name"] == "b"
