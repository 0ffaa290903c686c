"""`import directives`, and the toolkit's functions on the same input."""

import pytest

import syncd
from syncd import toolkit
from tests.repos import public_data

NINE_PM = {"type": "time", "time": "21:00"}
SPREADSHEET = "My rules\r\n\r\nNAME;Description;Time;Days\r\n;;\r\n" + "".join(
    f"Row {number};Café;{time};Fri-Sun\r\n"
    for number, time in enumerate(["9pm", "9:00 PM", "21:00", "21:00:00"])
)


def import_text(importer, *lines, code=0, name="a.csv", encoding="utf-8"):
    file = importer.save(name, "\n".join(lines).encode(encoding))
    result = importer.repo.syncd("import", "directives", file, code=code)
    assert importer.repo.diagnostics() == []
    return result


def import_requests(importer, *rows):
    """Import rows that call the configured service `home`. At least one has a problem."""
    services = {"home": {"base_url": "http://127.0.0.1:1"}}
    importer.repo.commit({".syncd.yaml": {"format": 1, "services": services}})
    return import_text(
        importer, "name,description,action,service,endpoint,parameters", *rows, code=1
    )


def list_faulty_records(result):
    return [problem["record"] for problem in result["problems"]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheet_is_read(importer, encoding):
    import_text(importer, SPREADSHEET, encoding=encoding)
    trigger = NINE_PM | {"days": ["friday", "saturday", "sunday"]}
    for number in range(4):
        assert importer.read(f"row_{number}") == {"description": "Café", "trigger": trigger}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_importing_twice_adds_nothing(importer, encoding):
    import_text(importer, SPREADSHEET, encoding=encoding)
    assert import_text(importer, SPREADSHEET, encoding=encoding)["written"] == []


SHARING_ROWS = (
    "a,A,dim,,,level=1",
    "b,B,dim,home,/lights,level=0",
    "c,C,dim,home,/lights,level=0.5",
    "d,D,fan,hoem,/fan,",
)


def test_rows_share_an_action_that_one_of_them_defines(importer):
    import_requests(importer, *SHARING_ROWS)
    helper = importer.repo.syncd("show", "helper:dim", "--worktree")
    assert helper["definition"]["parameters"] == [{"name": "level", "type": "number"}]
    assert helper["definition"]["run"]["http"]["path"] == "/lights"
    assert len(helper["used_by"]) == 3


def test_a_misspelt_service_gets_a_suggestion(importer):
    [problem] = import_requests(importer, *SHARING_ROWS)["problems"]
    assert problem["hint"].startswith("did you mean `home`?")


def test_a_row_that_redefines_an_action_is_the_only_one_refused(importer):
    result = import_requests(
        importer,
        "a,A,dim,home,/dim,room=101",
        "b,B,dim,home,/dim,room=hall",
        "c,C,dim,home,/other,level=1",
    )
    assert list_faulty_records(result) == ["line 4 (c)"]


def test_a_time_under_when_is_not_taken_for_a_condition(importer):
    result = import_text(importer, "name,description,when", "a,A,9pm", "b,B,", code=1)
    assert result["problems"][0]["hint"] == "put it under `time`"


def test_ambiguous_rows_hold_up_no_other(importer):
    rows = ["a,A,9", "b,B,9:00,EST", "c,C,9:00,,weekdays"]
    result = import_text(importer, "name,description,time,tz,days", *rows, code=1)
    assert list_faulty_records(result) == ["line 2 (a)", "line 3 (b)"]
    trigger = importer.read("c")["trigger"]
    assert trigger["time"] == "09:00"
    assert len(trigger["days"]) == 5


@pytest.mark.parametrize(
    "row",
    ["a,A,9pm,away,", "a,A,9pm,,up --token hunter2", "a,A,9pm,,a | b"],
    ids=["condition", "secret", "shell"],
)
def test_what_is_not_converted_stops_activation(importer, row):
    import_text(importer, "name,description,time,when,command", row, code=1)
    assert importer.read("a")["unsupported"]


def test_a_secret_in_a_command_is_masked(importer):
    import_text(importer, "name,description,time,command", "a,A,9pm,up --token hunter2", code=1)
    assert importer.read("a_action")["run"] == {"command": ["up", "--token", "[masked]"]}


def test_the_native_format_is_kept_unless_it_would_fail_check(importer):
    sound = "- {name: a, description: A, trigger: {type: time, time: 21:00}}"
    dangling = "- {name: b, description: B, helpers: [x]}"
    result = import_text(importer, sound, dangling, code=1, name="a.yaml")
    assert result["counts"]["directives"] == 1
    assert importer.read("a") == {"description": "A", "trigger": NINE_PM}


def test_a_monthly_day_is_read_from_json_with_a_comment(importer):
    entries = '[{"name": "a", "description": "A", "at": "2am", "days": "1st"}]'
    import_text(importer, "// mine", entries, name="a.json")
    assert importer.read("a")["trigger"] == {"type": "time", "cron": "0 2 1 * *"}


def test_rows_share_the_helper_that_they_name(importer):
    rows = ["a,A,15 minutes,dim,level=1", "b,B,2h,dim,level=0.5; room=hall"]
    import_text(importer, "name,description,every,action,params", *rows)
    assert importer.read("dim")["parameters"] == [
        {"name": "level", "type": "number"},
        {"name": "room", "type": "string", "required": False},
    ]


@pytest.mark.parametrize(("every", "seconds"), [("15 minutes", 900), ("2h", 7200), ("900.0", 900)])
def test_an_interval_becomes_seconds(importer, every, seconds):
    import_text(importer, "name,description,every", f"a,A,{every}")
    assert importer.read("a")["trigger"] == {"type": "time", "every": seconds}


def test_a_whole_number_may_have_a_point(importer):
    import_text(importer, "name,description,every,priority", "a,A,900,3.0")
    assert repr(importer.read("a")["priority"]) == "3"


def test_an_unreadable_priority_is_kept_with_a_warning(importer):
    file = importer.save("a.csv", b'name,description,every,priority\nb,B,900,"1,200"\n')
    assert "`priority` cannot be `1,200`" in importer.repo.run("import", "directives", file).err
    assert importer.read("b")["metadata"] == {"priority": "1,200"}


def test_a_placeholder_that_no_action_would_fill_is_named(importer):
    row = "a,A,9pm,at=${trigger.time}"
    result = import_text(importer, "name,description,time,parameters", row, code=1)
    assert "the parameter `at` has a placeholder" in result["problems"][0]["message"]


def test_parsed_text_maps_to_tasks(bare_repo):
    text = "name,description,time,action,params\na,A,9pm,dim,level=0"
    with syncd.open(bare_repo.path) as repo:
        parsed = toolkit.parse_user_directive(repo, text)
        tasks = toolkit.map_user_directive_to_system_task(repo, "a", parsed)
    assert [task["name"] for task in tasks] == ["a", "dim"]
    assert [task["parameters"] for task in tasks] == [NINE_PM, {"level": 0}]
    assert not (bare_repo.path / "directives").exists()


@pytest.fixture
def public_import(importer):
    """The result of importing AIFP's own examples."""
    config = "format: 1\nservices: {homeassistant: {base_url: 'http://127.0.0.1:9/api'}}\n"
    importer.repo.write({".syncd.yaml": config})
    return importer.repo.syncd("import", "directives", public_data("aifp-user-examples"), code=1)


def test_all_the_public_examples_are_imported(importer, public_import):
    assert public_import["counts"]["directives"] == 24
    assert len(set(list_faulty_records(public_import))) == 13
    request = importer.read("lock_doors_at_night_action")["run"]["http"]
    assert request["path"] == "/services/lock/lock"


def test_check_warns_only_of_the_public_examples_polls(importer, public_import):
    diagnostics = importer.repo.diagnostics()
    assert [diagnostic["severity"] for diagnostic in diagnostics] == ["warning"] * 10
    assert all("_poll" in diagnostic["message"] for diagnostic in diagnostics)
