"""`review --verify` runs the criteria that are marked `recheck` again, at HEAD."""

import pytest

import syncd
from tests.chains.building import chain, deliver
from tests.repos import script
from tests.shop import CODE, FIX

CHECK = 'check: {command: [sh, run.sh, "${test}"]}}'
MARKED = FIX.replace(CHECK, f"recheck: true, {CHECK}")


def change_base(shop, files):
    """Commit to main, and begin the branch again from there."""
    shop.git("switch", "-q", "main")
    shop.commit(files)
    shop.git("switch", "-qC", "work")


@pytest.fixture
def free(shop):
    """The criterion `passes` is marked, and no rule requires a walk."""
    change_base(shop, {"paths/fix.yaml": MARKED, ".syncd.yaml": "format: 1"})
    return shop


@pytest.fixture
def fixed(free):
    free.fix()
    free.commit()
    return free


def verify(shop):
    return shop.review("main", "--verify")


def list_statuses(shop):
    return [recheck["status"] for recheck in verify(shop)["rechecks"]]


def undo_the_fix(shop):
    shop.replace("'fixed'", "'broken'")
    shop.commit()


def walk_with(shop, criterion, files=None):
    """Walk a path of one step, which has this marked criterion and changes src/cart.py."""
    criteria = [{"id": "holds", "description": "It says fixed", "recheck": True} | criterion]
    path = {"steps": [{"directive": "edit", "acceptance_criteria": criteria}]}
    change_base(shop, {"paths/other.yaml": path} | (files or {}))
    shop.tweak(lambda: shop.replace("'b'", "'fixed'"), "other")
    shop.commit()


def test_honest_work_passes_with_its_evidence(fixed):
    review = verify(fixed)
    [recheck] = review["rechecks"]
    assert review["verdict"] == "clear"
    assert recheck["status"] == "passed"
    assert recheck["values"] == {"test": "tests/cart.sh"}
    assert recheck["evidence"].endswith("it exited with 0")


def test_a_failure_fails_the_review(fixed):
    undo_the_fix(fixed)
    review = fixed.syncd("review", "main", "--verify", code=1)
    assert review["verdict"] == "worse"
    assert review["rechecks"][0]["status"] == "failed"


def test_python_can_verify(fixed):
    undo_the_fix(fixed)
    assert syncd.open(fixed.path).review("main", verify=True)["failed"] == ["worse"]


def test_without_verify_nothing_runs_and_nothing_is_flagged(fixed):
    undo_the_fix(fixed)
    review = fixed.review()
    assert review["verdict"] == "clear"
    assert review["rechecks"][0]["status"] == "not_run"


def test_verifying_records_nothing(fixed):
    before = fixed.git("rev-parse", "refs/syncd/records")
    verify(fixed)
    assert fixed.git("rev-parse", "refs/syncd/records") == before


def test_an_unapproved_command_is_refused(fixed, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    assert fixed.refused("review", "main", "--verify")["code"] == "untrusted"


def test_an_uncommitted_repair_does_not_count(fixed):
    undo_the_fix(fixed)
    fixed.replace("'broken'", "'fixed'")
    assert list_statuses(fixed) == ["failed"]


def test_a_covering_walk_fails_for_a_file_that_was_never_committed(shop):
    change_base(shop, {"paths/fix.yaml": MARKED, ".gitignore": "local.sh"})
    shop.syncd("start", "fix")
    shop.write({"tests/cart.sh": "test -f local.sh\n"})
    shop.syncd("done", "red", "--set", "test=tests/cart.sh")
    shop.write({"local.sh": ""})
    shop.green()
    shop.commit()
    review = shop.clone_for_ci().review("origin/main", "--verify")
    assert review["unwalked"] == []
    assert review["verdict"] == "worse"


@pytest.fixture
def with_tool(free):
    """The check is a program in an ignored folder."""
    script(free.path / "node_modules/.bin/check", "grep fixed src/cart.py")
    walk_with(free, {"check": {"command": ["node_modules/.bin/check"]}}, {".gitignore": "node_*"})
    return free


def test_installed_tools_are_reached_from_a_copy(with_tool):
    with_tool.write({"src/cart.py": CODE})
    assert list_statuses(with_tool) == ["passed"]
    assert (with_tool.path / "node_modules/.bin/check").exists()


def test_a_missing_tool_is_an_error_and_worse(with_tool):
    review = with_tool.clone_for_ci().review("origin/main", "--verify")
    assert review["rechecks"][0]["status"] == "error"
    assert review["verdict"] == "worse"


def test_a_check_is_not_given_the_forges_token(free, monkeypatch):
    walk_with(free, {"check": {"command": ["sh", "-c", 'test -z "$SYNCD_FORGE_TOKEN"']}})
    monkeypatch.setenv("SYNCD_FORGE_TOKEN", "dummy")
    assert list_statuses(free) == ["passed"]


def test_a_check_of_text_reads_the_branchs_diff(free):
    walk_with(free, {"check": {"contains": "fixed"}})
    assert list_statuses(free) == ["passed"]
    undo_the_fix(free)
    assert list_statuses(free) == ["failed"]


def test_a_criterion_with_no_check_goes_to_the_judge(free, server):
    judge = {"api": "openai", "base_url": server.url, "model": "judge"}
    walk_with(free, {}, {".syncd.yaml": {"format": 1, "judge": "j", "models": {"j": judge}}})
    undo_the_fix(free)
    assert list_statuses(free) == ["failed"]


def test_the_state_is_that_of_the_step(free):
    again = "{description: Report., reports_state: {test: string}}"
    change_base(free, {"directives/again.yaml": again, "paths/fix.yaml": MARKED + "  - again\n"})
    free.reach_green()
    free.replace("'b'", "'fixed'")
    free.syncd("done", "green")
    free.syncd("done", "again", "--set", "test=absent.sh")
    free.commit()
    assert list_statuses(free) == ["passed"]


@pytest.mark.parametrize(
    "path",
    [FIX, FIX.replace(CHECK, "recheck: true, check: {command: ['true']}}"), "steps: [red, green]"],
    ids=["key", "command", "criterion"],
)
def test_a_branch_cannot_drop_what_the_base_rechecks(free, path):
    free.commit({"paths/fix.yaml": path})
    free.fix()
    undo_the_fix(free)
    assert "failed" in list_statuses(free)


def test_a_value_that_would_be_an_option_is_an_error(free):
    free.commit({"paths/fix.yaml": "steps: [red, green]"})
    free.syncd("start", "fix")
    free.syncd("done", "red", "--set", "test=--version")
    free.green()
    free.commit()
    assert list_statuses(free) == ["error"]


def test_to_remove_the_key_is_a_weakening(free):
    free.commit({"paths/fix.yaml": FIX})
    [weakening] = free.review()["weakened"]
    assert "recheck" in weakening["text"]


def test_the_base_can_mark_a_criterion_after_the_walk(shop):
    shop.fix()
    shop.commit()
    shop.change_main(lambda main: main.write({"paths/fix.yaml": MARKED}))
    assert list_statuses(shop) == ["passed"]


@pytest.mark.parametrize("is_rebased", [False, True])
def test_the_base_may_rename_the_checks_script(fixed, is_rebased):
    def rename(main):
        main.git("mv", "run.sh", "test.sh")
        main.write({"paths/fix.yaml": MARKED.replace("run.sh", "test.sh")})

    fixed.change_main(rename)
    if is_rebased:
        fixed.git("rebase", "-q", "main")
    assert list_statuses(fixed) == ["passed"]


def test_a_new_criterion_with_a_key_that_the_walk_never_had_is_left_out(fixed):
    new = '      - {id: new, description: N., recheck: true, check: {file_exists: "${page}"}}\n'
    green = "{description: Mend., edits: [src/], reports_state: {page: string}}"
    files = {"paths/fix.yaml": MARKED + new, "directives/green.yaml": green}
    fixed.change_main(lambda main: main.write(files))
    fixed.git("rebase", "-q", "main")
    assert list_statuses(fixed) == ["passed"]


def test_a_discarded_walk_does_no_harm_to_the_next(fixed):
    fixed.git("reset", "-q", "--hard", "main")
    fixed.fix(word="mended", test="tests/second.sh")
    fixed.commit()
    assert list_statuses(fixed) == ["passed"]


def test_a_discarded_walk_does_no_harm_to_an_edit_by_hand(fixed):
    fixed.git("reset", "-q", "--hard", "main")
    fixed.commit({"src/cart.py": "By hand\n"})
    assert list_statuses(fixed) == []


def test_a_merged_walk_is_not_checked_under_a_reused_name(fixed):
    fixed.git("switch", "-q", "main")
    fixed.git("merge", "-q", "--squash", "work")
    fixed.commit()
    fixed.git("switch", "-qC", "work")
    undo_the_fix(fixed)
    assert list_statuses(fixed) == []


def test_an_unfinished_walk_is_not_checked(free):
    change_base(free, {"paths/fix.yaml": MARKED + "  - edit\n"})
    free.reach_green()
    free.replace("'b'", "'fixed'")
    free.syncd("done", "green")
    free.commit()
    assert list_statuses(free) == []


def test_a_passed_contract_is_checked_again(free):
    criterion = {"id": "AC", "description": "D.", "check": {"contains": "word"}, "recheck": True}
    change_base(free, chain({"id": "a", "description": "A.", "acceptance_criteria": [criterion]}))
    deliver(free, "c/a", {"a": "word\n"})
    assert list_statuses(free) == ["passed"]
    free.commit({"a": "gone\n"})
    assert list_statuses(free) == ["failed"]


@pytest.mark.parametrize(
    "keys",
    [{"verification_method": "Manual"}, {"testable": False}],
)
def test_check_rejects_what_cannot_be_run_again(repo, keys):
    criterion = {"id": "AC", "description": "D.", "recheck": True} | keys
    repo.write({"directives/d.yaml": {"description": "D.", "acceptance_criteria": [criterion]}})
    [diagnostic] = repo.diagnostics()
    assert diagnostic["code"] == "schema"
    assert "recheck" in diagnostic["hint"]
