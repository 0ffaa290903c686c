"""The questions that an agent asks about paths, steps and contracts."""

import json
import re

import pytest

import syncd
from tests.docs.pages import read
from tests.repos import public_data

TASKS = "project_task_management_path"


@pytest.fixture
def walked(repo):
    with syncd.open(repo.path) as repository:
        repository.init(starter=True, hooks=False, editor=False)
        repo.commit()
        repository.start(TASKS, set={"project.initialized": True}, project="shop")
        repository.done("project_task_create", project="shop")
        yield repository


def column(repository, query, *parameters):
    return [next(iter(row.values())) for row in repository.sql(query, parameters)]


def test_a_path_goes_by_any_of_its_four_names(walked):
    for name in ("id", "name", "path_id", "path_name"):
        assert column(
            walked, f"select exit_directive from directive_paths where {name} = ?", TASKS
        ) == ["project_archive"]


def test_steps_can_be_picked_by_place_branching_and_failure(walked):
    steps = f"select step_id from directive_path_steps where path_id = '{TASKS}' and "
    assert column(walked, steps + "step_order > ? order by step_order limit 1", 1) == [
        "project_task_update"
    ]
    assert column(walked, steps + "allows_branch = 1 order by 1") == [
        "project_milestone_complete",
        "project_task_complete",
    ]
    assert column(walked, steps + "next_on_failure = ?", "project_task_update") == [
        "project_task_complete"
    ]
    assert walked.sql(steps + "directive_id = :name", {"name": "project_archive"}) == [
        {"step_id": "project_archive"}
    ]


def test_a_project_leads_to_its_steps_and_their_status(walked):
    joined = "select count(*) from project_state join directive_path_steps using (path_id) where project_id = ?"
    assert column(walked, joined, "shop") == [5]
    statuses = column(
        walked, "select status from walk_steps where project_id = ? order by step_order", "shop"
    )
    assert statuses == ["completed", "active", "pending", "pending", "pending"]


def test_holds_agrees_with_the_toolkit(walked):
    state = {"project.initialized": True, "git.branch": "x"}
    active = column(
        walked,
        "select name from directive_paths where holds(applies_when, ?1) and holds(invariant, ?1)",
        json.dumps(state),
    )
    assert sorted(active) == sorted(
        path["name"] for path in syncd.toolkit.get_active_directive_paths(walked, state)
    )
    for row in walked.sql(
        "select *, holds(requires_state, ?) ok from directive_state_contracts", [json.dumps(state)]
    ):
        assert row["ok"] == syncd.toolkit.validate_state_for_directive(
            walked, row["directive_name"], state
        )


def test_the_manuals_equivalents_give_the_right_answers(walked):
    queries = re.findall(r"\| `(select .*)` \|", read("docs/reference/sql.md"))
    applying, can_run, is_completed, fallback, current = queries
    assert {"fix_bug", TASKS} <= set(column(walked, applying, '{"project.initialized": true}'))
    assert TASKS not in column(walked, applying, "{}")
    assert column(walked, can_run, "project_task_complete", '{"task.status": "in_progress"}') == [1]
    assert column(walked, can_run, "project_task_complete", '{"task.status": "done"}') == [0]
    assert column(walked, is_completed, "shop", "project_task_create") == [1]
    assert column(walked, is_completed, "shop", "project_task_update") == [0]
    assert column(walked, fallback, "fix_bug", "run_tests") == ["fix_bug/write_fix"]
    assert column(walked, current, "shop") == [f"{TASKS}/project_task_update"]


def test_the_published_queries_run_or_are_told_their_equivalent(walked):
    text = next(public_data("../background").glob("001_*")).read_text("utf-8").replace("```", "")
    found = re.findall(r"^ *(SELECT\b[^;*]*(?:\*[^;*]*)?;)", text, re.MULTILINE)
    queries = [
        query for query in found if re.search("directive_path|directive_state|project_state", query)
    ]
    assert len(queries) == 19
    hints = []
    for query in queries:
        values = dict.fromkeys(re.findall(r"= :(\w+)", query), TASKS) or [TASKS] * query.count("?")
        try:
            walked.sql(query, values)
        except syncd.UsageError as error:
            hints.append(re.findall(r"holds|walk_steps", error.hint))
    assert hints == [["holds"], ["holds"], ["walk_steps"]]
