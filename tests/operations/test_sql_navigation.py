"""The questions that an agent asks in SQL about paths, steps and contracts."""

import json
import re

import pytest

import syncd
from syncd import toolkit
from tests.docs.pages import read
from tests.repos import public_data

TASKS = "project_task_management_path"
STATE = {"project.initialized": True, "git.branch": "x"}
STEPS_WHERE = f"select step_id from directive_path_steps where path_id = '{TASKS}' and "


@pytest.fixture
def shop(repo):
    """The starter library, where the project `shop` has done the first step of TASKS."""
    with syncd.open(repo.path) as repository:
        repository.init(starter=True, hooks=False, editor=False)
        repo.commit()
        repository.start(TASKS, set={"project.initialized": True}, project="shop")
        repository.done("project_task_create", project="shop")
        yield repository


def column(repository, query, *parameters):
    return [next(iter(row.values())) for row in repository.sql(query, parameters)]


def test_a_path_goes_by_any_of_its_four_names(shop):
    for name in ("id", "name", "path_id", "path_name"):
        query = f"select exit_directive from directive_paths where {name} = ?"
        assert column(shop, query, TASKS) == ["project_archive"]


def test_steps_can_be_picked_by_place(shop):
    query = STEPS_WHERE + "step_order > ? order by step_order limit 1"
    assert column(shop, query, 1) == ["project_task_update"]


def test_steps_can_be_picked_by_their_exits(shop):
    branching = column(shop, STEPS_WHERE + "allows_branch = 1 order by 1")
    assert branching == ["project_milestone_complete", "project_task_complete"]
    falling_back = column(shop, STEPS_WHERE + "next_on_failure = ?", "project_task_update")
    assert falling_back == ["project_task_complete"]


def test_a_map_fills_named_marks(shop):
    rows = shop.sql(STEPS_WHERE + "directive_id = :name", {"name": "project_archive"})
    assert rows == [{"step_id": "project_archive"}]


def test_a_project_joins_to_the_steps_of_its_path(shop):
    query = """
        select count(*) from project_state join directive_path_steps using (path_id)
        where project_id = ?
    """
    assert column(shop, query, "shop") == [5]


def test_each_step_of_a_project_has_a_status(shop):
    query = "select status from walk_steps where project_id = ? order by step_order"
    assert column(shop, query, "shop") == ["completed", "active", "pending", "pending", "pending"]


def test_holds_agrees_with_the_toolkit_on_paths(shop):
    query = (
        "select name from directive_paths where holds(applies_when, ?1) and holds(invariant, ?1)"
    )
    expected = [path["name"] for path in toolkit.get_active_directive_paths(shop, STATE)]
    assert sorted(column(shop, query, json.dumps(STATE))) == sorted(expected)


def test_holds_agrees_with_the_toolkit_on_requirements(shop):
    query = "select *, holds(requires_state, ?) ok from directive_state_contracts"
    for row in shop.sql(query, [json.dumps(STATE)]):
        assert row["ok"] == toolkit.validate_state_for_directive(shop, row["directive_name"], STATE)


def read_manuals_queries():
    queries = re.findall(r"\| `(select .*)` \|", read("docs/reference/sql.md"))
    names = ("applying", "can_run", "is_completed", "fallback", "current")
    return dict(zip(names, queries, strict=True))


def test_the_manuals_query_finds_the_paths_that_apply(shop):
    query = read_manuals_queries()["applying"]
    assert {"fix_bug", TASKS} <= set(column(shop, query, '{"project.initialized": true}'))
    assert TASKS not in column(shop, query, "{}")


def test_the_manuals_query_says_whether_a_directive_can_run(shop):
    query = read_manuals_queries()["can_run"]
    assert column(shop, query, "project_task_complete", '{"task.status": "in_progress"}') == [1]
    assert column(shop, query, "project_task_complete", '{"task.status": "done"}') == [0]


def test_the_manuals_query_says_whether_a_step_is_completed(shop):
    query = read_manuals_queries()["is_completed"]
    assert column(shop, query, "shop", "project_task_create") == [1]
    assert column(shop, query, "shop", "project_task_update") == [0]


def test_the_manuals_query_finds_a_fallback(shop):
    query = read_manuals_queries()["fallback"]
    assert column(shop, query, "fix_bug", "run_tests") == ["fix_bug/write_fix"]


def test_the_manuals_query_finds_the_current_step(shop):
    query = read_manuals_queries()["current"]
    assert column(shop, query, "shop") == [f"{TASKS}/project_task_update"]


def read_published_queries():
    text = next(public_data("../background").glob("001_*")).read_text("utf-8").replace("```", "")
    queries = re.findall(r"^ *(SELECT\b[^;*]*(?:\*[^;*]*)?;)", text, re.MULTILINE)
    tables = "directive_path|directive_state|project_state"
    return [query for query in queries if re.search(tables, query)]


def test_the_published_queries_run_or_are_told_their_equivalent(shop):
    queries = read_published_queries()
    assert len(queries) == 19
    hints = []
    for query in queries:
        named = dict.fromkeys(re.findall(r"= :(\w+)", query), TASKS)
        try:
            shop.sql(query, named or [TASKS] * query.count("?"))
        except syncd.UsageError as error:
            hints.append(re.findall(r"holds|walk_steps", error.hint))
    assert hints == [["holds"], ["holds"], ["walk_steps"]]
