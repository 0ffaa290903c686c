"""Follow-ups and waivers, and the warnings that come before CI's."""

import re

import pytest

from tests.shop import CODE, FIXED, Shop


@pytest.fixture
def fixed(shop):
    shop.fix()
    shop.commit()
    return shop


def add_lines(shop, count, file="src/cart.py"):
    shop.tweak(lambda: shop.write({file: shop.read(file) + "true\n" * count}))
    shop.commit()


@pytest.mark.parametrize("file", ["src/cart.py", "tests/cart.sh"])
def test_a_follow_up_covers_up_to_its_lines(fixed, file):
    add_lines(fixed, 6, file)
    assert fixed.unwalked() == {}


@pytest.mark.parametrize("file", ["src/cart.py", "tests/cart.sh"])
def test_follow_ups_share_their_lines(fixed, file):
    add_lines(fixed, 4)
    add_lines(fixed, 3, file)
    assert "changed 7 lines, and max_lines is 6" in fixed.unwalked()[file]


def test_a_follow_up_does_not_count_by_itself(shop):
    add_lines(shop, 1)
    assert "may only follow a walk of fix" in shop.unwalked()["src/cart.py"]


def test_a_follow_up_does_not_count_after_a_discarded_walk(fixed):
    fixed.git("reset", "-q", "--hard", "main")
    add_lines(fixed, 1)
    assert list(fixed.unwalked()) == ["src/cart.py"]


def test_a_follow_up_does_not_count_after_a_walk_whose_code_was_dropped(fixed):
    fixed.commit({"src/cart.py": CODE})
    fixed.tweak(lambda: fixed.write({"src/other.py": "new\n"}))
    fixed.commit()
    assert list(fixed.unwalked()) == ["src/other.py"]


def test_status_says_when_it_does_not_know_the_default_branch(shop):
    shop.git("branch", "-m", "main", "trunk")
    assert "git remote set-head" in shop.run("status").err


def test_a_follow_up_does_not_count_after_a_merged_walk(fixed):
    fixed.change_main(lambda main: main.git("merge", "-q", "work"))
    add_lines(fixed, 1)
    assert list(fixed.unwalked()) == ["src/cart.py"]


def test_a_follow_up_may_remove_the_walks_test(fixed):
    fixed.tweak(lambda: fixed.write({"tests/cart.sh": None}))
    fixed.commit()
    assert fixed.unwalked() == {}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_follow_up_covers_a_conflict_that_is_resolved_by_hand(fixed, command):
    fixed.change_main(lambda main: main.replace("'b'", "'theirs'"))

    def resolve():
        assert fixed.try_git(command, "main").code == 1
        fixed.write({"src/cart.py": FIXED.replace("'fixed'", "'fixed and theirs'")})
        fixed.git("add", "-A")
        fixed.git("-c", "core.editor=true", command, "--continue")

    fixed.tweak(resolve)
    assert fixed.clone_for_ci().unwalked("origin/main") == {}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_follow_up_may_start_once_the_conflict_has_shown(fixed, command):
    fixed.fix("'d'", "mended", test="tests/mended.sh")
    fixed.commit()
    fixed.change_main(lambda main: main.replace("'b'", "'theirs'"))
    fixed.change_main(lambda main: main.write({"src/theirs.py": "new\n" * 50}))
    assert fixed.try_git(command, "main").code == 1

    def resolve():
        text = re.sub(r"(?s)<{7}.*>{7}[^\n]*", "    return 'both'", fixed.read("src/cart.py"))
        fixed.write({"src/cart.py": text})
        fixed.git("add", "-A")
        fixed.git("-c", "core.editor=true", command, "--continue")

    fixed.tweak(resolve)
    assert fixed.clone_for_ci().unwalked("origin/main") == {}


@pytest.fixture
def waived(shop):
    shop.commit({"src/cart.py": FIXED})
    shop.syncd("waive", "--reason", "The site is down")
    return shop


def test_a_waiver_asks_for_attention(waived):
    review = waived.syncd("review", "main")
    assert review["verdict"] == "attention"
    assert review["unwalked"] == []


def test_a_review_says_who_waived_what_and_why(waived):
    assert "Waived: Test waived src/cart.py\n    The site is down" in waived.run("review").out


def test_a_review_can_fail_on_a_waiver(waived):
    assert waived.syncd("review", "--fail-on", "waived", code=1)["failed"] == ["waived"]


def test_a_waiver_ends_with_the_next_edit(waived):
    waived.commit({"src/cart.py": FIXED + "more\n"})
    assert list(waived.unwalked()) == ["src/cart.py"]


def test_a_waiver_holds_through_a_rebase(waived):
    waived.change_main(lambda main: main.replace("'h'", "'theirs'"))
    waived.git("rebase", "-q", "main")
    assert waived.clone_for_ci().review("origin/main")["verdict"] == "attention"


def test_a_walk_may_build_on_a_waived_change(waived):
    waived.fix("'d'", "mended")
    waived.commit()
    assert waived.unwalked() == {}


def test_a_missing_test_can_be_waived(fixed):
    fixed.commit({"tests/cart.sh": None})
    fixed.syncd("waive", "main", "--reason", "It needs the network")
    assert [entry["file"] for entry in fixed.review()["waived"]] == ["tests/cart.sh"]


def test_a_waiver_of_the_code_leaves_the_test_bound(fixed):
    fixed.commit({"src/cart.py": FIXED + "more\n"})
    fixed.syncd("waive", "--reason", "A typo")
    fixed.commit({"tests/cart.sh": "true\n"})
    assert list(fixed.unwalked()) == ["tests/cart.sh"]


def test_a_forks_waiver_does_not_count(waived):
    waived.git("branch", "syncd-records", "refs/syncd/records")
    upstream = Shop(waived.clone("upstream", "--single-branch").path)
    upstream.git("fetch", "-q", "origin", "main:main")
    assert list(upstream.unwalked("main", "--records-from", waived.path.as_uri())) == [
        "src/cart.py"
    ]


def test_there_must_be_something_to_waive(fixed):
    assert fixed.refused("waive", "--reason", "Why not")["code"] == "nothing-to-waive"


def test_a_waiver_needs_a_reason(shop):
    assert shop.refused("waive", "--reason", " ", code=2)["code"] == "usage"


def test_status_tells_of_an_edit_before_it_is_committed(shop):
    shop.write({"src/cart.py": FIXED, "src/__pycache__/cart.pyc": "", "notes.txt": ""})
    assert [entry["file"] for entry in shop.syncd("status")["unwalked"]] == ["src/cart.py"]


def test_status_has_nothing_to_tell_after_a_walk(shop):
    shop.fix()
    assert shop.syncd("status")["unwalked"] == []


def test_status_does_not_name_the_waiver(shop):
    shop.commit({"src/cart.py": FIXED})
    assert "waive" not in shop.run("status").out


def test_the_pre_push_hook_tells_and_lets_the_push_through(shop):
    remote = Shop.create(shop.path.parent / "remote.git", "--bare")
    shop.git("remote", "add", "origin", remote.path)
    shop.git("push", "-q", "origin", "main")
    shop.syncd("hooks", "install")
    shop.commit({"src/cart.py": FIXED})
    pushed = shop.try_git("push", "origin", "work")
    assert pushed.code == 0
    assert "src/cart.py: no walk of fix changed it" in pushed.err
