import json
import sys

import pytest

import syncd
from syncd import toolkit
from tests.models import Raw
from tests.repos import eventually, script
from tests.triggers.building import (
    MANUAL,
    TOKEN,
    activated,
    calls,
    directive,
    helper,
    post,
    status,
    use,
)

EVENT = {"type": "event", "event": "door"}
ALERT = helper("alert", "text", http=post("/alert", text="${text}"))
ON_ERROR = use(
    "alert", "error_handler", parameters_mapping={"text": "${error.step}: ${error.message}"}
)


def everything_recorded(repo):
    return repo.git("log", "-p", "refs/syncd/records")


def test_from_a_row_of_a_spreadsheet_through_a_proposal_to_a_firing_by_the_daemon(
    repo, remote, home
):
    columns = "Name;Description;Every;Action;Service;Endpoint;Method;Parameters"
    row = 'Lights off;Küche;2;set_lights;home;/lights;POST;"room=Küche; level=0"'
    repo.write({"home.csv": f"My home\r\n\r\n{columns}\r\n{row}\r\n".encode("cp1252")})
    repo.syncd("import", "directives", repo.path / "home.csv")
    branch = repo.syncd("propose", "directives", "-m", "Lights", "--push")["branch"]
    repo.git("clean", "-qfd")
    assert status(repo, "lights_off") == "proposed"
    remote.git("branch", "-f", "main", branch)
    repo.git("pull", "-q")
    assert (status(repo, "lights_off"), repo.syncd("propose", "--status")[0]["state"]) == (
        "pending",
        "merged",
    )
    assert "set_lights is generated" in repo.syncd("fire", "lights_off", "--dry-run")["missing"][0]
    assert "leaves out set_lights" in repo.run("trust", "--yes").err
    file = repo.path / "directives/helpers/set_lights.yaml"
    repo.commit({file: file.read_text().replace("status: generated", "status: approved")})
    repo.syncd("trust", "--yes")
    repo.syncd("daemon", "start")
    assert repo.syncd("activate", "lights_off")["missing"] == []
    eventually(lambda: repo.column("select project_id from walks where status = 'completed'"))
    repo.syncd("deactivate", "lights_off")
    assert home.asked[0].body == {"room": "Küche", "level": 0}
    assert home.asked[0].headers["authorization"] == f"Bearer {TOKEN}"
    assert "set_lights succeeded -> completed" in everything_recorded(repo)
    assert (
        TOKEN not in everything_recorded(repo) + (repo.path / ".git/syncd/daemon.log").read_text()
    )


def test_validation_comes_first_and_a_result_feeds_what_follows(repo, home):
    home.answer = lambda asked: Raw(200, {"level": 3})
    second = helper("second", {"name": "n", "type": "integer"}, http=post("/second", n="${n}"))
    uses = [
        use("second", sequence_order=2, parameters_mapping={"n": "${first.level}"}),
        use("first", sequence_order=1),
    ]
    activated(
        repo,
        helper("first")
        | second
        | helper("test")
        | ALERT
        | directive(MANUAL, ON_ERROR, *uses, use("test", "validation")),
    )
    assert status(repo) == "active"
    assert repo.syncd("fire", "d")["status"] == status(repo) == "completed"
    assert (calls(home), home.asked[-1].body) == (["test", "first", "second"], {"n": 3})
    with syncd.open(repo.path) as opened:
        steps = [
            (one["step"], one["status"])
            for one in toolkit.get_user_directive_workflow_steps(opened, "d")
        ]
        assert toolkit.get_user_directive_status(opened, "d") == "completed"
    assert steps == [
        ("test", "completed"),
        ("first", "completed"),
        ("second", "completed"),
        ("alert", "pending"),
    ]
    rows = repo.syncd(
        "sql", "select step_id, status from user_directive_path_steps order by step_order"
    )
    assert [tuple(row.values()) for row in rows] == steps
    moves = "select next_state from user_directive_state_contracts where id like 'd/second/%' order by id"
    assert repo.column(moves) == ["alert", "completed", "alert"]


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ({"http": post("/fail")}, "500"),
        ({"http": post("/hang"), "timeout": 0.3}, "0.3 s"),
        ({"command": ["false"]}, "exited with 1"),
        ({"command": ["sleep", "60"], "timeout": 0.3}, "0.3 s"),
        ({"command": ["no-such-program"]}, "cannot run"),
    ],
)
def test_a_helper_that_fails_or_hangs_runs_the_error_handler_once_and_ends_failed(
    repo, home, run, why
):
    home.answer = lambda asked: (
        home.hang() if "hang" in asked.path else Raw(500 if "fail" in asked.path else 200)
    )
    activated(
        repo,
        helper("act", **run)
        | helper("later")
        | ALERT
        | directive(MANUAL, "act", "later", ON_ERROR),
    )
    assert repo.syncd("fire", "d", code=1)["status"] == status(repo) == "failed"
    assert calls(home)[int("http" in run) :] == ["alert"]
    assert home.asked[-1].body["text"].startswith("act: ") and why in home.asked[-1].body["text"]


def test_a_validation_that_answers_false_stops_the_firing_and_an_optional_failure_does_not(
    repo, home
):
    helpers = helper("no", command=["echo", "false"]) | helper("act")
    activated(repo, helpers | directive(MANUAL, use("no", "validation"), "act"))
    assert (repo.syncd("fire", "d", code=1)["status"], calls(home)) == ("failed", [])
    repo.commit(directive(MANUAL, use("no", "validation", is_required=False), "act"))
    assert (repo.syncd("fire", "d")["status"], calls(home)) == ("completed", ["act"])


def test_a_helper_is_tried_again_only_if_asked(repo, home):
    home.answer = lambda _: Raw(503 if len(home.asked) < 2 else 200)
    activated(repo, helper("act") | directive(MANUAL, use("act", retries=1)))
    assert (repo.syncd("fire", "d")["status"], calls(home)) == ("completed", ["act", "act"])


@pytest.mark.parametrize("change", ["script", "request", "service", "status"])
def test_a_changed_helper_needs_approval_again_and_nothing_runs_meanwhile(repo, home, change):
    script(repo.path / "act.sh", "true")
    activated(
        repo, helper("ask") | helper("act", command=["./act.sh"]) | directive(MANUAL, "ask", "act")
    )
    changed = {
        "script": {"act.sh": "#!/bin/sh\necho\n"},
        "request": helper("ask", http=post("/ask", more=1)),
        "service": {".syncd.yaml": {"format": 1, "services": {"home": {"base_url": home.url}}}},
        "status": {
            file: one | {"implementation_status": "tested"} for file, one in helper("ask").items()
        },
    }
    repo.commit(changed[change])
    assert (repo.refused("fire", "d")["code"], calls(home)) == ("cannot-fire", [])
    repo.syncd("trust", "--yes")
    assert repo.run("fire", "d").code == int(change == "status")


def test_a_command_runs_the_script_of_the_branch_that_is_followed(repo):
    script(repo.path / "act.sh", "echo main > ran")
    activated(repo, helper("act", command=["./act.sh"]) | directive(MANUAL, "act"))
    repo.git("checkout", "-qb", "other")
    repo.commit({"act.sh": "#!/bin/sh\necho other > ran\n"})
    repo.syncd("fire", "d")
    assert (repo.path / "ran").read_text() == "main\n"


def test_a_value_stays_text_in_a_path_a_body_and_an_argument(repo, home):
    text = "a/../b?c=d#e \"'; $(touch x) ${room}\né"
    printing = [sys.executable, "-c", "import sys; open('got', 'w').write(sys.argv[1])", "<${v}>"]
    helpers = helper("ask", "v", http=post("/at/${v}", v="${v}")) | helper(
        "act", "v", command=printing
    )
    uses = (use(name, parameters_mapping={"v": "${value}"}) for name in ("ask", "act"))
    activated(repo, helpers | directive(EVENT, *uses, parameters={"room": "hall"}))
    repo.syncd("emit", "door", "--set", f"value={json.dumps(text)}")
    assert calls(home) == [
        "at/a%2F..%2Fb%3Fc%3Dd%23e%20%22%27%3B%20%24%28touch%20x%29%20%24%7Broom%7D%0A%C3%A9"
    ]
    assert (home.asked[0].body, (repo.path / "got").read_text()) == ({"v": text}, f"<{text}>")
    assert "would leave" in repo.syncd("emit", "door", "--set", "value=..", code=1)[0]["why"]


@pytest.mark.parametrize("code", [200, 401])
def test_a_token_that_a_service_echoes_reaches_no_record_and_no_reply(repo, home, code):
    home.answer = lambda asked: Raw(code, {"error": {"message": f"You sent {TOKEN}"}})
    activated(repo, helper("act") | helper("then") | directive(MANUAL, "act", "then"))
    said = repo.run("fire", "d")
    assert "You sent" in everything_recorded(repo)
    assert TOKEN not in everything_recorded(repo) + said.out + said.err


@pytest.mark.parametrize("command", [("emit", "door"), ("fire", "d")])
@pytest.mark.parametrize("typed", ["007", "1.10", "+4917012345", "true"])
def test_a_value_that_is_wanted_as_text_keeps_its_spelling(repo, home, command, typed):
    act = helper("act", "t", {"name": "n", "type": "number"}, http=post("/act", t="${t}", n="${n}"))
    activated(
        repo, act | directive(EVENT, use("act", parameters_mapping={"t": "${t}", "n": "${n}"}))
    )
    repo.syncd(*command, "--set", f"t={typed}", "--set", "n=1.10")
    assert home.asked[0].body == {"t": typed, "n": 1.1}


def test_a_person_can_replace_a_parameter_and_an_event_cannot(repo, home):
    activated(
        repo,
        helper("act", "room", http=post("/${room}"))
        | directive(EVENT, "act", parameters={"room": "hall"}),
    )
    assert (
        "did you mean `room`?" in repo.run("fire", "d", "--set", "room=attic", "--set", "rom=x").err
    )
    assert "keeps its own room" in repo.run("emit", "door", "--set", "room=attic").err
    assert calls(home) == ["attic", "hall"]
    assert repo.run("emit", "door", "--set", "room=hall").err == ""


def test_an_event_that_fires_nothing_says_which_condition_it_missed(repo, home):
    activated(repo, helper("act") | directive(EVENT | {"when": "floor > 1"}, "act"))
    assert "d needs floor > 1 (floor is 0)" in repo.run("emit", "door", "--set", "floor=0").err
    assert calls(home) == []


def test_trust_covers_the_branch_that_is_followed(repo, home):
    activated(repo, helper("act") | directive(MANUAL, "act"))
    repo.commit(helper("act", http=post("/changed")))
    repo.git("checkout", "-qb", "old", "HEAD~2")
    repo.syncd("trust", "--yes")
    repo.syncd("fire", "d")
    assert calls(home) == ["changed"]


def test_a_directive_that_is_deleted_says_so_until_it_is_deactivated(repo):
    activated(repo, helper("act") | directive(MANUAL, "act"))
    repo.commit({"directives/user/d.yaml": None})
    assert "no directive `d` on main" in repo.syncd("list", "automations")[0]["missing"][0]
    repo.syncd("deactivate", "d")
    assert repo.syncd("list", "automations") == []


def test_an_event_fires_only_where_its_condition_holds(repo, home):
    activated(repo, helper("act") | directive(EVENT | {"when": "room == 'hall'"}, "act"))
    assert repo.syncd("emit", "door", "--set", "room=attic") == []
    assert "waits for the event `dor`" in repo.run("emit", "dor").err
    assert [one["status"] for one in repo.syncd("emit", "door", "--set", "room=hall")] == [
        "completed"
    ]


def test_a_slow_helper_in_the_daemon_holds_up_no_query(repo, home):
    home.answer = lambda _: home.hang()
    activated(repo, helper("act") | directive(EVENT, "act"))
    repo.syncd("daemon", "start")
    assert repo.syncd("emit", "door")[0]["status"] == "queued"
    eventually(lambda: home.asked)
    asked = repo.syncd("daemon", "status")["requests"]
    assert status(repo) == "in-progress" and repo.syncd("daemon", "status")["requests"] > asked
    home.released.set()
    eventually(lambda: status(repo) == "completed")
    assert calls(home) == ["act"]


def test_a_firing_that_is_killed_has_failed_and_is_not_taken_up_again(repo, home):
    home.answer = lambda _: home.hang()
    activated(repo, helper("act") | directive(MANUAL, "act"))
    with repo.spawn("fire", "d") as process:
        eventually(lambda: home.asked)
        process.kill()
    assert status(repo) == "failed"
    home.released.set()
    repo.syncd("fire", "d")
    assert (repo.column("select status from walks order by project_id"), len(home.asked)) == (
        ["stopped", "completed"],
        2,
    )


def test_a_helper_without_run_waits_for_an_agent_and_the_rest_follow(repo, home):
    by_hand = {"directives/helpers/think.yaml": {"description": "Think"}}
    activated(repo, by_hand | helper("act") | directive(MANUAL, "think", "act"))
    project = repo.syncd("fire", "d")["project"]
    assert (status(repo), repo.syncd("next", "--project", project)["step"], calls(home)) == (
        "in-progress",
        "think",
        [],
    )
    assert (repo.syncd("done", "think", "--project", project)["status"], calls(home)) == (
        "completed",
        ["act"],
    )


def test_an_approval_that_is_withdrawn_while_an_agent_works_counts(repo, home):
    by_hand = {"directives/helpers/think.yaml": {"description": "Think"}}
    activated(repo, by_hand | helper("act") | directive(MANUAL, "think", "act"))
    project = repo.syncd("fire", "d")["project"]
    repo.commit(
        {file: one | {"implementation_status": "generated"} for file, one in helper("act").items()}
    )
    assert "act is no longer approved" in repo.syncd("done", "think", "--project", project)["why"]
    assert (status(repo), calls(home)) == ("failed", [])


def test_a_time_with_no_zone_is_warned_of_where_the_shell_has_its_own(repo, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    activated(repo, helper("act") | directive({"type": "time", "time": "12:00"}, "act"))
    assert "has no `timezone`" in repo.run("activate", "d").err
    repo.commit(directive({"type": "time", "time": "12:00", "timezone": "UTC"}, "act"))
    assert "timezone" not in repo.run("activate", "d").err


def test_the_gaps_in_a_spreadsheets_parameters_are_filled_or_refused(repo, home):
    rows = [
        "d,D,door,a,home,/a,POST,room=${room}; say=in {event.room}; level=0",
        "e,E,door,b,home,/b,POST,id=<id>",
    ]
    repo.write(
        {
            "a.csv": "\n".join(
                ["name,description,event,action,service,endpoint,method,parameters", *rows]
            )
        }
    )
    (problem,) = repo.syncd("import", "directives", repo.path / "a.csv", code=1)["problems"]
    assert "nothing gives a value to `<id>`" in problem["message"]
    file = repo.path / "directives/helpers/a.yaml"
    activated(repo, {file: file.read_text().replace("status: generated", "status: approved")})
    repo.syncd("emit", "door", "--set", "room=hall")
    assert home.asked[0].body == {"room": "hall", "say": "in hall", "level": 0}


@pytest.mark.parametrize(
    ("more", "command", "code"),
    [
        ({}, "fire", "not-active"),
        ({}, "deactivate", "not-active"),
        ({"unsupported": ["sunset"]}, "activate", "unsupported"),
    ],
)
def test_what_cannot_fire_is_refused(repo, more, command, code):
    repo.commit(helper("act") | directive(MANUAL, "act", **more))
    assert repo.refused(command, "d")["code"] == code
