"""Honest work passes, whatever is done to its commits."""

import os

import pytest

from tests.shop import CONFIG, FIX, FIXED, TEST, Shop


def edit_elsewhere(main):
    main.replace("'h'", "'theirs'")


def assert_passes_in_ci(shop, base="origin/main"):
    review = shop.clone_for_ci().review(base)
    assert review["unwalked"] == []
    assert review["verdict"] == "clear"


def test_a_walk_covers_its_files(shop):
    shop.fix()
    shop.commit()
    [walk] = shop.review()["walks"]
    assert walk["covers"] == ["src/cart.py", "tests/cart.sh"]


def test_a_file_that_no_rule_names_needs_no_walk(shop):
    shop.commit({"README.md": "Other words.\n"})
    assert shop.review()["verdict"] == "clear"


def test_a_walk_may_come_before_its_branch(shop):
    shop.git("switch", "-q", "main")
    shop.fix()
    shop.git("switch", "-qc", "later")
    shop.commit()
    assert [walk["path"] for walk in shop.review()["walks"]] == ["fix"]
    assert_passes_in_ci(shop)


def test_it_holds_through_commits_a_squash_and_an_amend(shop):
    shop.reach_green()
    shop.commit()
    shop.green()
    shop.commit()
    shop.git("reset", "-q", "--soft", "main")
    shop.commit()
    shop.git("commit", "-q", "--amend", "-m", "Other words")
    assert_passes_in_ci(shop)


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_it_holds_when_the_base_has_changed_the_same_file(shop, command):
    shop.fix()
    shop.commit()
    shop.change_main(edit_elsewhere)
    shop.git(command, "-q", "main")
    assert_passes_in_ci(shop)


def test_two_walks_cover_one_file_with_a_rebase_after_each(shop):
    for old, word, theirs in [("'b'", "fixed", "'h'"), ("'d'", "mended", "'f'")]:
        shop.fix(old, word, test=f"tests/{word}.sh")
        shop.commit()
        shop.change_main(lambda main, theirs=theirs: main.replace(theirs, "'theirs'"))
        shop.git("rebase", "-q", "main")
    assert_passes_in_ci(shop)


@pytest.mark.parametrize(
    "command", [["rebase"], ["merge"], ["merge", "--no-commit", "--no-ff"]], ids=" ".join
)
def test_what_the_base_brings_during_a_step_is_not_the_walks(shop, command):
    shop.reach_green()
    shop.replace("'d'", "'ours'")
    shop.commit()
    shop.change_main(edit_elsewhere)
    shop.change_main(lambda main: main.write({"README.md": "New.\n", "tests/new.sh": "true\n"}))
    shop.git(*command, "-q", "main")
    shop.green()
    shop.commit()
    assert shop.review()["walks"][0]["covers"] == ["src/cart.py", "tests/cart.sh"]
    assert_passes_in_ci(shop)


def test_a_conflict_that_is_resolved_during_a_step_is_the_walks(shop):
    shop.reach_green()
    shop.replace("'h'", "'ours'")
    resolved = shop.read("src/cart.py").replace("'ours'", "'both'")
    shop.commit()
    shop.change_main(edit_elsewhere)
    assert shop.try_git("merge", "main").code == 1
    shop.commit({"src/cart.py": resolved})
    shop.green()
    shop.commit()
    assert_passes_in_ci(shop)


def test_a_walk_that_was_discarded_does_no_harm(shop):
    shop.fix("'d'", "first", test="tests/first.sh")
    shop.git("stash", "-qu")
    shop.fix()
    shop.commit()
    assert_passes_in_ci(shop)


def test_a_walk_whose_commit_was_dropped_does_no_harm_to_those_around_it(shop):
    for old, word in [("'b'", "first"), ("'d'", "second"), ("'f'", "third")]:
        shop.fix(old, word, test=f"tests/{word}.sh")
        shop.commit()
    shop.git("rebase", "-q", "--onto", "HEAD~2", "HEAD~")
    assert_passes_in_ci(shop)


@pytest.fixture
def stacked(shop):
    """The branch `upper`, on top of `work`. Each has one walk."""
    shop.fix()
    shop.commit()
    shop.git("switch", "-qc", "upper")
    shop.fix("'d'", "mended", test="tests/mended.sh")
    shop.commit()
    return shop


@pytest.mark.parametrize("base", ["origin/main", "origin/work"])
def test_a_stacked_branch_passes_against_either_base(stacked, base):
    assert_passes_in_ci(stacked, base)


def test_a_stacked_branch_passes_once_the_lower_one_is_squashed(stacked):
    stacked.change_main(edit_elsewhere)
    stacked.change_main(lambda main: main.git("merge", "-q", "--squash", "work"))
    stacked.git("rebase", "-q", "--onto", "main", "work")
    stacked.git("branch", "-qD", "work")
    assert_passes_in_ci(stacked)


def test_a_branchs_name_may_be_used_again(shop):
    shop.fix()
    shop.commit()
    shop.change_main(lambda main: main.git("merge", "-q", "--squash", "work"))
    shop.git("reset", "-q", "--hard", "main")
    shop.fix("'d'", "mended", test="tests/mended.sh")
    shop.commit({"tests/cart.sh": "true\n"})
    assert len(shop.review()["walks"]) == 1
    assert_passes_in_ci(shop)


@pytest.mark.parametrize(
    "tightened",
    [
        {"paths/fix.yaml": FIX.replace("max_retries: 1", "max_retries: 0")},
        {"run.sh": 'sh -e "$1"\n'},
    ],
)
def test_the_base_may_tighten_the_path_meanwhile(shop, tightened):
    shop.reach_green()
    shop.change_main(lambda main: main.write(tightened))
    shop.green()
    shop.commit()
    shop.git("rebase", "-q", "main")
    assert_passes_in_ci(shop)


def test_the_base_may_add_the_rule_after_the_walk(shop):
    shop.change_main(lambda main: main.write({".syncd.yaml": "format: 1\n"}))
    shop.git("rebase", "-q", "main")
    shop.fix()
    shop.commit()
    shop.change_main(lambda main: main.write({".syncd.yaml": CONFIG}))
    assert_passes_in_ci(shop)


def test_litter_that_is_not_committed_does_no_harm(shop):
    shop.write({"notes.txt": "from before"})
    shop.syncd("start", "fix")
    shop.write({".coverage": "1", "tests/__pycache__/a.pyc": "1"})
    shop.red()
    shop.write({".coverage": "2", "tests/__pycache__/a.pyc": "2", "src/debug.log": "2"})
    shop.green()
    shop.git("add", "src/cart.py", "tests/cart.sh")
    shop.git("commit", "-qm", "Fix")
    assert_passes_in_ci(shop)


def test_a_walk_in_a_linked_worktree_counts(shop):
    linked = Shop(shop.worktree("linked").path)
    linked.fix()
    linked.commit()
    assert_passes_in_ci(linked)


def test_a_walk_may_go_on_in_another_worktree(shop, monkeypatch):
    monkeypatch.setenv("SYNCD_PROJECT", "shared")
    shop.reach_green()
    shop.commit()
    linked = Shop(shop.worktree("linked").path)
    linked.green()
    linked.commit()
    assert_passes_in_ci(linked)


def test_a_walk_may_begin_on_an_old_branch_and_move_to_a_new_one(shop):
    shop.commit({"README.md": "Unrelated work.\n"})
    shop.syncd("start", "fix")
    shop.git("switch", "-qc", "fresh", "main")
    shop.red()
    shop.green()
    shop.commit()
    assert_passes_in_ci(shop)


def test_a_walk_covers_removals_modes_links_and_odd_names(shop):
    shop.reach_green()
    shop.write({os.fsdecode(b"src/caf\xe9\n.py"): "new\n", "src/logo.png": b"\0\1"})
    (shop.path / "src/cart.py").chmod(0o755)
    (shop.path / "src/link").symlink_to("cart.py")
    shop.green()
    shop.commit()
    assert_passes_in_ci(shop)


def test_a_walks_rename_holds_when_the_base_edits_the_file(shop):
    shop.change_main(lambda main: main.write({"src/old.py": main.read("src/cart.py")}))
    shop.git("rebase", "-q", "main")
    shop.reach_green()
    shop.git("mv", "src/old.py", "src/new.py")
    shop.green()
    shop.commit()
    shop.change_main(lambda main: main.replace("'h'", "'theirs'", "src/old.py"))
    shop.git("rebase", "-q", "main")
    assert_passes_in_ci(shop)


def test_it_holds_when_the_base_renames_the_file(shop):
    shop.fix()
    shop.commit()
    shop.change_main(lambda main: main.git("mv", "src/cart.py", "src/basket.py"))
    shop.git("rebase", "-q", "main")
    assert_passes_in_ci(shop)


def test_line_ends_that_git_converts_do_no_harm(shop):
    shop.git("config", "core.autocrlf", "input")
    shop.reach_green()
    shop.write({"src/new.py": b"one\r\ntwo\r\n"})
    shop.green()
    shop.commit()
    assert_passes_in_ci(shop)


def test_a_script_that_a_step_is_meant_to_write_is_no_weakening(shop):
    own_script = FIX.replace('run.sh, "${test}"', "tests/old.sh")
    shop.change_main(lambda main: main.write({"paths/fix.yaml": own_script}))
    shop.git("rebase", "-q", "main")
    shop.fix(test="tests/old.sh")
    shop.commit()
    assert_passes_in_ci(shop)


def test_new_tries_from_a_person_leave_the_walk_counting(shop):
    shop.reach_green()
    for _ in range(2):
        shop.run("done", "green")
    shop.syncd("resolve", "green", "--retry", "--reason", "Look at b")
    shop.green()
    shop.commit()
    assert shop.unwalked() == {}


def test_a_redacted_note_leaves_the_cover(shop):
    shop.reach_green()
    shop.replace("'b'", "'fixed'")
    shop.syncd("done", "green", "--note", "hunter2hunter2")
    shop.syncd("redact", "--find", "hunter2hunter2", "--all", "--reason", "A secret")
    shop.commit()
    assert shop.unwalked() == {}


def test_a_forks_walk_counts_and_is_unverified(shop):
    shop.fix()
    shop.commit()
    shop.git("branch", "syncd-records", "refs/syncd/records")
    upstream = Shop(shop.clone("upstream", "--single-branch").path)
    upstream.git("fetch", "-q", "origin", "main:main")
    review = upstream.review("main", "--records-from", shop.path.as_uri())
    assert review["unwalked"] == []
    assert [walk["unverified"] for walk in review["walks"]] == [True]


def test_a_step_may_commit_on_main_and_then_branch(shop):
    shop.git("switch", "-q", "main")
    shop.git("update-ref", "refs/remotes/origin/main", "main")
    shop.reach_green()
    shop.commit({"src/cart.py": FIXED})
    shop.git("switch", "-qc", "later")
    shop.syncd("done", "green")
    assert shop.unwalked("origin/main") == {}


def test_work_from_a_wrong_path_may_be_put_back_and_done_properly(shop):
    shop.syncd("start", "other")
    shop.write({"src/cart.py": FIXED})
    shop.syncd("start", "fix", "--reason", "It needs this path")
    shop.git("restore", "src")
    shop.red()
    shop.green()
    shop.commit()
    assert shop.unwalked() == {}


def test_a_stacked_branch_may_return_a_file_to_an_earlier_version(shop):
    shop.commit({"src/cart.py": FIXED})
    shop.commit({"src/cart.py": FIXED.replace("'fixed'", "'b again'")})
    shop.git("switch", "-qc", "upper")
    shop.fix("'b again'")
    shop.commit()
    assert_passes_in_ci(shop, "origin/work")


def test_litter_inside_a_steps_scope_may_be_left_out(shop):
    litter = ["tests/out.xml", "src/a.o"]
    shop.syncd("start", "fix")
    shop.write({litter[0]: "1"})
    shop.red()
    shop.write({litter[1]: "1"})
    shop.green()
    shop.commit(dict.fromkeys(litter))
    assert_passes_in_ci(shop)


def test_the_walks_test_may_conflict_with_the_base_during_a_later_step(shop):
    shop.syncd("start", "fix")
    shop.red("tests/old.sh")
    shop.commit()
    shop.change_main(lambda main: main.write({"tests/old.sh": "true theirs\n"}))
    assert shop.try_git("merge", "main").code == 1
    shop.commit({"tests/old.sh": "true theirs\n" + TEST})
    shop.green()
    shop.commit()
    assert_passes_in_ci(shop)
