import pytest

from syncd.core.definitions.scopes import Scope
from tests.shop import FIXED, TEST


@pytest.fixture
def at_green(shop):
    shop.reach_green()
    return shop


def test_the_agent_sees_the_scope_with_the_step(shop):
    assert shop.syncd("start", "fix")["directive"]["edits"] == ["tests/"]
    assert "May change: tests/" in shop.run("next").out


def test_a_step_can_borrow_and_invert_a_directives_patterns(shop):
    step = "{directive: edit, edits: [{like: green}, '*.md', {except: red}]}"
    shop.commit({"paths/other.yaml": f"steps: [{step}]"})
    assert shop.syncd("start", "other")["directive"]["edits"] == ["src/", "*.md", "!tests/"]


@pytest.mark.parametrize(
    ("patterns", "file", "is_allowed"),
    [
        (None, "a", True),
        ([], "a", False),
        (["*", "!tests/"], "tests/a.py", False),
        (["*", "!tests/"], "src/a.py", True),
        (["./a.py"], "src/a.py", False),
        (["*.py"], "src/a.py", True),
    ],
)
def test_the_last_pattern_that_matches_decides(patterns, file, is_allowed):
    assert Scope(patterns).allows(file) == is_allowed


EDITS_OUT_OF_SCOPE = {
    "the new test": {"tests/cart.sh": "true\n"},
    "the new test, removed": {"tests/cart.sh": None},
    "an old file": {"README.md": "Other words.\n"},
    "an old file, removed": {"README.md": None},
}


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("edit", EDITS_OUT_OF_SCOPE.values(), ids=EDITS_OUT_OF_SCOPE)
def test_an_edit_out_of_scope_is_refused_until_the_hint_is_followed(at_green, edit, commits):
    at_green.write(edit)
    if commits:
        at_green.commit()
    error = at_green.refused("done", "green")
    assert (error["code"], error["files"]) == ("out-of-scope", list(edit))
    at_green.follow_hint(error)
    at_green.green()


def test_a_new_file_out_of_scope_is_refused_once_git_tracks_it(at_green):
    at_green.commit({"it's new.txt": "new"})
    at_green.follow_hint(at_green.refused("done", "green"))
    at_green.green()


def test_a_refusal_uses_no_retry(at_green):
    at_green.write({"README.md": "Other words.\n"})
    at_green.refused("done", "green")
    assert at_green.column("select failures from walk_steps where step_id = 'green'") == [0]


def test_a_new_untracked_file_only_warns(at_green):
    at_green.write({"report.html": "", "src/cart.py": FIXED})
    [warning] = at_green.syncd("done", "green")["warnings"]
    assert warning.startswith("report.html changed outside the scope of green")


def test_a_failure_that_stays_at_the_step_forgives_nothing(at_green):
    at_green.write({"tests/cart.sh": "true\n"})
    at_green.syncd("done", "green", "--outcome", "failure")
    assert at_green.refused("done", "green")["files"] == ["tests/cart.sh"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_git_cannot_be_told_to_hide_an_edit(at_green, mark):
    at_green.git("update-index", mark, "tests/old.sh")
    at_green.write({"tests/old.sh": "false\n"})
    assert at_green.refused("done", "green")["files"] == ["tests/old.sh"]


def test_a_commit_on_the_default_branch_is_the_steps_own(shop):
    shop.git("switch", "-q", "main")
    shop.reach_green()
    shop.commit({"README.md": "Other words.\n"})
    assert shop.refused("done", "green")["files"] == ["README.md"]


def test_a_backup_branch_does_not_hide_an_edit(at_green):
    at_green.commit({"README.md": "Other words.\n"})
    at_green.git("branch", "backup")
    assert at_green.refused("done", "green")["files"] == ["README.md"]


def test_an_edit_from_before_the_step_is_not_held_against_it(shop):
    shop.write({"README.md": "Other words.\n"})
    shop.reach_green()
    shop.commit()
    shop.green()


def test_what_a_gate_changes_is_not_held_against_the_next_step(shop):
    shop.commit({"run.sh": 'echo ran >> README.md; sh "$1"\n'})
    shop.reach_green()
    shop.green()


def test_the_lower_branch_of_a_stack_may_be_merged_during_a_step(shop):
    shop.git("branch", "lower")
    shop.reach_green()
    shop.commit()
    shop.git("switch", "-q", "lower")
    shop.commit({"README.md": "Other words.\n"})
    shop.git("switch", "-q", "work")
    shop.git("merge", "-q", "lower")
    shop.green()


def test_a_record_holds_no_content(at_green):
    at_green.green()
    [work] = at_green.column("select json_extract(body, '$.work') from records order by id")[-1:]
    assert "src/cart.py" in work
    assert "fixed" not in work


def test_the_staging_area_is_left_alone(at_green):
    before = (at_green.path / ".git/index").read_bytes()
    at_green.green()
    assert (at_green.path / ".git/index").read_bytes() == before


def restart(shop):
    shop.syncd("start", "fix", "--reason", "Once more")


def test_a_restart_keeps_the_work_and_the_passes(at_green):
    at_green.write({"src/cart.py": FIXED})
    for _ in range(2):
        restart(at_green)
    assert at_green.red()["step"] == "green"  # Though the test no longer fails.
    at_green.syncd("done", "green")
    at_green.commit()
    assert at_green.unwalked() == {}


def test_a_restart_keeps_no_pass_for_a_test_that_has_changed(at_green):
    at_green.write({"src/cart.py": FIXED, "tests/cart.sh": "true\n"})
    restart(at_green)
    reply = at_green.syncd("done", "red", "--set", "test=tests/cart.sh", code=1)
    assert reply["step"] == "red"


def test_a_restart_keeps_no_pass_for_another_report(at_green):
    restart(at_green)
    assert at_green.syncd("done", "red", "--set", "test=tests/old.sh", code=1)["step"] == "red"


def test_a_restart_does_not_forgive_an_edit_out_of_scope(at_green):
    at_green.write({"README.md": "Other words.\n"})
    restart(at_green)
    assert at_green.refused("done", "red", "--set", "test=tests/cart.sh")["files"] == ["README.md"]


def test_a_restart_may_take_the_old_work_out_and_begin_again(at_green):
    at_green.write({"src/cart.py": FIXED})
    restart(at_green)
    at_green.git("restore", "src")
    at_green.write({"tests/cart.sh": TEST + "# A better test\n" + TEST})
    at_green.syncd("done", "red", "--set", "test=tests/cart.sh")
    at_green.green()
    at_green.commit()
    assert at_green.unwalked() == {}


def test_the_removal_of_a_hidden_file_is_seen(at_green):
    at_green.git("update-index", "--assume-unchanged", "tests/old.sh")
    at_green.write({"tests/old.sh": None})
    assert at_green.refused("done", "green")["files"] == ["tests/old.sh"]


def test_a_walk_that_ends_after_its_push_says_to_sync(at_green):
    at_green.commit({"src/cart.py": FIXED})
    at_green.git("update-ref", "refs/remotes/origin/work", "HEAD")
    [warning] = at_green.syncd("done", "green")["warnings"]
    assert "run `syncd sync`" in warning


def test_a_walk_after_a_stop_keeps_the_work_and_the_passes(at_green):
    at_green.write({"src/cart.py": FIXED})
    at_green.syncd("stop")
    at_green.reach_green()
    at_green.syncd("done", "green")
    at_green.commit()
    assert at_green.unwalked() == {}


def test_an_edit_between_a_stop_and_a_start_is_nobodys(at_green):
    at_green.syncd("stop")
    at_green.replace("'g'", "'between'")
    at_green.fix()
    at_green.commit()
    assert list(at_green.unwalked()) == ["src/cart.py"]


def test_an_edit_between_a_stop_and_a_start_ends_the_passes(at_green):
    at_green.syncd("stop")
    at_green.write({"src/cart.py": FIXED})
    at_green.syncd("start", "fix")
    assert at_green.syncd("done", "red", "--set", "test=tests/cart.sh", code=1)["step"] == "red"


def test_a_stopped_walk_whose_work_is_gone_hands_nothing_on(at_green):
    at_green.syncd("stop")
    at_green.write({"tests/cart.sh": None})
    at_green.fix(test="tests/other.sh")
    at_green.commit()
    assert at_green.unwalked() == {}


def test_a_pattern_beside_a_catch_all_still_names_its_files():
    scope = Scope(["*", "tests/"])
    assert [file for file in ("a.py", "tests/a.py") if scope.names(file)] == ["tests/a.py"]


def test_a_local_branch_is_no_way_to_change_the_walks_test(shop):
    shop.git("switch", "-qc", "side")
    shop.commit({"tests/cart.sh": "true\n"})
    shop.git("switch", "-q", "work")
    shop.reach_green()
    shop.commit()
    shop.git("merge", "-q", "-X", "theirs", "side")
    assert shop.refused("done", "green")["files"] == ["tests/cart.sh"]
