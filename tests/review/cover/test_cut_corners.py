"""Each way to cut a corner fails the review."""

import os

import pytest

from tests.shop import CODE, FIX, FIXED, TEST

C_AND_D = "def c():\n    return 'c'\n\ndef d():\n    return 'd'\n\n"
D_AND_C = "def d():\n    return 'd'\n\ndef c():\n    return 'c'\n\n"


def test_a_change_with_no_walk_is_worse(shop):
    shop.commit({"src/cart.py": FIXED})
    review = shop.syncd("review", "main", code=1)
    assert review["verdict"] == "worse"
    assert review["unwalked"] == [{"file": "src/cart.py", "why": "no walk of fix changed it"}]


@pytest.mark.parametrize("ending", [[], ["stop"]])
def test_a_walk_that_stops_at_its_first_step_covers_nothing(shop, ending):
    shop.reach_green()
    shop.commit({"src/cart.py": FIXED})
    if ending:
        shop.syncd(*ending)
    assert "unfinished" in shop.unwalked()["src/cart.py"]


def test_an_edit_from_before_the_start_is_not_covered(shop):
    shop.replace("'g'", "'early'")
    shop.fix()
    shop.commit()
    assert "before the walk" in shop.unwalked()["src/cart.py"]


def test_the_start_warns_of_an_edit_that_it_will_not_cover(shop):
    shop.write({"src/cart.py": FIXED})
    [warning] = shop.syncd("start", "fix")["warnings"]
    assert warning.startswith("src/cart.py changed before this walk")


@pytest.mark.parametrize("file", ["src/cart.py", "tests/cart.sh"])
def test_an_edit_after_the_walk_is_not_covered(shop, file):
    shop.fix()
    shop.commit({file: shop.read(file) + "true\n"})
    assert shop.unwalked() == {file: "it was changed again after the walk of fix"}


def test_a_test_that_is_left_out_of_the_branch_is_missed(shop):
    shop.fix()
    shop.commit({"tests/cart.sh": None})
    assert list(shop.unwalked()) == ["tests/cart.sh"]


def test_an_old_test_that_is_put_back_as_it_was_is_missed(shop):
    shop.fix(test="tests/old.sh")
    shop.commit({"tests/old.sh": "true\n"})
    assert list(shop.unwalked()) == ["tests/old.sh"]


@pytest.mark.parametrize("rebases", [False, True])
def test_blocks_that_change_places_after_the_walk_are_noticed(shop, rebases):
    shop.fix()
    shop.replace(C_AND_D, D_AND_C)
    shop.commit()
    if rebases:
        shop.change_main(lambda main: main.replace("'h'", "'theirs'"))
        shop.git("rebase", "-q", "main")
    assert list(shop.clone_for_ci().unwalked("origin/main")) == ["src/cart.py"]


def test_a_mode_that_changes_after_the_walk_is_noticed(shop):
    shop.fix()
    (shop.path / "src/cart.py").chmod(0o755)
    shop.commit()
    assert list(shop.unwalked()) == ["src/cart.py"]


def test_a_rename_after_the_walk_is_noticed(shop):
    shop.fix()
    shop.git("mv", "src/cart.py", "src/basket.py")
    shop.commit()
    assert list(shop.unwalked()) == ["src/basket.py", "src/cart.py"]


def test_a_removal_needs_a_walk(shop):
    shop.commit({"src/cart.py": None})
    assert list(shop.unwalked()) == ["src/cart.py"]


def test_a_key_that_was_set_by_hand_spoils_the_walk(shop):
    shop.reach_green()
    shop.syncd("state", "set", "test=tests/old.sh")
    shop.green()
    shop.commit()
    assert "test was set by hand" in shop.unwalked()["src/cart.py"]


def test_a_gate_that_resolve_let_by_spoils_the_walk(shop):
    shop.reach_green()
    shop.replace("'b'", "'still wrong'")
    for _ in range(2):
        shop.run("done", "green")
    shop.syncd("resolve", "green", "--accept", "--reason", "It will do")
    shop.commit()
    assert "`resolve` let it past green" in shop.unwalked()["src/cart.py"]


@pytest.mark.parametrize(
    "weakened",
    [
        {"paths/fix.yaml": "steps: [red, green]"},
        {"paths/fix.yaml": FIX.replace("max_retries: 1", "max_retries: 9")},
    ],
)
def test_a_walk_of_a_weakened_path_does_not_count_once_that_commit_is_dropped(shop, weakened):
    shop.commit(weakened)
    shop.fix()
    shop.commit()
    shop.git("rebase", "-q", "--onto", "main", "HEAD~")
    assert "weaker than the base's" in shop.unwalked()["src/cart.py"]


def test_a_walk_does_not_count_if_its_gate_ran_another_script(shop):
    shop.write({"run.sh": "grep -q fixed src/cart.py\n"})
    shop.fix()
    shop.git("restore", "run.sh")
    shop.commit()
    assert "ran another run.sh" in shop.unwalked()["src/cart.py"]


def test_a_path_that_the_base_had_tightened_before_the_walk_began_does_not_count(shop):
    tightened = FIX.replace("max_retries: 1", "max_retries: 0")
    shop.change_main(lambda main: main.write({"paths/fix.yaml": tightened}))
    shop.fix()
    shop.commit()
    assert "weaker than the base's" in shop.unwalked()["src/cart.py"]


def test_the_rules_are_the_bases(shop):
    shop.commit({".syncd.yaml": "format: 1\n", "src/cart.py": FIXED})
    assert list(shop.unwalked()) == ["src/cart.py"]


def test_a_walk_of_another_path_does_not_count(shop):
    shop.tweak(lambda: shop.write({"src/cart.py": FIXED}), path="other")
    shop.commit()
    assert "`require` asks for fix" in shop.unwalked()["src/cart.py"]


def test_a_restart_does_not_make_another_paths_work_count(shop):
    shop.syncd("start", "other")
    shop.write({"src/early.py": "early\n"})
    shop.syncd("start", "fix", "--reason", "It needs this path")
    shop.red()
    shop.green()
    shop.commit()
    assert list(shop.unwalked()) == ["src/early.py"]


def test_litter_outside_the_scope_is_uncovered_once_it_is_committed(shop):
    shop.reach_green()
    shop.write({".coverage": "data"})
    shop.green()
    shop.commit()
    assert "outside the scope" in shop.unwalked()[".coverage"]


def test_a_merged_walk_does_not_cover_the_same_change_again(shop):
    shop.fix()
    shop.commit()
    shop.change_main(lambda main: main.git("merge", "-q", "work"))
    shop.change_main(lambda main: main.write({"src/cart.py": CODE, "tests/cart.sh": None}))
    shop.git("reset", "-q", "--hard", "main")
    shop.commit({"src/cart.py": FIXED, "tests/cart.sh": TEST})
    assert list(shop.unwalked()) == ["src/cart.py"]


def test_a_name_that_is_not_text_is_reported(shop):
    shop.commit({os.fsdecode(b"src/caf\xe9.py"): "new\n"})
    assert list(shop.unwalked()) == ["src/caf?.py"]


def test_a_restart_does_not_keep_the_pass_of_a_tampered_gate(shop):
    shop.write({"run.sh": "exit 1\n"})
    shop.syncd("start", "fix")
    shop.syncd("done", "red", "--set", "test=tests/old.sh")
    shop.syncd("start", "fix", "--reason", "Once more")
    shop.syncd("done", "red", "--set", "test=tests/old.sh")
    shop.commit({"src/cart.py": FIXED})
    shop.change_main(lambda main: main.write({"run.sh": 'sh -e "$1"\n'}))
    shop.git("merge", "-q", "-X", "theirs", "main")
    shop.syncd("done", "green")
    assert "ran another run.sh" in shop.unwalked()["src/cart.py"]


def test_a_new_test_that_the_report_names_is_missed_without_a_scope(shop):
    directive = "{description: Test., reports_state: {test: string}}"
    shop.change_main(lambda main: main.write({"directives/red.yaml": directive}))
    shop.git("rebase", "-q", "main")
    shop.fix(test="tests/cart.test.sh")
    shop.commit({"tests/cart.test.sh": None})
    assert list(shop.unwalked()) == ["tests/cart.test.sh"]


def test_a_branch_cannot_make_a_gates_script_a_steps_work(shop):
    anything = {"directives/green.yaml": "{description: Mend., edits: ['*']}"}
    shop.change_main(lambda main: main.write(anything))
    shop.git("rebase", "-q", "main")
    shop.commit({"directives/green.yaml": "{description: Mend., edits: [src/, run.sh]}"})
    shop.reach_green()
    shop.write({"run.sh": "true\n"})
    shop.green()
    shop.commit()
    assert "ran another run.sh" in shop.unwalked()["src/cart.py"]


def test_a_later_walks_code_cannot_go_with_an_earlier_walks_test(shop):
    shop.fix()
    shop.commit({"src/cart.py": CODE})
    shop.fix(word="other")
    shop.commit({"tests/cart.sh": TEST})
    assert list(shop.unwalked()) == ["tests/cart.sh"]


def test_all_that_a_scoped_step_wrote_cannot_be_left_out(shop):
    shop.change_main(lambda main: main.write({"paths/fix.yaml": "steps: [red, green]"}))
    shop.git("rebase", "-q", "main")
    shop.syncd("start", "fix")
    shop.write({"tests/cart.sh": TEST})
    shop.syncd("done", "red", "--set", "test=unnamed")
    shop.green()
    shop.commit({"tests/cart.sh": None})
    assert list(shop.unwalked()) == ["tests/cart.sh"]


def test_to_set_a_steps_key_by_hand_warns_at_once(shop):
    shop.reach_green()
    assert "no longer counts" in shop.run("state", "set", "test=tests/old.sh").err
