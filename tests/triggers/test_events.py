"""Events, and the values that they and people give to a firing."""

import json
import sys

import pytest

from tests.repos import eventually
from tests.triggers.building import (
    EVENT,
    activate,
    directive,
    helper,
    list_calls,
    post,
    read_status,
    use,
)


@pytest.fixture
def passing_value(repo):
    """A directive that puts the event's `value` in a URL, a body and a command's argument."""
    write = [sys.executable, "-c", "import sys; open('got', 'w').write(sys.argv[1])", "<${v}>"]
    ask = helper("ask", "v", http=post("/at/${v}", v="${v}"))
    act = helper("act", "v", command=write)
    uses = [use(name, parameters_mapping={"v": "${value}"}) for name in ("ask", "act")]
    activate(repo, ask | act | directive(EVENT, *uses, parameters={"room": "hall"}))
    return repo


def test_a_value_stays_text_wherever_it_is_put(passing_value, home):
    text = "a/../b?c=d#e \"'; $(touch x) ${room}\né"
    passing_value.syncd("emit", "door", "--set", f"value={json.dumps(text)}")
    assert list_calls(home) == [
        "at/a%2F..%2Fb%3Fc%3Dd%23e%20%22%27%3B%20%24%28touch%20x%29%20%24%7Broom%7D%0A%C3%A9"
    ]
    assert home.asked[0].body == {"v": text}
    assert (passing_value.path / "got").read_text() == f"<{text}>"


def test_a_value_cannot_leave_the_path_of_its_request(passing_value):
    [firing] = passing_value.syncd("emit", "door", "--set", "value=..", code=1)
    assert "would leave" in firing["why"]


@pytest.mark.parametrize("command", [("emit", "door"), ("fire", "d")])
@pytest.mark.parametrize("typed", ["007", "1.10", "+4917012345", "true"])
def test_a_value_that_is_wanted_as_text_keeps_its_spelling(repo, home, command, typed):
    act = helper("act", "t", {"name": "n", "type": "number"}, http=post("/act", t="${t}", n="${n}"))
    mapping = {"t": "${t}", "n": "${n}"}
    activate(repo, act | directive(EVENT, use("act", parameters_mapping=mapping)))
    repo.syncd(*command, "--set", f"t={typed}", "--set", "n=1.10")
    assert home.asked[0].body == {"t": typed, "n": 1.1}


@pytest.fixture
def in_hall(repo):
    """A directive whose parameter `room` is the hall."""
    act = helper("act", "room", http=post("/${room}"))
    activate(repo, act | directive(EVENT, "act", parameters={"room": "hall"}))
    return repo


def test_a_person_can_replace_a_parameter(in_hall, home):
    in_hall.syncd("fire", "d", "--set", "room=attic")
    assert list_calls(home) == ["attic"]


def test_a_value_that_no_helper_reads_gets_a_suggestion(in_hall):
    assert "did you mean `room`?" in in_hall.run("fire", "d", "--set", "rom=x").err


def test_an_event_cannot_replace_a_parameter(in_hall, home):
    assert "keeps its own room" in in_hall.run("emit", "door", "--set", "room=attic").err
    assert list_calls(home) == ["hall"]


def test_an_event_may_repeat_a_parameter(in_hall):
    assert in_hall.run("emit", "door", "--set", "room=hall").err == ""


def test_an_event_that_fires_nothing_says_which_condition_it_missed(repo, home):
    activate(repo, helper("act") | directive(EVENT | {"when": "floor > 1"}, "act"))
    assert "d needs floor > 1 (floor is 0)" in repo.run("emit", "door", "--set", "floor=0").err
    assert list_calls(home) == []


def test_an_event_fires_only_where_its_condition_holds(repo):
    activate(repo, helper("act") | directive(EVENT | {"when": "room == 'hall'"}, "act"))
    assert repo.syncd("emit", "door", "--set", "room=attic") == []
    [firing] = repo.syncd("emit", "door", "--set", "room=hall")
    assert firing["status"] == "completed"


def test_an_event_that_nothing_waits_for_is_warned_of(in_hall):
    assert "waits for the event `dor`" in in_hall.run("emit", "dor").err


def test_a_slow_helper_in_the_daemon_holds_up_no_query(repo, home):
    home.answer = lambda _: home.hang()
    activate(repo, helper("act") | directive(EVENT, "act"))
    repo.syncd("daemon", "start")
    assert repo.syncd("emit", "door")[0]["status"] == "queued"
    eventually(lambda: home.asked)

    requests = repo.syncd("daemon", "status")["requests"]
    assert read_status(repo) == "in-progress"
    assert repo.syncd("daemon", "status")["requests"] > requests

    home.released.set()
    eventually(lambda: read_status(repo) == "completed")
    assert list_calls(home) == ["act"]
