"""The starter library, walked as an agent would walk it."""

import shlex
import subprocess
import sys

import pytest

from tests.repos import PROJECT, script

TO_THE_BRANCH = ["git_init --set remote.exists=true", "git_create_branch", "git_commit_changes"]
BEGIN_A_TASK = ["project_task_create", "project_task_update"]


@pytest.fixture
def starter(bare_repo):
    bare_repo.syncd("init", "--starter", "--no-hooks")
    bare_repo.commit()
    return bare_repo


def walk(repo, *steps):
    """Finish each step. One out of order is refused, so this shows the route that a walk takes."""
    for step in steps:
        reply = repo.syncd("done", *shlex.split(step))
    return reply


def read_library(top):
    files = [*(top / "directives").rglob("*.yaml"), *(top / "paths").rglob("*.yaml")]
    return {file.relative_to(top): file.read_bytes() for file in files}


def test_init_copies_the_whole_library(starter):
    assert read_library(starter.path) == read_library(PROJECT) != {}


def test_the_library_has_no_findings(starter):
    assert starter.diagnostics() == []


def test_every_directive_is_used(starter):
    in_paths = starter.column("select directive_name from directive_path_steps")
    in_chains = starter.column("select id from chain_directives")
    assert set(starter.column("select name from directives")) <= {*in_paths, *in_chains}


def test_every_directive_says_enough_to_be_followed(starter):
    for name in starter.column("select name from directives"):
        directive = starter.syncd("show", f"directive:{name}")["definition"]
        assert directive["instructions"], name
        assert directive["roadblocks"], name
        for report in directive.get("reports_state", {}).values():
            assert report["description"], name


def test_every_directive_is_found_by_its_first_keyword(starter):
    for name in starter.column("select name from directives"):
        keyword = starter.syncd("show", f"directive:{name}")["definition"]["keywords"][0]
        assert starter.syncd("find", keyword)[0]["name"] == name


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
    assert reply["path"] == path
    assert reply["status"] == "active"
    assert reply["confirm"] is False


@pytest.fixture
def at_milestone(starter):
    """A project that was set up, has done two tasks, and waits for its milestone's approval."""
    starter.syncd("start")
    reply = walk(starter, "project_init --set 'project.test_command=make test'")
    assert reply["status"] == "completed"
    starter.syncd("start")
    reply = walk(
        starter,
        *BEGIN_A_TASK,
        "project_task_complete --set tasks_pending=true",
        "project_task_create",
        "project_task_update --outcome skip",
        "project_task_complete --set tasks_pending=false",
    )
    assert reply["status"] == "waiting"
    return starter


def test_a_milestone_cannot_be_completed_before_its_approval(at_milestone):
    assert at_milestone.refused("done", "project_milestone_complete")["code"] == "walk-waiting"


def test_a_finished_project_is_archived_after_its_approval(at_milestone):
    at_milestone.syncd("state", "set", "milestone.approved=true")
    assert walk(at_milestone, "project_milestone_complete --set project_finished=true")["confirm"]
    reply = walk(at_milestone, "project_archive")
    assert reply["status"] == "completed"
    assert reply["state"] == {
        "project.archived": True,
        "project.test_command": "make test",
        "project.tracker": "TASKS.md",
    }


def test_a_task_that_fails_goes_back_to_work(starter):
    starter.syncd("start", "--set=project.initialized=true", "--set=milestone.approved=true")
    reply = walk(
        starter,
        *BEGIN_A_TASK,
        "project_task_complete --set tasks_pending=true",
        *BEGIN_A_TASK,
        "project_task_complete --outcome failure",
        "project_task_update",
        "project_task_complete --set tasks_pending=false",
        "project_milestone_complete",
    )
    assert reply["status"] == "completed"


def test_each_milestone_needs_its_own_approval(starter):
    last_task = [*BEGIN_A_TASK, "project_task_complete --set tasks_pending=false"]
    starter.syncd("start", "--set=project.initialized=true", "--set=milestone.approved=true")
    assert walk(starter, *last_task, "project_milestone_complete")["status"] == "completed"
    starter.syncd("start")
    assert walk(starter, *last_task)["status"] == "waiting"


def reproduce_and_fix(repo):
    repo.syncd("start", "fix_bug")
    repo.have_a_bug(is_there=True)
    walk(repo, "reproduce_bug --set bug.test=test_cart")
    repo.have_a_bug(is_there=False)
    walk(repo, "write_fix")


@pytest.fixture(params=["pytest", "unittest"])
def runner(request, starter):
    """The test runner that the project has. A Python with no site packages lacks pytest."""
    if request.param == "unittest":
        script(starter.path / ".venv/bin/python", f'exec {sys.executable} -S "$@"')
    return request.param


def gate_feedback(repo, *arguments, code):
    evaluation = repo.syncd("done", *arguments, code=code)["previous"]["evaluation"]
    return evaluation["criteria_results"][0]["feedback"]


def test_a_test_that_passes_reproduces_no_bug(starter, runner):
    starter.syncd("start", "fix_bug")
    starter.have_a_bug(is_there=False)
    feedback = gate_feedback(starter, "reproduce_bug", "--set", "bug.test=test_cart", code=1)
    assert "exited with 0" in feedback


def test_a_test_that_does_not_exist_reproduces_no_bug(starter, runner):
    starter.syncd("start", "fix_bug")
    starter.have_a_bug(is_there=True)
    feedback = gate_feedback(starter, "reproduce_bug", "--set", "bug.test=test_absent", code=1)
    assert "No test named test_absent ran" in feedback


def test_the_test_that_reproduced_a_bug_must_pass_after_the_fix(starter, runner):
    starter.syncd("start", "fix_bug")
    starter.have_a_bug(is_there=True)
    feedback = gate_feedback(starter, "reproduce_bug", "--set", "bug.test=test_cart", code=0)
    assert ("Ran 1 test" in feedback) == (runner == "unittest")
    walk(starter, "write_fix")
    gate_feedback(starter, "run_tests", code=1)
    starter.have_a_bug(is_there=False)
    assert walk(starter, "write_fix", "run_tests")["step"] == "review_change"


@pytest.mark.parametrize(
    "mark", ["import no_such_module", "@unittest.skip('Later')", "@unittest.expectedFailure"]
)
def test_a_test_that_is_skipped_or_cannot_be_loaded_neither_fails_nor_passes(starter, runner, mark):
    test = f"""
        import unittest
        class T(unittest.TestCase):
            {mark}
            def test_cart(self):
                assert False
    """
    starter.write({"test_cart.py": test})
    command = ["sh", ".syncd/run-test.sh", "test_cart"]
    assert subprocess.run(command, cwd=starter.path, capture_output=True).returncode == 2


def test_a_prepared_release_waits_for_a_maintainer(starter):
    for files in ({"CHANGELOG.md": "## 1.0\nNew\n"}, {"README.md": "```\nmake\n```\n"}, {}):
        step = starter.syncd("claim", "prepare_release")["step"]
        starter.commit(files)
        reply = starter.syncd("done", step)
    assert reply["status"] == "waiting"
    reply = starter.syncd("resolve", "prepare_release/sign_off", "--accept", "--reason", "Read")
    assert reply["status"] == "completed"


def test_every_change_to_a_fix_is_checked_again(starter):
    reproduce_and_fix(starter)
    walk(starter, "run_tests --outcome failure", "write_fix", "run_tests")
    reply = walk(
        starter,
        "review_change --set review.verdict=changes_needed --note 'cart.py:12 hides the error'",
    )
    assert reply["previous"]["note"] == "cart.py:12 hides the error"
    assert walk(starter, "write_fix")["state"].keys().isdisjoint({"tests.green", "review.verdict"})
    walk(starter, "run_tests", "review_change --set review.verdict=approved")
    reply = walk(starter, "open_pull_request --set pull_request=fix-empty-cart")
    assert reply["status"] == "completed"


def test_a_review_that_never_ends_is_escalated(starter):
    reproduce_and_fix(starter)
    again = ["review_change --set review.verdict=changes_needed", "write_fix", "run_tests"]
    assert walk(starter, "run_tests", *again * 5)["status"] == "escalated"


def test_a_branch_is_merged_only_when_its_tests_pass_with_no_conflicts(starter):
    starter.syncd("start", "--set=git.branch=faster-search")
    no_conflicts = "git_detect_conflicts --set git.conflicts=0"
    clean_run = ["git_sync_state", no_conflicts, "run_tests"]
    walk(starter, *TO_THE_BRANCH, "git_sync_state", "git_detect_conflicts --set git.conflicts=2")
    walk(starter, "git_resolve_conflicts", no_conflicts, "run_tests --outcome failure")
    walk(starter, "git_commit_changes", *clean_run, "git_merge_branch --outcome failure")
    assert walk(starter, *clean_run, "git_merge_branch")["status"] == "completed"


def test_a_repository_with_no_remote_is_not_synced(starter):
    starter.syncd("start", "--set=git.branch=faster-search")
    reply = walk(starter, "git_init --set remote.exists=false", *TO_THE_BRANCH[1:])
    assert reply["step"] == "git_detect_conflicts"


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


def escalate(repo):
    repo.syncd("start", "fix_bug")
    return walk(repo, *["reproduce_bug --outcome failure"] * 3)


def test_an_escalated_walk_offers_the_user_then_a_recovery(starter):
    reply = escalate(starter)
    assert reply["status"] == "escalated"
    offered = [option.get("path", option["directive"]) for option in reply["options"]]
    assert offered == ["ask_the_user", "recover_from_error"]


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
def test_an_escalated_walk_can_be_recovered_from(starter, cause, steps):
    escalate(starter)
    starter.syncd("start", "recover_from_error", "--reason", "the bug does not show")
    attempt = [f"diagnose_failure --set failure.cause={cause}", *steps]
    walk(starter, *attempt, "verify_recovery --outcome failure")
    assert walk(starter, *attempt, "verify_recovery")["status"] == "completed"


def test_the_directives_lead_to_each_other_without_a_path(starter):
    starter.syncd(
        "state", "set", "project.initialized=true", "task.status=in_progress", "git.conflicts=1"
    )
    options = starter.syncd("next", "--from", "git_detect_conflicts")["options"]
    assert [option["directive"] for option in options if option["holds"]] == [
        "git_resolve_conflicts",
        "ask_the_user",
    ]


def test_a_path_that_would_call_the_users_own_is_left_out(bare_repo):
    bare_repo.syncd("init", "--no-hooks")
    bare_repo.write({"paths/test_first.yaml": "steps: [write_test]\n"})
    bare_repo.syncd("init", "--starter", "--no-hooks")
    assert list(bare_repo.path.rglob("change_behaviour*")) == []


def test_the_gates_of_a_called_path_hold_in_its_caller(starter):
    starter.commit({".syncd/run-test.sh": 'sh "$1"\n'})
    starter.syncd("trust", "--yes")
    starter.syncd("start", "change_behaviour")
    starter.syncd("done", "test_first.add_stubs", "--outcome", "skip")
    starter.write({"tests/new.sh": "true\n"})
    reply = starter.syncd(
        "done", "test_first.write_test", "--set=feature.test=tests/new.sh", code=1
    )
    assert reply["previous"]["evaluation"]["passed"] is False


def test_a_reviews_note_is_passed_on_to_the_step_that_writes_the_test(starter):
    directive = starter.syncd("start", "change_behaviour")["directive"]
    assert "copy it into your own" in directive["step_description"]
    reply = starter.syncd("done", "test_first.add_stubs", "--outcome=skip", "--note=Zero fails")
    assert (reply["step"], reply["previous"]["note"]) == ("test_first.write_test", "Zero fails")
