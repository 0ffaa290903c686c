"""From a row of a spreadsheet, through a proposal, to a firing."""

import pytest

from tests.repos import eventually
from tests.triggers.building import TOKEN, activate, read_all_records, read_status


def approve(repo, helper):
    """Return the file of a generated helper, as a person would leave it after reading it."""
    file = repo.path / f"directives/helpers/{helper}.yaml"
    return {file: file.read_text().replace("status: generated", "status: approved")}


@pytest.fixture
def proposal_branch(repo, remote):
    """The branch on which a spreadsheet's row is proposed as the directive `lights_off`."""
    columns = "Name;Description;Every;Action;Service;Endpoint;Method;Parameters"
    row = 'Lights off;Küche;2;set_lights;home;/lights;POST;"room=Küche; level=0"'
    repo.write({"home.csv": f"My home\r\n\r\n{columns}\r\n{row}\r\n".encode("cp1252")})
    repo.syncd("import", "directives", repo.path / "home.csv")
    branch = repo.syncd("propose", "directives", "-m", "Lights", "--push")["branch"]
    repo.git("clean", "-qfd")
    return branch


@pytest.fixture
def merged(repo, remote, proposal_branch):
    remote.git("branch", "-f", "main", proposal_branch)
    repo.git("pull", "-q")
    return repo


def test_a_proposed_row_has_that_status(repo, proposal_branch):
    assert read_status(repo, "lights_off") == "proposed"


def test_a_merged_row_is_pending(merged):
    assert read_status(merged, "lights_off") == "pending"
    assert merged.syncd("propose", "--status")[0]["state"] == "merged"


def test_a_generated_helper_needs_a_review_first(merged):
    missing = merged.syncd("fire", "lights_off", "--dry-run")["missing"]
    assert "set_lights is generated" in missing[0]
    assert "leaves out set_lights" in merged.run("trust", "--yes").err


def test_the_daemon_fires_an_approved_row(merged, home):
    merged.commit(approve(merged, "set_lights"))
    merged.syncd("trust", "--yes")
    merged.syncd("daemon", "start")
    assert merged.syncd("activate", "lights_off")["missing"] == []
    eventually(lambda: merged.column("select project_id from walks where status = 'completed'"))
    merged.syncd("deactivate", "lights_off")

    assert home.asked[0].body == {"room": "Küche", "level": 0}
    assert home.asked[0].headers["authorization"] == f"Bearer {TOKEN}"
    records = read_all_records(merged)
    assert "set_lights succeeded -> completed" in records
    assert TOKEN not in records + (merged.path / ".git/syncd/daemon.log").read_text()


@pytest.fixture
def import_with_gaps(repo):
    """The reply to importing two rows, of which only the first says what fills its gaps."""
    rows = [
        "name,description,event,action,service,endpoint,method,parameters",
        "d,D,door,a,home,/a,POST,room=${room}; say=in {event.room}; level=0",
        "e,E,door,b,home,/b,POST,id=<id>",
    ]
    repo.write({"a.csv": "\n".join(rows)})
    return repo.syncd("import", "directives", repo.path / "a.csv", code=1)


def test_a_gap_that_nothing_fills_is_a_problem(import_with_gaps):
    [problem] = import_with_gaps["problems"]
    assert "nothing gives a value to `<id>`" in problem["message"]


def test_an_event_fills_the_gaps_in_parameters(repo, home, import_with_gaps):
    activate(repo, approve(repo, "a"))
    repo.syncd("emit", "door", "--set", "room=hall")
    assert home.asked[0].body == {"room": "hall", "say": "in hall", "level": 0}
