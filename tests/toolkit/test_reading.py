import json

import pytest

from syncd import toolkit

TASKS = "project_task_management_path"


@pytest.fixture
def shop(repo, opened):
    repo.commit(
        {
            "directives/build.yaml": """
                description: Build
                produces_state: {built: true}
                reports_state: {size: {type: [small, large], default: small}}
            """,
            "directives/lint.yaml": "description: Lint\nrequires_state: has.linter\n",
            "directives/test.yaml": """
                description: Test
                requires_state: built
                reports_state: {flaky: boolean}
            """,
            "directives/ship.yaml": "description: Ship\n",
            "paths/release.yaml": """
                steps:
                  - {directive: build, branches: [{when: size == 'large', next: soak}]}
                  - {directive: lint, required: false}
                  - {directive: test, id: quick, next_on_failure: build, next_on_success: ship,
                     branches: [{when: flaky, next: soak}]}
                  - {directive: test, id: soak}
                  - {directive: ship, waits_for: approved, next_on_failure: end}
            """,
            "paths/hotfix.yaml": "path_type: user_override\napplies_when: urgent\nsteps: [ship]\n",
            "paths/rescue.yaml": "path_type: error_recovery\ninvariant: not lost\nsteps: [build]\n",
        }
    )
    return opened


def ids(rows, key="step_id"):
    return [row[key] for row in rows]


def where(step):
    return step and (step["step_id"], step["status"])


def test_rows_hold_what_the_sql_tables_do(starter):
    def read_row(row, table):
        (found,) = starter.sql(f"select {', '.join(row)} from {table} where id = ?", [row["id"]])
        in_json = ("applies_when", "invariant", "branch_condition", "waits_for")
        return {
            key: json.loads(value) if key in in_json and value else value
            for key, value in found.items()
        }

    for name in ids(starter.sql("select distinct path_id as id from directive_path_steps"), "id"):
        path = toolkit.get_directive_path_by_id(starter, name)
        steps = toolkit.get_steps_for_directive_path(starter, name)
        assert (
            path
            == read_row(path, "directive_paths")
            == toolkit.get_directive_path_by_name(starter, name)
        )
        assert steps == [read_row(step, "directive_path_steps") for step in steps] != []
        assert toolkit.get_directive_path_summary(starter, name) == path | {"steps": steps}


def test_a_missing_path_is_told_from_a_broken_one(repo, shop, refusal):
    assert toolkit.get_directive_path_by_name(shop, "relase") is None
    assert (
        refusal(toolkit.get_directive_path_by_id, shop, "relase").hint == "did you mean `release`?"
    )
    repo.commit({"paths/release.yaml": "steps: 3\n"})
    assert refusal(toolkit.get_directive_path_by_name, shop, "release").code == "broken-definition"


def test_active_paths_come_best_first(shop):
    assert ids(toolkit.get_active_directive_paths(shop, {"urgent": True}), "id") == [
        "hotfix",
        "release",
        "rescue",
    ]
    assert ids(
        toolkit.get_active_directive_paths(shop, {"urgent": "true", "lost": True}), "id"
    ) == ["release"]


def test_a_state_with_a_bad_key_is_refused(shop, refusal):
    assert refusal(toolkit.get_active_directive_paths, shop, {"not a key": 1}).code == "bad-key"


def test_branch_steps(shop):
    assert ids(toolkit.get_branch_steps_for_directive_path(shop, "release")) == ["build", "quick"]


def test_with_no_state_the_next_step_is_the_plain_route(shop):
    steps = [toolkit.get_next_step_in_path(shop, "release", order) for order in range(6)]
    route = [(step, "active") for step in ("build", "lint", "quick", "ship", "ship")]
    assert list(map(where, steps)) == [*route, None]


@pytest.mark.parametrize(
    ("order", "state", "expected"),
    [
        (1, {}, ("quick", "active")),
        (1, {"has.linter": True}, ("lint", "active")),
        (1, {"size": "large"}, ("soak", "active")),
        (2, {}, ("quick", "blocked")),
        (3, {"flaky": False}, ("ship", "waiting")),
    ],
)
def test_the_next_step_follows_the_state(shop, order, state, expected):
    assert where(toolkit.get_next_step_in_path(shop, "release", order, state=state)) == expected


@pytest.mark.parametrize("order", [-1, 6])
def test_an_order_outside_the_path_is_refused(shop, refusal, order):
    assert refusal(toolkit.get_next_step_in_path, shop, "release", order).code == "bad-number"


def test_the_fallback_is_where_failure_leads(shop, refusal):
    def fallback(step):
        found = toolkit.get_fallback_step(shop, "release", step)
        return found and found["step_id"]

    assert list(map(fallback, ["build", "lint", "quick", "release/quick", "ship"])) == [
        None,
        "quick",
        "build",
        "build",
        None,
    ]
    assert refusal(fallback, "test").hint == "name one of quick, soak"
    assert refusal(fallback, "quik").hint == "did you mean `quick`?"


def test_a_state_is_held_against_what_a_directive_requires(shop):
    assert toolkit.validate_state_for_directive(shop, "test", {"built": True}) is True
    assert toolkit.validate_state_for_directive(shop, "test", {"built": 1}) is False
    assert toolkit.validate_state_for_directive(shop, "build", {}) is True


def test_a_state_contract_is_given_whole(shop):
    assert toolkit.get_directive_state_contract(shop, "test") == {
        "directive_name": "test",
        "requires_state": "built",
        "produces_state": {},
        "invalidates_state": [],
        "reports_state": {"flaky": "boolean"},
    }


@pytest.mark.parametrize("has_daemon", [False, True])
def test_what_is_foreseen_is_what_the_walk_then_does(repo, shop, has_daemon):
    if has_daemon:
        repo.syncd("daemon", "start")
    shop.start("release", set={"approved": True}, project="p")
    for order, step, report in [
        (1, "build", {}),
        (3, "quick", {"flaky": True}),
        (4, "soak", {"flaky": False}),
    ]:
        foreseen = toolkit.get_next_valid_step_in_path(shop, "p", step, report=report)
        assert foreseen == toolkit.get_next_valid_step_in_path_for_project(
            shop, "p", order, report=report
        )
        assert not toolkit.validate_step_completion_for_project(shop, "p", step)
        position = shop.done(step, set=report, project="p")
        assert (*where(foreseen), foreseen["why"]) == (
            position["step"],
            position["status"],
            position["why"],
        )
        assert toolkit.get_next_valid_step_in_path(shop, "p", step) == foreseen
        assert toolkit.validate_step_completion_for_project(shop, "p", step)
    assert toolkit.get_next_valid_step_in_path(shop, "p", "ship") is None


def test_a_completed_walk_has_no_next_step(shop):
    shop.start("release", set={"approved": True}, project="p")
    shop.done("build", project="p")
    shop.done("quick", set={"flaky": False}, project="p")
    shop.done("ship", project="p")
    assert toolkit.get_next_valid_step_in_path(shop, "p", "build") is None
    assert toolkit.get_current_directive_path_for_project(shop, "p") is None
    assert toolkit.validate_step_completion_for_project(shop, "p", "ship")
    assert not toolkit.validate_step_completion_for_project(shop, "p", "lint")


def test_a_failure_undoes_completion_back_to_where_it_leads(shop):
    shop.start("release")
    shop.done("build")
    shop.done("quick", outcome="failure")
    assert where(toolkit.get_next_valid_step_in_path(shop, None, "quick")) == ("build", "active")
    assert not any(
        toolkit.validate_step_completion_for_project(shop, None, step)
        for step in ("build", "quick")
    )


def test_a_project_with_no_walk_has_no_steps(shop, refusal):
    assert refusal(toolkit.get_next_valid_step_in_path, shop, None, "build").code == "no-walk"
    assert toolkit.validate_step_completion_for_project(shop, None, "build") is False


def test_a_prediction_warns_of_a_key_that_is_not_reported_yet(shop):
    shop.start("release")
    assert where(toolkit.get_next_valid_step_in_path(shop, None, "quick")) == ("ship", "waiting")
    assert "flaky, which it has yet to report" in shop.warnings[0]


def test_a_prediction_refuses_a_bad_report(shop, refusal):
    shop.start("release")
    assert (
        refusal(toolkit.get_next_valid_step_in_path, shop, None, "quick", report={"flaky": 1}).code
        == "bad-report"
    )


def test_a_misspelt_step_is_not_completed(shop):
    shop.start("release")
    assert toolkit.validate_step_completion_for_project(shop, None, "biuld") is False
    assert "did you mean `build`?" in shop.warnings[0]


def test_a_project_answers_from_the_path_that_it_started(repo, shop):
    shop.start("release")
    repo.commit({"paths/release.yaml": "steps: [build, ship]\n"})
    assert toolkit.get_next_valid_step_in_path(shop, None, "build")["step_id"] == "quick"
    assert toolkit.get_next_step_in_path(shop, "release", 1)["step_id"] == "ship"


def test_a_project_stays_put_unless_another_path_applies(shop, refusal):
    toolkit.update_current_path_for_project(shop, "p", "release")
    shop.done("build", project="p")
    toolkit.update_current_path_for_project(shop, "p", "release")
    assert (
        refusal(toolkit.update_current_path_for_project, shop, "p", "hotfix").code
        == "not-applicable"
    )
    assert shop.next(project="p")["step"] == "quick"


def test_moving_a_project_keeps_its_state(shop):
    toolkit.update_current_path_for_project(shop, "p", "release")
    shop.done("build", project="p")
    shop.set_state({"urgent": True}, project="p")
    toolkit.update_current_path_for_project(shop, "p", "hotfix")
    assert toolkit.get_current_directive_path_for_project(shop, "p") == "hotfix"
    assert shop.state(project="p")["state"]["built"] is True
    assert shop.sql("select why from walks where status = 'stopped'") == [
        {"why": "stopped at quick: the project was moved to hotfix"}
    ]


def test_the_starter_paths_show_a_projects_progress(starter):
    starter.start(TASKS, set={"project.initialized": True}, project="p")
    starter.done("project_task_create", project="p")
    steps = toolkit.get_project_management_path_steps(starter, "p")
    columns = ("step_id", "status", "visits", "failures")
    assert [{key: step[key] for key in columns} for step in steps] == starter.sql(
        f"select {', '.join(columns)} from walk_steps order by step_order"
    )
    assert ids(steps, "status")[:3] == ["completed", "active", "pending"]
    assert where(toolkit.get_project_management_path_steps(starter, "other")[0]) == (
        "project_task_create",
        "pending",
    )
    assert where(toolkit.get_git_integration_path_steps(starter, "p")[0]) == ("git_init", "pending")
    assert where(toolkit.get_user_preferences_path_steps(starter, "ada")[0]) == (
        "user_preferences_sync",
        "pending",
    )


def test_without_the_starter_library_the_error_says_how_to_get_it(shop, refusal):
    assert "init --starter" in refusal(toolkit.get_git_integration_path_steps, shop).hint
