import pytest

from tests.agents.guard.talk import Talk, patch, words
from tests.shop import CODE, CONFIG, Shop


def test_a_required_file_needs_a_walk(talk):
    assert "`syncd start fix`" in words(talk.edit("src/cart.py"))


def test_a_new_file_in_a_new_required_folder_needs_a_walk(talk):
    assert "src/tax/rates.py" in words(talk.edit("src/tax/rates.py"))


@pytest.mark.parametrize("file", ["README.md", "notes.txt", ".git/info/exclude"])
def test_other_files_need_no_walk(talk, file):
    assert talk.edit(file) == {}


def test_an_ignored_file_needs_no_walk(talk, shop):
    shop.write({".gitignore": "src/local.py\n"})
    assert talk.edit("src/local.py") == {}


def test_a_completed_walk_covers_no_later_edit(talk, shop):
    shop.fix()
    assert "no walk is under way" in words(talk.edit("src/cart.py"))


def test_a_branch_cannot_drop_the_rule(talk, shop):
    shop.commit({".syncd.yaml": "format: 1\n"})
    assert talk.edit("src/cart.py")


def test_a_rule_that_only_the_branch_has_does_not_hold_yet(talk, shop):
    shop.commit({".syncd.yaml": CONFIG.replace('"src/**"', '"src/**", README.md')})
    assert talk.edit("README.md") == {}


def test_a_denial_names_the_steps_scope(talk, shop):
    shop.syncd("start", "fix")
    assert "red may change tests/" in words(talk.edit("src/cart.py"))


FILES = [
    "src/cart.py",
    "src/new.py",
    "tests/cart.sh",
    "tests/old.sh",
    "tests/new.sh",
    "tests/run.log",
    "README.md",
    "notes.txt",
    "staged.txt",
    "ignored.txt",
]


@pytest.mark.parametrize("file", FILES)
def test_the_guard_denies_all_that_done_refuses_or_warns_of(talk, shop, file):
    shop.commit({".gitignore": "ignored.txt\n"})
    shop.write({"staged.txt": "old\n"})
    shop.git("add", "staged.txt")
    shop.reach_green()
    is_denied = bool(talk.edit(file))

    shop.replace("'b'", "'fixed'")
    with open(shop.path / file, "a") as stream:
        stream.write("# more\n")
    ran = shop.run("done", "green")
    assert is_denied == (file in ran.err)


@pytest.mark.parametrize("file", ["notes.txt", "docs/new.md", "debug.log"])
def test_a_new_file_outside_the_scope_is_denied(talk, shop, file):
    shop.syncd("start", "fix")
    assert "outside the scope" in words(talk.edit(file))


def test_a_required_file_needs_a_walk_whatever_its_suffix(talk):
    assert "no walk is under way" in words(talk.edit("src/debug.log"))


def test_a_new_file_that_the_shell_made_outside_the_scope_is_still_denied(talk, shop):
    shop.syncd("start", "fix")
    shop.write({"notes.txt": "a\n"})
    assert "outside the scope" in words(talk.edit("notes.txt"))


def delete(shop, file):
    return Talk(shop, "codex").use("apply_patch", {"command": patch(f"*** Delete File: {file}")})


@pytest.mark.parametrize("is_reported", [False, True])
def test_a_stray_file_of_the_walk_may_be_deleted(shop, is_reported):
    shop.syncd("start", "fix")
    shop.write({"notes.txt": "a\n"})
    if is_reported:
        shop.red()
    assert delete(shop, "notes.txt") == {}


def test_the_users_untracked_file_outside_the_scope_may_not_be_deleted(shop):
    shop.write({"notes.txt": "a\n"})
    shop.syncd("start", "fix")
    assert "outside the scope" in words(delete(shop, "notes.txt"))


def test_another_projects_walk_does_not_widen_the_scope(talk, shop):
    shop.syncd("start", "other", "--project", "forgotten")
    shop.syncd("start", "fix")
    assert "outside the scope" in words(talk.edit("README.md"))


def test_broken_settings_may_be_mended_in_any_step(talk, shop):
    shop.syncd("start", "fix")
    shop.write({".syncd.yaml": "format: ["})
    assert talk.edit(".syncd.yaml") == {}


def test_broken_settings_do_not_turn_the_guard_off(talk, shop):
    shop.write({".syncd.yaml": "format: ["})
    assert talk.edit("src/cart.py") and talk.shell("syncd trust --yes")


def test_a_new_required_file_outside_the_scope_is_denied(talk, shop):
    shop.syncd("start", "fix")
    assert "outside the scope" in words(talk.edit("src/new.py"))


def test_a_scope_may_be_the_opposite_of_another(talk, shop):
    shop.commit({"paths/other.yaml": "steps: [{directive: edit, edits: ['*', {except: red}]}]"})
    shop.syncd("start", "other")
    assert [bool(talk.edit(file)) for file in ("tests/old.sh", "README.md")] == [True, False]


def test_the_scope_is_the_one_that_the_walk_is_pinned_to(talk, shop):
    shop.syncd("start", "fix")
    shop.commit({"directives/red.yaml": "{description: T., reports_state: {test: string}}"})
    assert talk.edit("README.md")


def test_a_file_that_is_out_of_scope_may_be_put_back(talk, shop):
    shop.syncd("start", "fix")
    shop.replace("'b'", "'fixed'")
    assert talk.edit("src/cart.py") == {}


def test_a_restart_may_take_the_old_walks_work_out(talk, shop):
    shop.reach_green()
    shop.replace("'b'", "'wrong'")
    shop.syncd("start", "fix", "--reason", "Begin again.")
    assert talk.edit("src/cart.py") == {}


def test_a_conflict_outside_the_scope_may_be_resolved(talk, shop):
    shop.commit({"README.md": "Ours.\n"})
    shop.change_main(lambda main: main.write({"README.md": "Theirs.\n"}))
    shop.syncd("start", "fix")
    assert shop.try_git("merge", "main").code == 1
    assert talk.edit("README.md") == {}


def test_what_came_in_by_a_merge_is_still_outside_the_scope(talk, shop):
    shop.syncd("start", "fix")
    shop.change_main(lambda main: main.write({"README.md": "Theirs.\n"}))
    shop.git("merge", "-q", "main")
    assert talk.edit("README.md")


@pytest.fixture
def escalated(shop):
    shop.syncd("start", "fix")
    for _ in range(2):
        shop.run("done", "red", "--outcome", "failure")


def test_an_escalated_walk_keeps_its_scope(talk, escalated):
    assert "The walk is escalated" in words(talk.edit("src/cart.py"))


def test_an_escalated_walk_may_still_work_in_its_scope(talk, escalated):
    assert talk.edit("tests/cart.sh") == {}


def test_a_path_that_the_rule_does_not_name_covers_nothing(talk, shop):
    shop.syncd("start", "other")
    assert "`syncd start fix --reason TEXT`" in words(talk.edit("src/cart.py"))


def test_a_recovery_path_may_undo_the_work_that_it_inherits(talk, shop):
    shop.reach_green()
    shop.replace("'b'", "'wrong'")
    shop.syncd("start", "other", "--reason", "Recover.")
    assert talk.edit("src/cart.py") == {}


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_follow_up_may_come_after_a_full_walk(talk, shop, is_committed):
    shop.fix()
    if is_committed:
        shop.commit()
    shop.syncd("start", "tweak")
    assert talk.edit("src/cart.py") == {}


def test_a_follow_up_cannot_stand_alone(talk, shop):
    shop.syncd("start", "tweak")
    assert "this walk of tweak would not cover it" in words(talk.edit("src/cart.py"))


def test_a_file_must_satisfy_each_rule(talk, shop):
    second = '  - {files: ["src/tax.py"], paths: [other]}\n'
    shop.change_main(lambda main: main.write({".syncd.yaml": CONFIG + second}))
    shop.reach_green()
    assert "a walk of other" in words(talk.edit("src/tax.py"))


def test_another_conversations_walk_holds_the_worktree_too(talk, shop):
    Talk(shop, "codex", "two").syncd("start", "fix")
    assert talk.edit("README.md")


def test_a_named_projects_walk_covers_a_required_file(talk, shop):
    shop.syncd("start", "fix", "--project", "cart")
    shop.write({"tests/cart.sh": "false\n"})
    shop.syncd("done", "red", "--set", "test=tests/cart.sh", "--project", "cart")
    assert talk.edit("src/cart.py") == {}


def test_a_named_projects_walk_does_not_hold_other_conversations(talk, shop):
    shop.syncd("start", "fix", "--project", "cart")
    assert talk.edit("README.md") == {}


@pytest.mark.parametrize(
    "name_it",
    [
        lambda talk: talk.call_next(project="cart"),
        lambda talk: talk.shell("syncd next --project cart"),
        lambda talk: talk.shell("SYNCD_PROJECT=cart syncd next"),
    ],
)
def test_a_named_projects_walk_holds_the_conversation_that_names_it(talk, shop, name_it):
    shop.syncd("start", "fix", "--project", "cart")
    name_it(talk)
    assert "`syncd done red --project cart`" in words(talk.edit("README.md"))


def test_the_project_may_come_from_the_environment(talk, shop, monkeypatch):
    monkeypatch.setenv("SYNCD_PROJECT", "cart")
    shop.syncd("start", "fix")
    assert talk.edit("README.md")


def test_a_named_walk_may_go_on_in_another_worktree(shop):
    shop.commit({"paths/fix.yaml": "steps: [green]"})
    shop.syncd("start", "fix", "--project", "cart")
    talk = Talk(Shop(shop.worktree("other").path))
    talk.call_next(project="cart")
    assert talk.edit("src/cart.py") == {}


def test_a_claimed_contract_may_change_a_required_file(talk, claimed):
    assert talk.edit("src/cart.py") == {}


def test_under_a_run_the_step_may_work_in_its_scope(talk, assign):
    assign()
    assert talk.edit("tests/cart.sh") == {}


def test_under_a_run_nothing_may_change_once_the_step_is_reported(talk, shop, assign):
    assign()
    shop.red()
    assert "your step is reported" in words(talk.edit("src/cart.py"))


@pytest.mark.parametrize("file", ["../src/cart.py", "./../tests/../src//cart.py"])
def test_a_file_is_found_from_the_agents_folder(talk, shop, file):
    talk.folder = shop.path / "tests"
    assert "syncd guard: src/cart.py " in words(talk.edit(file))


def test_a_relative_name_is_not_taken_from_the_top(talk, shop):
    talk.folder = shop.path / "tests"
    assert talk.edit("src/cart.py") == {}


def test_a_write_through_a_link_is_to_its_target(talk, shop):
    (shop.path / "link.py").symlink_to("src/cart.py")
    assert talk.edit("link.py")


def test_a_link_that_leads_out_of_the_repository_is_no_required_file(talk, shop, tmp_path):
    (shop.path / "src/out").symlink_to(tmp_path)
    assert talk.edit("src/out/notes.txt") == {}


def test_the_repository_may_be_reached_through_a_link(talk, shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.path)
    assert talk.edit(tmp_path / "link/src/cart.py")


def test_a_file_outside_the_repository_is_allowed(talk, shop, tmp_path):
    shop.syncd("start", "fix")
    assert talk.edit(tmp_path / "src/cart.py") == {}


def test_a_file_in_a_nested_repository_is_allowed(talk, shop):
    Shop.create(shop.path / "src/vendor").commit({"a.py": ""})
    assert talk.edit("src/vendor/a.py") == {}


def test_a_file_is_judged_by_the_worktree_that_it_is_in(talk, shop):
    shop.reach_green()
    other = shop.worktree("other")
    assert "no walk is under way" in words(talk.edit(other.path / "src/cart.py"))


@pytest.mark.parametrize(
    ("lines", "is_denied"),
    [
        (["*** Add File: tests/a.sh", "+a", "*** Update File: src/cart.py", "@@"], True),
        (["*** Update File: tests/old.sh", "*** Move to: src/old.sh"], True),
        (["*** Update File: README.md", "*** Move to: tests/README.md"], True),
        (["*** Delete File: README.md"], True),
        (["*** Update File: tests/old.sh", "*** Move to: tests/new.sh"], False),
        (["*** Add File: tests/a.sh", "+*** Update File: src/cart.py"], False),
        (["*** Update File: tests/old.sh", " *** Delete File: README.md"], False),
    ],
)
def test_every_file_of_a_patch_counts(shop, lines, is_denied):
    shop.syncd("start", "fix")
    assert bool(Talk(shop, "codex").use("apply_patch", {"command": patch(*lines)})) == is_denied


def test_a_required_file_that_git_does_not_track_may_be_deleted(shop):
    shop.write({"src/copy.py": CODE})
    deletion = patch("*** Delete File: src/copy.py")
    assert Talk(shop, "codex").use("apply_patch", {"command": deletion}) == {}


def test_to_delete_a_link_is_not_to_change_its_target(shop):
    (shop.path / "link.py").symlink_to("src/cart.py")
    deletion = patch("*** Delete File: link.py")
    assert Talk(shop, "codex").use("apply_patch", {"command": deletion}) == {}


def test_a_step_inside_a_call_is_held_to_its_scope(talk, shop):
    shop.commit({"paths/outer.yaml": "steps: [{path: fix}]\n"})
    shop.syncd("start", "outer")
    assert "fix.red may change tests/" in words(talk.edit("README.md"))
