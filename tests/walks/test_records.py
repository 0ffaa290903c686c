"""Records of a walk that another release wrote."""

import json

import pytest

from syncd.base.location import locate
from syncd.storage.git.store import Store
from syncd.storage.records.journal import open_journal
from syncd.storage.records.project_record import ProjectRecord
from tests.walks.building import define


def read_latest_record(repo):
    [body] = repo.column("select body from records order by id desc limit 1")
    return json.loads(body)


def append_record(repo, change_walk):
    """Append a record that only changes the JSON of the walk."""
    latest = read_latest_record(repo)
    with open_journal(Store(locate(str(repo.path))), "origin") as journal:
        stored = journal.draft("state") | {
            "project": latest["project"],
            "previous": latest["id"],
            "sequence": latest["sequence"] + 1,
            "change": {"set": {}, "unset": []},
            "state": latest["state"],
            "walk": change_walk(latest["walk"]),
        }
        journal.append("By another release", [ProjectRecord.from_json(stored)])


@pytest.fixture
def started(repo):
    define(repo, {"steps": ["a", "b", "c"]})
    repo.syncd("start")
    return repo


def test_unknown_keys_of_a_walk_survive_a_done(started):
    append_record(started, lambda walk: walk | {"budget": {"tokens": [5]}})
    started.syncd("done", "a")
    record = read_latest_record(started)
    assert record["type"] == "done"
    assert record["walk"]["budget"] == {"tokens": [5]}


def test_a_walk_without_its_optional_keys_goes_on(started):
    def drop_optional_keys(walk):
        del walk["commit"], walk["handed_in"], walk["last"]["evaluation"]
        return walk

    started.syncd("done", "a")
    append_record(started, drop_optional_keys)
    assert started.syncd("next")["previous"]["evaluation"] is None
    assert started.syncd("done", "b")["step"] == "c"


def test_a_change_of_state_copies_the_walk_as_it_is(started):
    walk = read_latest_record(started)["walk"]
    started.syncd("state", "set", "x=1")
    assert read_latest_record(started)["walk"] == walk
