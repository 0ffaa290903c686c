"""`blame`, and which iteration a result is compared with."""

from typing import NamedTuple

import pytest

from tests.evals.suites import case, directive, evaluate, python, suite
from tests.models import Raw, as_usual
from tests.repos import public_data

BRIEF = case("a", {"contains": "brief"}, {"contains": "say"})
GUARDED = suite(BRIEF, deterministic=True, run_on=["commit"])
CSV_SUITE = {"directives": ["d"], "subject": {"model": "subject"}, "cases_file": "evals/c.csv"}


class Summary(NamedTuple):
    """What `blame` found, with iterations by their numbers."""

    status: str
    last_passed: int | None = None
    first_failed: int | None = None
    passed_over: tuple[int, ...] = ()


@pytest.fixture(autouse=True)
def brief_suite(repo):
    repo.commit(suite(BRIEF))


def iterate(repo, files, *options, code=0):
    """Commit `files`, evaluate the suite, and return the commit."""
    commit = repo.commit(files)
    evaluate(repo, *options, code=code)
    return commit


def summarize(repo, run="s/a"):
    blame = repo.syncd("blame", run)
    return Summary(
        blame["status"],
        last_passed=blame["last_passed"] and blame["last_passed"]["number"],
        first_failed=blame["first_failed"] and blame["first_failed"]["number"],
        passed_over=tuple(blame["passed_over"]),
    )


def list_changes(repo):
    return [(change["kind"], change["name"]) for change in repo.syncd("blame", "s/a")["changes"]]


def run_post_commit(repo, commit):
    return repo.run("hooks", "run", "post-commit", "--commit", commit).err


def csv_suite(*rows):
    text = "".join(f"{row}\n" for row in ["prompt,assertions", *rows])
    return {"evals/s.yaml": CSV_SUITE, "evals/c.csv": text}


def read_feedback(repo):
    """Return the comments on each failing case."""
    return {
        run["case"]: [feedback["comment"] for feedback in run["feedback"]]
        for run in repo.syncd("failures", "s")["failures"]
    }


def break_and_mend(repo):
    """Make three iterations, of which only the second fails. Return the first one's commit."""
    first = iterate(repo, {})
    iterate(repo, directive("Be loud."))
    iterate(repo, directive("Stay brief."))
    return first


def squash_onto(repo, base):
    repo.git("reset", "-q", "--soft", base)
    repo.commit()
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def test_a_case_that_passes_again_has_nothing_to_blame(repo):
    break_and_mend(repo)
    assert summarize(repo) == Summary("passing", last_passed=3)
    assert "nothing to blame" in repo.run("blame", "s/a").out


def test_it_names_the_present_run_of_failures_even_after_a_squash(repo):
    base = break_and_mend(repo)
    culprit = iterate(repo, directive("Be kind."), "--note", "Soften it")
    iterate(repo, directive("Be kinder."))
    squash_onto(repo, base)
    assert repo.try_git("cat-file", "-e", culprit).code != 0

    assert summarize(repo) == Summary("regressed", last_passed=3, first_failed=4)
    assert [flip["text"] for flip in repo.syncd("blame", "s/a")["flipped"]] == ['contains "brief"']
    assert list_changes(repo) == [("directive", "d")]
    output = repo.run("blame", "s/a").out
    for expected in (culprit[:10], "Test <", "Soften it", "Stay brief.", "Be kind."):
        assert expected in output


def test_what_another_branch_measured_meanwhile_is_left_out(repo):
    iterate(repo, {})
    repo.git("branch", "other")
    iterate(repo, directive("Be kind."))
    repo.git("switch", "-q", "other")
    iterate(repo, directive("Stay brief."))
    repo.git("switch", "-q", "-")
    iterate(repo, directive("Be kinder."))
    assert summarize(repo) == Summary("regressed", last_passed=1, first_failed=2)


@pytest.fixture
def revert(repo):
    """The commit that takes back a fix, and so has the content of the first iteration."""
    broken = directive("Be kind.") | GUARDED
    iterate(repo, broken)
    iterate(repo, directive("Be brief."))
    return iterate(repo, broken, code=1)


def test_reverting_a_fix_is_worse_than_the_fix(repo, revert):
    assert repo.syncd("compare", "s")["regressed"] == ["a"]
    assert summarize(repo) == Summary("regressed", last_passed=2, first_failed=1)
    assert "Worse than iteration 2" in run_post_commit(repo, revert)


def test_a_reverted_fix_is_remembered_after_a_later_commit(repo, revert):
    iterate(repo, {"unrelated": "file"})
    assert repo.syncd("blame", "s/a")["passes_elsewhere"] == [2]
    assert "never" not in repo.run("blame", "s/a").out


@pytest.fixture
def early_error(repo, server):
    """A first iteration with an error, from a model that fails on any directive with "Break"."""
    server.answer = lambda request: Raw(400, {}) if "Break" in request.system else as_usual(request)
    iterate(repo, directive("Break early."), code=1)


def test_errors_alone_are_no_results(repo, early_error):
    assert repo.refused("blame", "s/a")["code"] == "no-results"


def test_errors_are_passed_over(repo, early_error):
    iterate(repo, directive("Be brief."))
    iterate(repo, directive("Break."), code=1)
    assert summarize(repo) == Summary("passing", last_passed=2, passed_over=(3,))
    iterate(repo, directive("Be kind."))
    iterate(repo, directive("Break again."), code=1)
    assert summarize(repo) == Summary("regressed", 2, 4, passed_over=(3, 5))


def test_a_case_that_never_passed_is_no_regression(repo):
    iterate(repo, directive("Be kind."))
    iterate(repo, directive("Be loud."))
    assert summarize(repo) == Summary("never_passed", first_failed=1)
    assert "has never passed" in repo.run("blame", "s/a").out


def test_a_redefined_case_is_blamed_on_its_new_definition(repo):
    iterate(repo, {})
    iterate(repo, suite(case("a", {"contains": "long"}), case("other")))
    assert summarize(repo) == Summary("redefined", last_passed=1, first_failed=2)
    (change,) = repo.syncd("blame", "s/a")["changes"]
    assert change["kind"] == "case"
    assert '+{"contains": "long"}' in change["diff"]


def test_a_changed_input_is_named(repo):
    command = python("import os; print(open(os.environ['SYNCD_ROOT'] + '/answer.txt').read())")
    reading = suite(BRIEF, subject={"command": command}, inputs=["answer.txt"])
    iterate(repo, reading | {"answer.txt": "say brief"})
    iterate(repo, {"answer.txt": "say more"})
    assert list_changes(repo) == [("file", "answer.txt")]


def test_a_change_to_a_path_is_told_by_its_meaning(repo):
    escalates = {
        "id": "a",
        "reports": {"d": [{"outcome": "failure"}] * 9},
        "assertions": [{"ends": "escalated"}],
    }
    path_suite = {"subject": {"path": "p"}, "cases": [escalates]}
    iterate(repo, {"paths/p.yaml": {"steps": ["d"]}, "evals/s.yaml": path_suite})
    iterate(repo, {"paths/p.yaml": {"steps": [{"directive": "d", "required": False}]}}, code=1)
    assert "path p: step d is now optional" in repo.run("blame", "s/a").out


def test_an_imported_history_has_no_changes_to_show(repo):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    repo.commit()
    blame = repo.syncd("blame", "gke-upgrades/9")
    assert blame["last_passed"]["number"] == 27
    assert blame["first_failed"]["number"] == 28
    assert blame["changes"] is None


def test_a_suite_with_no_results_is_refused(repo):
    assert repo.refused("blame", "s/a")["code"] == "no-results"


def test_bad_names_are_refused(repo):
    evaluate(repo)
    assert repo.refused("blame", "s", code=2)["code"] == "usage"
    assert repo.refused("blame", "s/aa")["hint"] == "did you mean `a`?"
    assert repo.refused("blame", "absent/a")["code"] == "not-found"


@pytest.fixture
def relapse(repo):
    """The commit that brings back the bad third iteration, in place of the good first."""
    good = directive("Be brief.") | GUARDED
    iterate(repo, good)
    iterate(repo, directive("Be kind."), code=1)
    iterate(repo, directive("Be kinder."))
    iterate(repo, good)
    return iterate(repo, directive("Be kinder."), code=1)


def test_a_bad_change_that_comes_back_is_compared_with_what_it_replaces(repo, relapse):
    assert "Worse than iteration 1" in run_post_commit(repo, relapse)
    assert summarize(repo) == Summary("regressed", last_passed=1, first_failed=3)
    assert repo.syncd("blame", "s/a")["brought_back_by"] == relapse
    assert f"came back at {relapse[:10]}" in repo.run("blame", "s/a").out


def test_a_bad_change_that_came_back_is_not_held_against_a_later_commit(repo, relapse):
    run_post_commit(repo, relapse)
    later = repo.commit({"unrelated": "file"})
    assert run_post_commit(repo, later) == ""


def test_an_edit_that_was_discarded_is_not_what_later_ones_are_compared_with(repo):
    iterate(repo, directive("Be kind.") | suite(BRIEF, deterministic=True))
    iterate(repo, directive("Be kinder."))
    for instructions in ("Be loud.", "Be brief.", "Be loud.", "Be kind."):
        repo.write(directive(instructions))
        evaluate(repo)
    assert repo.syncd("compare", "s")["before"]["number"] == 2


def test_a_commit_is_compared_with_its_parent_rather_than_a_discarded_edit(repo):
    iterate(repo, directive("Be kind.") | suite(BRIEF, deterministic=True))
    repo.write(directive("Be brief."))
    evaluate(repo)
    repo.write(directive("Be loud."))
    evaluate(repo, code=1)
    iterate(repo, {})
    assert repo.syncd("compare", "s")["before"]["number"] == 1


@pytest.fixture
def inserted_row(repo):
    """A case with feedback, which moves to row 2 and begins to fail there."""
    iterate(repo, csv_suite("say b,contains: brief"))
    repo.syncd("feedback", "s/1", "About b")
    rows = csv_suite("say z,contains: absent", "say b,contains: brief")
    iterate(repo, rows | directive("Ramble."))


def test_a_case_is_followed_when_a_row_is_inserted_above_it(repo, inserted_row):
    blame = repo.syncd("blame", "s/2")
    assert blame["status"] == "regressed"
    assert [change["kind"] for change in blame["changes"]] == ["directive"]
    assert read_feedback(repo) == {"1": [], "2": ["About b"]}


def test_an_inserted_row_has_no_past(repo, inserted_row):
    blame = repo.syncd("blame", "s/1")
    assert blame["status"] == "never_passed"
    assert blame["passes_elsewhere"] == []


@pytest.mark.parametrize(
    ("edits", "heirs"),
    [
        ([["say a,contains: a"], ["say f,contains: fig", "say a,contains: a"]], []),
        ([["say f,contains: fig", "say b,contains: bananas", "say a,contains: a"]], ["2"]),
    ],
)
def test_a_new_row_inherits_nothing_from_the_one_that_had_its_number(repo, edits, heirs):
    iterate(repo, csv_suite("say b,contains: banana", "say a,contains: a"))
    repo.syncd("feedback", "s/1", "About b")
    for rows in edits:
        iterate(repo, csv_suite(*rows))
    assert summarize(repo, "s/1").first_failed == len(edits) + 1
    assert [name for name, comments in read_feedback(repo).items() if comments] == heirs
