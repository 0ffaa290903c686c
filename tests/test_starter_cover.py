"""The starter's paths under `require`: honest work passes its review, and a shortcut does not."""

import re
import shlex

import pytest
import yaml

from syncd.core.definitions.scopes import Scope
from tests.repos import PROJECT, script
from tests.shop import CODE, FIXED, TEST, Shop

RED = "reproduce_bug --set bug.test=tests/cart.sh"
APPROVE = "review_change --set review.verdict=approved"
SHIP = "open_pull_request --set pull_request=work"


@pytest.fixture
def shop(bare_repo, monkeypatch):
    """The starter library with its example of `require` uncommented, on a new branch."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    shop = Shop(bare_repo.path)
    shop.syncd("init", "--starter", "--no-hooks", "--no-editor")
    config = re.sub(r"(?m)^# (?=require| )", "", shop.read(".syncd.yaml"))
    shop.commit({".syncd.yaml": config, ".syncd/run-test.sh": 'sh "$1"\n', "src/cart.py": CODE})
    shop.git("switch", "-qc", "work")
    return shop


def walk(shop, *steps):
    for step in steps:
        shop.syncd("done", *shlex.split(step))


@pytest.fixture
def fixed(shop):
    """A walk at write_fix, with the fix written."""
    shop.syncd("start", "fix_bug")
    shop.write({"tests/cart.sh": TEST})
    walk(shop, RED)
    shop.write({"src/cart.py": FIXED})
    return shop


def ship(shop):
    walk(shop, "run_tests", APPROVE)
    shop.commit()
    walk(shop, SHIP)
    return shop.review()["verdict"]


def test_the_patterns_of_tests_fit_the_usual_layouts():
    directive = yaml.safe_load((PROJECT / "directives/code/write_test.yaml").read_text())
    tests = ["a/test_b.py", "a/b.test.ts", "a/b_test.go", "src/test/java/B.java", "spec/b_spec.rb"]
    code = ["src/contest.py", "a/testing.go", "src/main/java/B.java", "lib/spec.rb"]
    assert list(filter(Scope(directive["edits"]).allows, tests + code)) == tests


def test_a_fix_with_no_walk_is_worse(shop):
    shop.commit({"src/cart.py": FIXED})
    assert shop.review()["verdict"] == "worse"


@pytest.mark.parametrize("file", ["tests/cart.sh", ".syncd/run-test.sh"])
def test_a_fix_cannot_change_what_tests_it(fixed, file):
    fixed.write({file: "true\n"})
    assert fixed.refused("done", "write_fix")["files"] == [file]


def test_a_review_can_have_another_test_added(fixed):
    walk(fixed, "write_fix", "run_tests", "review_change --set review.verdict=changes_needed")
    fixed.git("stash", "push", "-u", "--", "src")
    walk(fixed, "write_fix --outcome failure")
    fixed.write({"tests/edge.sh": "true\n", "tests/cart.sh": f"# Mended.\n{TEST}"})
    walk(fixed, RED)
    fixed.git("stash", "pop")
    walk(fixed, "write_fix")
    assert ship(fixed) == "clear"


def test_a_fix_that_was_not_set_aside_can_be_after_a_restart(fixed):
    walk(fixed, "write_fix --outcome failure")
    fixed.syncd("start", "fix_bug", "--reason", "The fix is in the way")
    fixed.git("stash", "push", "-u", "--", "src")
    walk(fixed, RED)
    fixed.git("stash", "pop")
    walk(fixed, "write_fix")
    assert ship(fixed) != "worse"


def test_what_a_commit_hook_reformats_is_a_small_change(fixed):
    script(fixed.path / ".git/hooks/pre-commit", "echo '# Tidy.' >> src/cart.py; git add src")
    walk(fixed, "write_fix", "run_tests", APPROVE)
    fixed.git("add", "--all")
    fixed.git("commit", "-m", "Mend")
    fixed.git("reset", "--soft", "HEAD~")
    fixed.follow_hint(fixed.refused("done", *shlex.split(SHIP)))
    walk(fixed, SHIP)
    fixed.syncd("start", "small_change")
    fixed.git("commit", "-am", "Mend")
    walk(fixed, "make_small_change", "run_tests")
    assert fixed.review()["verdict"] == "clear"


def test_a_feature_with_stubs_passes_its_review(shop):
    shop.syncd("start", "add_feature")
    shop.write({"src/tax.py": "raise NotImplementedError\n"})
    walk(shop, "add_stubs")
    shop.write({"tests/tax.sh": "grep -q rate src/tax.py\n"})
    walk(shop, "write_test --set feature.test=tests/tax.sh")
    shop.write({"src/tax.py": "rate = 1\n"})
    walk(shop, "write_feature")
    assert ship(shop) == "clear"
