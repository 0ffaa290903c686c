import pytest

import syncd
from syncd import toolkit
from tests.repos import public_data

NINE = {"type": "time", "time": "21:00"}


def run(importing, text, code=0, name="a.csv", encoding="utf-8"):
    result = importing.repo.syncd(
        "import", "directives", importing.save(name, text.encode(encoding)), code=code
    )
    assert importing.repo.diagnostics() == []
    return result


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheet_is_read_and_importing_twice_adds_nothing(importing, encoding):
    times = ["9pm", "9:00 PM", "21:00", "21:00:00"]
    text = "My rules\r\n\r\nNAME;Description;Time;Days\r\n;;\r\n"
    text += "".join(f"Row {n};Café;{time};Fri-Sun\r\n" for n, time in enumerate(times))
    run(importing, text, encoding=encoding)
    wanted = {"description": "Café", "trigger": NINE | {"days": ["friday", "saturday", "sunday"]}}
    assert [importing.read(f"row_{n}") for n in range(4)] == [wanted] * 4
    assert run(importing, text, encoding=encoding)["written"] == []


def test_rows_share_an_action_that_one_of_them_defines(importing):
    importing.repo.commit(
        {".syncd.yaml": {"format": 1, "services": {"home": {"base_url": "http://127.0.0.1:1"}}}}
    )
    rows = [
        "a,A,dim,,,level=1",
        "b,B,dim,home,/lights,level=0",
        "c,C,dim,home,/lights,level=0.5",
        "d,D,fan,hoem,/fan,",
    ]
    result = run(
        importing, "\n".join(["name,description,action,service,endpoint,parameters", *rows]), code=1
    )
    assert [one["hint"].partition("?")[0] for one in result["problems"]] == ["did you mean `home`"]
    helper = importing.repo.syncd("show", "helper:dim", "--worktree")
    assert (helper["definition"]["parameters"], len(helper["used_by"])) == (
        [{"name": "level", "type": "number"}],
        3,
    )
    assert helper["definition"]["run"]["http"]["path"] == "/lights"


def test_a_row_that_redefines_an_action_is_the_only_one_refused(importing):
    importing.repo.commit(
        {".syncd.yaml": {"format": 1, "services": {"home": {"base_url": "http://127.0.0.1:1"}}}}
    )
    rows = [
        "a,A,dim,home,/dim,room=101",
        "b,B,dim,home,/dim,room=hall",
        "c,C,dim,home,/other,level=1",
    ]
    result = run(
        importing, "\n".join(["name,description,action,service,endpoint,parameters", *rows]), code=1
    )
    assert [one["record"] for one in result["problems"]] == ["line 4 (c)"]


def test_a_time_under_when_is_not_taken_for_a_condition(importing):
    assert (
        run(importing, "name,description,when\na,A,9pm\nb,B,\n", code=1)["problems"][0]["hint"]
        == "put it under `time`"
    )


def test_ambiguous_rows_are_named_and_the_rest_is_imported(importing):
    result = run(
        importing,
        "name,description,time,tz,days\na,A,9\nb,B,9:00,EST\nc,C,9:00,,weekdays\n",
        code=1,
    )
    assert [one["record"] for one in result["problems"]] == ["line 2 (a)", "line 3 (b)"]
    trigger = importing.read("c")["trigger"]
    assert (trigger["time"], len(trigger["days"])) == ("09:00", 5)


def test_limits_and_secrets_stop_activation(importing):
    text = "name,description,time,when,command\na,A,9pm,away,\nb,B,9pm,,up --token hunter2\nc,C,9pm,,a | b\n"
    run(importing, text, code=1)
    assert all(importing.read(name)["unsupported"] for name in "abc")
    assert importing.read("b_action")["run"] == {"command": ["up", "--token", "[masked]"]}


def test_the_native_format_is_kept_unless_it_would_fail_check(importing):
    text = "- {name: a, description: A, trigger: {type: time, time: 21:00}}\n- {name: b, description: B, helpers: [x]}"
    assert run(importing, text, code=1, name="a.yaml")["counts"]["directives"] == 1
    assert importing.read("a") == {"description": "A", "trigger": NINE}


def test_json_with_a_comment_and_a_monthly_day(importing):
    run(
        importing,
        '// mine\n[{"name": "a", "description": "A", "at": "2am", "days": "1st"}]',
        name="a.json",
    )
    assert importing.read("a")["trigger"] == {"type": "time", "cron": "0 2 1 * *"}


def test_rows_share_the_helper_that_they_name(importing):
    run(
        importing,
        "name,description,every,action,params\na,A,15 minutes,dim,level=1\nb,B,2h,dim,level=0.5; room=hall",
    )
    room = {"name": "room", "type": "string", "required": False}
    assert importing.read("dim")["parameters"] == [{"name": "level", "type": "number"}, room]
    assert [importing.read(name)["trigger"]["every"] for name in "ab"] == [900, 7200]


def test_parsed_text_maps_to_tasks(bare_repo):
    with syncd.open(bare_repo.path) as repo:
        parsed = toolkit.parse_user_directive(
            repo, "name,description,time,action,params\na,A,9pm,dim,level=0"
        )
        tasks = toolkit.map_user_directive_to_system_task(repo, "a", parsed)
    assert [(one["name"], one["parameters"]) for one in tasks] == [
        ("a", NINE),
        ("dim", {"level": 0}),
    ]
    assert not (bare_repo.path / "directives").exists()


def test_all_the_public_examples_are_imported(importing):
    config = "format: 1\nservices: {homeassistant: {base_url: 'http://127.0.0.1:9/api'}}\n"
    importing.repo.write({".syncd.yaml": config})
    result = importing.repo.syncd("import", "directives", public_data("aifp-user-examples"), code=1)
    assert result["counts"]["directives"] == 24
    found = importing.repo.diagnostics()
    assert [(one["severity"], "_poll" in one["message"]) for one in found] == [
        ("warning", True)
    ] * 10
    assert len({one["record"] for one in result["problems"]}) == 13
    assert (
        importing.read("lock_doors_at_night_action")["run"]["http"]["path"] == "/services/lock/lock"
    )


def test_whole_numbers_may_have_a_point_and_an_unreadable_one_is_warned_of(importing):
    file = importing.save(
        "a.csv", b'name,description,every,priority\na,A,900.0,3.0\nb,B,900,"1,200"\n'
    )
    assert "`priority` cannot be `1,200`" in importing.repo.run("import", "directives", file).err
    assert importing.read("a")["trigger"] == {"type": "time", "every": 900}
    assert repr(importing.read("a")["priority"]) == "3"
    assert importing.read("b")["metadata"] == {"priority": "1,200"}


def test_a_placeholder_that_no_action_would_fill_is_named(importing):
    result = run(
        importing, "name,description,time,parameters\na,A,9pm,at=${trigger.time}\n", code=1
    )
    assert "the parameter `at` has a placeholder" in result["problems"][0]["message"]
