"""How a firing runs its helpers."""

import pytest

import syncd
from syncd import toolkit
from tests.models import Raw
from tests.repos import eventually
from tests.triggers.building import (
    MANUAL,
    TOKEN,
    activate,
    directive,
    helper,
    list_calls,
    post,
    read_all_records,
    read_status,
    use,
)

ALERT = helper("alert", "text", http=post("/alert", text="${text}"))
ON_ERROR = use(
    "alert", "error_handler", parameters_mapping={"text": "${error.step}: ${error.message}"}
)
STEPS_AFTER_SUCCESS = [
    ("test", "completed"),
    ("first", "completed"),
    ("second", "completed"),
    ("alert", "pending"),
]


@pytest.fixture
def pipeline(repo, home):
    """An active directive that lists its helpers in reverse order."""
    home.answer = lambda _: Raw(200, {"level": 3})
    second = helper("second", {"name": "n", "type": "integer"}, http=post("/second", n="${n}"))
    uses = [
        ON_ERROR,
        use("second", sequence_order=2, parameters_mapping={"n": "${first.level}"}),
        use("first", sequence_order=1),
        use("test", "validation"),
    ]
    activate(repo, helper("first") | second | helper("test") | ALERT | directive(MANUAL, *uses))
    return repo


def test_a_directive_is_active_until_a_firing_completes(pipeline):
    assert read_status(pipeline) == "active"
    assert pipeline.syncd("fire", "d")["status"] == "completed"
    assert read_status(pipeline) == "completed"


def test_validation_runs_first(pipeline, home):
    pipeline.syncd("fire", "d")
    assert list_calls(home) == ["test", "first", "second"]


def test_a_result_feeds_the_helpers_that_follow(pipeline, home):
    pipeline.syncd("fire", "d")
    assert home.asked[-1].body == {"n": 3}


def test_the_toolkit_shows_the_latest_firing(pipeline):
    pipeline.syncd("fire", "d")
    with syncd.open(pipeline.path) as repository:
        steps = toolkit.get_user_directive_workflow_steps(repository, "d")
        assert toolkit.get_user_directive_status(repository, "d") == "completed"
    assert [(step["step"], step["status"]) for step in steps] == STEPS_AFTER_SUCCESS


def test_sql_shows_the_latest_firing(pipeline):
    pipeline.syncd("fire", "d")
    query = "select step_id, status from user_directive_path_steps order by step_order"
    assert [tuple(row.values()) for row in pipeline.syncd("sql", query)] == STEPS_AFTER_SUCCESS


def test_sql_shows_where_each_outcome_leads(pipeline):
    query = """
        select next_state from user_directive_state_contracts where id like 'd/second/%' order by id
    """
    assert pipeline.column(query) == ["alert", "completed", "alert"]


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
def test_a_helper_that_fails_or_hangs_leads_to_the_error_handler(repo, home, run, why):
    def answer(request):
        if "hang" in request.path:
            return home.hang()
        return Raw(500 if "fail" in request.path else 200)

    home.answer = answer
    helpers = helper("act", **run) | helper("later") | ALERT
    activate(repo, helpers | directive(MANUAL, "act", "later", ON_ERROR))

    assert repo.syncd("fire", "d", code=1)["status"] == read_status(repo) == "failed"

    own_calls = [run["http"]["path"].lstrip("/")] if "http" in run else []
    assert list_calls(home) == [*own_calls, "alert"]
    assert home.asked[-1].body["text"].startswith("act: ")
    assert why in home.asked[-1].body["text"]


def activate_with_false_validation(repo, **options):
    helpers = helper("no", command=["echo", "false"]) | helper("act")
    activate(repo, helpers | directive(MANUAL, use("no", "validation", **options), "act"))


def test_a_validation_that_answers_false_stops_the_firing(repo, home):
    activate_with_false_validation(repo)
    assert repo.syncd("fire", "d", code=1)["status"] == "failed"
    assert list_calls(home) == []


def test_an_optional_helper_that_fails_stops_nothing(repo, home):
    activate_with_false_validation(repo, is_required=False)
    assert repo.syncd("fire", "d")["status"] == "completed"
    assert list_calls(home) == ["act"]


def test_a_helper_with_retries_is_tried_again(repo, home):
    home.answer = lambda _: Raw(503 if len(home.asked) < 2 else 200)
    activate(repo, helper("act") | directive(MANUAL, use("act", retries=1)))
    assert repo.syncd("fire", "d")["status"] == "completed"
    assert list_calls(home) == ["act", "act"]


@pytest.mark.parametrize("code", [200, 401])
def test_a_token_that_a_service_echoes_is_masked_everywhere(repo, home, code):
    home.answer = lambda _: Raw(code, {"error": {"message": f"You sent {TOKEN}"}})
    activate(repo, helper("act") | helper("then") | directive(MANUAL, "act", "then"))
    ran = repo.run("fire", "d")
    assert "You sent" in read_all_records(repo)
    assert TOKEN not in read_all_records(repo) + ran.out + ran.err


def test_a_firing_that_is_killed_fails_for_good(repo, home):
    home.answer = lambda _: home.hang()
    activate(repo, helper("act") | directive(MANUAL, "act"))
    with repo.spawn("fire", "d") as process:
        eventually(lambda: home.asked)
        process.kill()
    assert read_status(repo) == "failed"

    home.released.set()
    repo.syncd("fire", "d")
    assert repo.column("select status from walks order by project_id") == ["stopped", "completed"]
    assert len(home.asked) == 2


@pytest.fixture
def waiting_project(repo):
    """The project of a firing whose first helper, `think`, has no `run`."""
    by_hand = {"directives/helpers/think.yaml": {"description": "Think"}}
    activate(repo, by_hand | helper("act") | directive(MANUAL, "think", "act"))
    return repo.syncd("fire", "d")["project"]


def test_a_helper_without_run_waits_for_an_agent(repo, home, waiting_project):
    assert read_status(repo) == "in-progress"
    assert repo.syncd("next", "--project", waiting_project)["step"] == "think"
    assert list_calls(home) == []


def test_the_other_helpers_follow_an_agents_step(repo, home, waiting_project):
    assert repo.syncd("done", "think", "--project", waiting_project)["status"] == "completed"
    assert list_calls(home) == ["act"]


def test_an_approval_that_is_withdrawn_while_an_agent_works_counts(repo, home, waiting_project):
    repo.commit(helper("act", status="generated"))
    reply = repo.syncd("done", "think", "--project", waiting_project)
    assert "act is no longer approved" in reply["why"]
    assert read_status(repo) == "failed"
    assert list_calls(home) == []
