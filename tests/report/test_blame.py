import pytest

from tests.evals.suites import case, directive, evaluate, python, suite
from tests.models import Raw, as_usual
from tests.repos import public_data

pytestmark = pytest.mark.usefixtures("ready")

BRIEF = case("a", {"contains": "brief"}, {"contains": "say"})


@pytest.fixture
def ready(evaluable):
    evaluable.commit(suite(BRIEF))


def iterate(repo, files, *options, code=0):
    commit = repo.commit(files)
    evaluate(repo, *options, code=code)
    return commit


def summary(repo):
    found = repo.syncd("blame", "s/a")
    numbers = (found[key] and found[key]["number"] for key in ("last_passed", "first_failed"))
    return (found["status"], *numbers, found["passed_over"])


def test_it_names_the_present_run_of_failures_even_after_a_squash(repo):
    base = iterate(repo, {})
    iterate(repo, directive("Be loud."))
    iterate(repo, directive("Stay brief."))
    assert summary(repo) == ("passing", 3, None, [])
    assert "nothing to blame" in repo.run("blame", "s/a").out
    culprit = iterate(repo, directive("Be kind."), "--note", "Soften it")
    iterate(repo, directive("Be kinder."))
    repo.git("reset", "-q", "--soft", base)
    repo.commit()
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert repo.try_git("cat-file", "-e", culprit).code != 0
    assert summary(repo) == ("regressed", 3, 4, [])
    found = repo.syncd("blame", "s/a")
    assert [flip["text"] for flip in found["flipped"]] == ['contains "brief"']
    assert [(change["kind"], change["name"]) for change in found["changes"]] == [("directive", "d")]
    said = repo.run("blame", "s/a").out
    assert [
        text
        for text in (culprit[:10], "Test <", "Soften it", "Stay brief.", "Be kind.")
        if text not in said
    ] == []


def test_what_another_branch_measured_meanwhile_is_left_out(repo):
    iterate(repo, {})
    repo.git("branch", "other")
    iterate(repo, directive("Be kind."))
    repo.git("switch", "-q", "other")
    iterate(repo, directive("Stay brief."))
    repo.git("switch", "-q", "-")
    iterate(repo, directive("Be kinder."))
    assert summary(repo) == ("regressed", 1, 2, [])


def test_reverting_a_fix_is_worse_than_the_fix(repo):
    broken = directive("Be kind.") | suite(BRIEF, deterministic=True, run_on=["commit"])
    iterate(repo, broken)
    iterate(repo, directive("Be brief."))
    reverted = iterate(repo, broken, code=1)
    assert repo.syncd("compare", "s")["regressed"] == ["a"]
    assert summary(repo) == ("regressed", 2, 1, [])
    assert (
        "Worse than iteration 2"
        in repo.run("hooks", "run", "post-commit", "--commit", reverted).err
    )
    iterate(repo, {"unrelated": "file"})
    assert repo.syncd("blame", "s/a")["passes_elsewhere"] == [2]
    assert "never" not in repo.run("blame", "s/a").out


def test_errors_are_passed_over(repo, server):
    server.answer = lambda asked: Raw(400, {}) if "Break" in asked.system else as_usual(asked)
    iterate(repo, directive("Break early."), code=1)
    assert repo.refused("blame", "s/a")["code"] == "no-results"
    iterate(repo, directive("Be brief."))
    iterate(repo, directive("Break."), code=1)
    assert summary(repo) == ("passing", 2, None, [3])
    iterate(repo, directive("Be kind."))
    iterate(repo, directive("Break again."), code=1)
    assert summary(repo) == ("regressed", 2, 4, [3, 5])


def test_a_case_that_never_passed(repo):
    iterate(repo, directive("Be kind."))
    iterate(repo, directive("Be loud."))
    assert summary(repo) == ("never_passed", None, 1, [])
    assert "has never passed" in repo.run("blame", "s/a").out


def test_a_case_that_was_redefined(repo):
    iterate(repo, {})
    iterate(repo, suite(case("a", {"contains": "long"}), case("other")))
    assert summary(repo) == ("redefined", 1, 2, [])
    (change,) = repo.syncd("blame", "s/a")["changes"]
    assert change["kind"] == "case" and '+{"contains": "long"}' in change["diff"]


def test_a_changed_input_is_named(repo):
    reads = python("import os; print(open(os.environ['SYNCD_ROOT'] + '/answer.txt').read())")
    iterate(
        repo,
        suite(BRIEF, subject={"command": reads}, inputs=["answer.txt"])
        | {"answer.txt": "say brief"},
    )
    iterate(repo, {"answer.txt": "say more"})
    assert [(one["kind"], one["name"]) for one in repo.syncd("blame", "s/a")["changes"]] == [
        ("file", "answer.txt")
    ]


def test_a_change_to_a_path_is_told_by_its_meaning(repo):
    fails = {
        "id": "a",
        "reports": {"d": [{"outcome": "failure"}] * 9},
        "assertions": [{"ends": "escalated"}],
    }
    iterate(
        repo,
        {
            "paths/p.yaml": {"steps": ["d"]},
            "evals/s.yaml": {"subject": {"path": "p"}, "cases": [fails]},
        },
    )
    iterate(repo, {"paths/p.yaml": {"steps": [{"directive": "d", "required": False}]}}, code=1)
    assert "path p: step d is now optional" in repo.run("blame", "s/a").out


def test_an_imported_history_has_no_changes_to_show(repo):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    repo.commit()
    found = repo.syncd("blame", "gke-upgrades/9")
    assert (found["last_passed"]["number"], found["first_failed"]["number"], found["changes"]) == (
        27,
        28,
        None,
    )


def test_bad_names_are_refused(repo):
    assert repo.refused("blame", "s/a")["code"] == "no-results"
    evaluate(repo)
    assert repo.refused("blame", "s", code=2)["code"] == "usage"
    assert repo.refused("blame", "s/aa")["hint"] == "did you mean `a`?"
    assert repo.refused("blame", "absent/a")["code"] == "not-found"


def test_a_bad_change_that_comes_back_is_compared_with_what_it_replaces(repo):
    good = directive("Be brief.") | suite(BRIEF, deterministic=True, run_on=["commit"])
    iterate(repo, good)
    iterate(repo, directive("Be kind."), code=1)
    iterate(repo, directive("Be kinder."))
    iterate(repo, good)
    again = iterate(repo, directive("Be kinder."), code=1)
    assert (
        "Worse than iteration 1" in repo.run("hooks", "run", "post-commit", "--commit", again).err
    )
    assert (summary(repo), repo.syncd("blame", "s/a")["brought_back_by"]) == (
        ("regressed", 1, 3, []),
        again,
    )
    assert f"came back at {again[:10]}" in repo.run("blame", "s/a").out
    later = repo.commit({"unrelated": "file"})
    assert repo.run("hooks", "run", "post-commit", "--commit", later).err == ""


def test_an_edit_that_was_discarded_is_not_what_later_ones_are_compared_with(repo):
    iterate(repo, directive("Be kind.") | suite(BRIEF, deterministic=True))
    iterate(repo, directive("Be kinder."))
    for words in ("Be loud.", "Be brief.", "Be loud.", "Be kind."):
        repo.write(directive(words))
        evaluate(repo)
    assert repo.syncd("compare", "s")["before"]["number"] == 2


def test_a_case_is_followed_with_its_feedback_when_a_row_is_inserted_above_it(repo):
    def rows(*lines):
        return {"evals/c.csv": "\n".join(["prompt,assertions", *lines, "say b,contains: brief\n"])}

    about = {"directives": ["d"], "subject": {"model": "subject"}, "cases_file": "evals/c.csv"}
    iterate(repo, {"evals/s.yaml": about} | rows())
    repo.syncd("feedback", "s/1", "About b")
    iterate(repo, rows("say z,contains: absent") | directive("Ramble."))
    moved, new = repo.syncd("blame", "s/2"), repo.syncd("blame", "s/1")
    assert (moved["status"], [one["kind"] for one in moved["changes"]]) == (
        "regressed",
        ["directive"],
    )
    assert (new["status"], new["passes_elsewhere"]) == ("never_passed", [])
    said = {
        one["case"]: [it["comment"] for it in one["feedback"]]
        for one in repo.syncd("failures", "s")["failures"]
    }
    assert said == {"1": [], "2": ["About b"]}


def test_a_commit_is_compared_with_its_parent_and_not_with_an_edit_that_was_discarded(repo):
    iterate(repo, directive("Be kind.") | suite(BRIEF, deterministic=True))
    for words, code in (("Be brief.", 0), ("Be loud.", 1)):
        repo.write(directive(words))
        evaluate(repo, code=code)
    iterate(repo, {})
    assert repo.syncd("compare", "s")["before"]["number"] == 1


@pytest.mark.parametrize(
    ("edits", "heir"),
    [
        ([["a,contains: a"], ["f,contains: fig", "a,contains: a"]], None),
        ([["f,contains: fig", "b,contains: bananas", "a,contains: a"]], "2"),
    ],
)
def test_a_new_row_inherits_nothing_from_the_one_that_had_its_number(repo, edits, heir):
    about = {"directives": ["d"], "subject": {"model": "subject"}, "cases_file": "evals/c.csv"}
    for number, rows in enumerate([["b,contains: banana", "a,contains: a"], *edits]):
        text = "prompt,assertions\n" + "".join(f"say {row}\n" for row in rows)
        iterate(repo, {"evals/s.yaml": about, "evals/c.csv": text})
        if number == 0:
            repo.syncd("feedback", "s/1", "About b")
    assert repo.syncd("blame", "s/1")["first_failed"]["number"] == len(edits) + 1
    assert [one["case"] for one in repo.syncd("failures", "s")["failures"] if one["feedback"]] == [
        heir
    ] * bool(heir)
