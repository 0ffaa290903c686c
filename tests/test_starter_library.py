import shlex
import subprocess
import sys

import pytest

from tests.repos import PROJECT, script

TO_THE_BRANCH = ["git_init --set remote.exists=true", "git_create_branch", "git_commit_changes"]


@pytest.fixture
def starter(bare_repo):
    bare_repo.syncd("init", "--starter", "--no-hooks")
    bare_repo.commit()
    return bare_repo


def walk(repo, *steps):
    """A step out of order is refused, so getting through these shows that the walk took this route."""
    for step in steps:
        reply = repo.syncd("done", *shlex.split(step))
    return reply


def test_init_copies_the_whole_library_and_it_has_no_findings(starter):
    def library(top):
        files = [
            file for folder in ("directives", "paths") for file in (top / folder).rglob("*.yaml")
        ]
        return {file.relative_to(top): file.read_bytes() for file in files}

    assert library(starter.path) == library(PROJECT) != {}
    assert starter.diagnostics() == []


def test_every_directive_is_used_and_says_enough_to_be_followed(starter):
    used = set(
        starter.column(
            "select directive_name from directive_path_steps union select id from chain_directives"
        )
    )
    for name in starter.column("select name from directives"):
        directive = starter.syncd("show", f"directive:{name}")["definition"]
        assert name in used
        assert directive["instructions"] and directive["roadblocks"], name
        assert all(
            report["description"] for report in directive.get("reports_state", {}).values()
        ), name
        assert starter.syncd("find", directive["keywords"][0])[0]["name"] == name


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ([], "project_setup_path"),
        (["project.initialized=true"], "project_task_management_path"),
        (["git.branch=faster-search"], "git_version_control_path"),
        (["project.initialized=true", "git.branch=faster-search"], "git_version_control_path"),
        (
            ["project.initialized=true", "preferences.action=update"],
            "user_preferences_management_path",
        ),
    ],
)
def test_a_bare_start_picks_the_path_that_the_state_calls_for(starter, given, path):
    reply = starter.syncd("start", *(f"--set={pair}" for pair in given))
    assert (reply["path"], reply["status"], reply["confirm"]) == (path, "active", False)


def test_a_project_goes_from_set_up_through_its_tasks_and_an_approval_to_the_archive(starter):
    starter.syncd("start")
    assert (
        walk(starter, "project_init --set 'project.test_command=make test'")["status"]
        == "completed"
    )
    starter.syncd("start")
    first = [
        "project_task_create",
        "project_task_update",
        "project_task_complete --set tasks_pending=true",
    ]
    last = [
        "project_task_create",
        "project_task_update --outcome skip",
        "project_task_complete --set tasks_pending=false",
    ]
    assert walk(starter, *first, *last)["status"] == "waiting"
    assert starter.refused("done", "project_milestone_complete")["code"] == "walk-waiting"
    starter.syncd("state", "set", "milestone.approved=true")
    assert walk(starter, "project_milestone_complete --set project_finished=true")["confirm"]
    reply = walk(starter, "project_archive")
    assert reply["status"] == "completed"
    assert reply["state"] == {
        "project.archived": True,
        "project.test_command": "make test",
        "project.tracker": "TASKS.md",
    }


def test_a_task_that_fails_goes_back_to_work_and_each_milestone_needs_its_own_approval(starter):
    starter.syncd("start", "--set=project.initialized=true", "--set=milestone.approved=true")
    task = ["project_task_create", "project_task_update"]
    reply = walk(
        starter,
        *task,
        "project_task_complete --set tasks_pending=true",
        *task,
        "project_task_complete --outcome failure",
        "project_task_update",
        "project_task_complete --set tasks_pending=false",
        "project_milestone_complete",
    )
    assert reply["status"] == "completed"
    starter.syncd("start")
    assert (
        walk(starter, *task, "project_task_complete --set tasks_pending=false")["status"]
        == "waiting"
    )


def reproduce_and_fix(repo):
    repo.syncd("start", "fix_bug")
    repo.have_a_bug(True)
    walk(repo, "reproduce_bug --set bug.test=test_cart", "write_fix")
    repo.have_a_bug(False)


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_bugs_test_must_fail_first_and_then_pass(starter, runner):
    if runner == "unittest":
        script(starter.path / ".venv/bin/python", f'exec {sys.executable} -S "$@"')
    starter.syncd("start", "fix_bug")

    def gate(*arguments, code):
        return starter.syncd("done", *arguments, code=code)["previous"]["evaluation"][
            "criteria_results"
        ][0]["feedback"]

    starter.have_a_bug(False)
    assert "exited with 0" in gate("reproduce_bug", "--set", "bug.test=test_cart", code=1)
    starter.have_a_bug(True)
    assert "No test named test_absent ran" in gate(
        "reproduce_bug", "--set", "bug.test=test_absent", code=1
    )
    assert ("Ran 1 test" in gate("reproduce_bug", "--set", "bug.test=test_cart", code=0)) == (
        runner == "unittest"
    )
    walk(starter, "write_fix")
    gate("run_tests", code=1)
    starter.have_a_bug(False)
    assert walk(starter, "write_fix", "run_tests")["step"] == "review_change"


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
@pytest.mark.parametrize(
    "mark", ["import no_such_module", "@unittest.skip('Later')", "@unittest.expectedFailure"]
)
def test_a_test_that_is_skipped_or_cannot_be_loaded_neither_fails_nor_passes(starter, runner, mark):
    if runner == "unittest":
        script(starter.path / ".venv/bin/python", f'exec {sys.executable} -S "$@"')
    test = f"import unittest\nclass T(unittest.TestCase):\n    {mark}\n    def test_cart(self):\n        assert False\n"
    starter.write({"test_cart.py": test})
    assert (
        subprocess.run(
            ["sh", ".syncd/run-test.sh", "test_cart"], cwd=starter.path, capture_output=True
        ).returncode
        == 2
    )


def test_a_release_is_prepared_and_waits_for_a_maintainer(starter):
    for files in ({"CHANGELOG.md": "## 1.0\nNew\n"}, {"README.md": "```\nmake\n```\n"}, {}):
        step = starter.syncd("claim", "prepare_release")["step"]
        starter.commit(files)
        reply = starter.syncd("done", step)
    assert reply["status"] == "waiting"
    assert (
        starter.syncd("resolve", "prepare_release/sign_off", "--accept", "--reason", "Read")[
            "status"
        ]
        == "completed"
    )


def test_a_fix_is_tested_and_reviewed_again_after_every_change(starter):
    reproduce_and_fix(starter)
    walk(starter, "run_tests --outcome failure", "write_fix", "run_tests")
    reply = walk(
        starter,
        "review_change --set review.verdict=changes_needed --note 'cart.py:12 hides the error'",
    )
    assert reply["previous"]["note"] == "cart.py:12 hides the error"
    assert walk(starter, "write_fix")["state"].keys().isdisjoint({"tests.green", "review.verdict"})
    walk(starter, "run_tests", "review_change --set review.verdict=approved")
    assert (
        walk(starter, "open_pull_request --set pull_request=fix-empty-cart")["status"]
        == "completed"
    )


def test_a_review_that_never_ends_is_escalated(starter):
    reproduce_and_fix(starter)
    again = ["review_change --set review.verdict=changes_needed", "write_fix", "run_tests"]
    assert walk(starter, "run_tests", *again * 5)["status"] == "escalated"


def test_a_branch_is_merged_only_after_its_conflicts_are_settled_and_its_tests_pass(starter):
    starter.syncd("start", "--set=git.branch=faster-search")
    clean = ["git_sync_state", "git_detect_conflicts --set git.conflicts=0"]
    walk(starter, *TO_THE_BRANCH, "git_sync_state", "git_detect_conflicts --set git.conflicts=2")
    walk(
        starter,
        "git_resolve_conflicts",
        clean[1],
        "run_tests --outcome failure",
        "git_commit_changes",
    )
    walk(starter, *clean, "run_tests", "git_merge_branch --outcome failure")
    assert walk(starter, *clean, "run_tests", "git_merge_branch")["status"] == "completed"


def test_a_repository_with_no_remote_is_not_synced(starter):
    starter.syncd("start", "--set=git.branch=faster-search")
    assert (
        walk(starter, "git_init --set remote.exists=false", *TO_THE_BRANCH[1:])["step"]
        == "git_detect_conflicts"
    )


@pytest.mark.parametrize(
    ("action", "steps"),
    [
        ("update", ["user_preferences_update"]),
        ("export", ["user_preferences_export --set preferences.exported_to=mine.md"]),
        ("import", ["user_preferences_import --set preferences.clashes=0"]),
        (
            "import",
            ["user_preferences_import --set preferences.clashes=2", "user_preferences_update"],
        ),
    ],
)
def test_preferences_are_loaded_before_anything_is_done_with_them(starter, action, steps):
    starter.syncd("start", f"--set=preferences.action={action}")
    assert walk(starter, "user_preferences_sync", *steps)["status"] == "completed"


@pytest.mark.parametrize(
    ("cause", "steps"),
    [
        ("own_change", ["undo_change"]),
        ("own_change", ["undo_change --outcome failure", "ask_the_user"]),
        ("environment", ["repair_environment"]),
        ("environment", ["repair_environment --outcome failure", "ask_the_user"]),
        ("unknown", ["ask_the_user"]),
    ],
)
def test_an_escalated_walk_offers_the_user_and_a_recovery_that_can_be_walked(starter, cause, steps):
    starter.syncd("start", "fix_bug")
    reply = walk(starter, *["reproduce_bug --outcome failure"] * 3)
    assert reply["status"] == "escalated"
    assert [one.get("path", one["directive"]) for one in reply["options"]] == [
        "ask_the_user",
        "recover_from_error",
    ]
    starter.syncd("start", "recover_from_error", "--reason", "the bug does not show")
    attempt = [f"diagnose_failure --set failure.cause={cause}", *steps]
    reply = walk(
        starter, *attempt, "verify_recovery --outcome failure", *attempt, "verify_recovery"
    )
    assert reply["status"] == "completed"


def test_the_directives_lead_to_each_other_without_a_path(starter):
    starter.syncd(
        "state", "set", "project.initialized=true", "task.status=in_progress", "git.conflicts=1"
    )
    options = starter.syncd("next", "--from", "git_detect_conflicts")["options"]
    assert [one["directive"] for one in options if one["holds"]] == [
        "git_resolve_conflicts",
        "ask_the_user",
    ]
