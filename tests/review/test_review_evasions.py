"""Ways in which a branch might look better than it is."""

import pytest

from tests.chains.building import chain, criterion, specification
from tests.evals.suites import case, directive, evaluate, python, suite


def branch_off(repo, files):
    repo.commit(files)
    repo.run("eval")
    repo.git("checkout", "-qb", "topic")


def weakened(repo):
    return [
        (one["name"], one["text"])
        for one in repo.syncd("review", "main", "--fail-on", "none")["weakened"]
    ]


def overrides(repo):
    found = repo.syncd("review", "main")
    assert found["verdict"] == "attention"
    return [(one["kind"], one["what"]) for one in found["overrides"]]


def test_overruling_the_base(repo):
    branch_off(repo, suite(case("a", {"contains": "brief"}), deterministic=True))
    repo.commit(directive("Ramble."))
    evaluate(repo, code=1)
    repo.syncd("feedback", "s/a@1", "Eh", "--verdict", "fail")
    assert overrides(repo) == [("verdict", 'overruled s/a at the base to fail: contains "brief"')]


def test_running_again_until_it_passes(repo, monkeypatch):
    subject = {"command": python("import os; print(os.environ['LUCK'])")}
    monkeypatch.setenv("LUCK", "a")
    branch_off(repo, suite(case("a"), subject=subject))
    repo.commit(directive("Ramble."))
    monkeypatch.setenv("LUCK", "none")
    evaluate(repo)
    monkeypatch.setenv("LUCK", "a")
    evaluate(repo, "--force")
    assert overrides(repo) == [
        ("force", "ran s again with --force, and got 100%, where iteration 2 had 0%")
    ]


def test_an_assertion_that_displaces_the_expected_output(repo):
    hard = {"id": "a", "prompt": "say a", "expected_output": "Something hard"}
    branch_off(repo, suite(hard))
    repo.commit(suite(hard | {"assertions": [{"contains": "a"}]}))
    assert weakened(repo) == [
        ("s", "case a: with assertions, its expected_output is no longer graded by itself")
    ]


def test_a_row_inserted_above_cases_that_have_no_ids(repo):
    def rows(*lines):
        return {
            "evals/c.csv": "\n".join(
                ["prompt,assertions", *lines, "say a,contains: a", "say b,contains: brief\n"]
            )
        }

    about = {
        "directives": ["d"],
        "subject": {"model": "subject"},
        "deterministic": True,
        "cases_file": "evals/c.csv",
    }
    branch_off(repo, {"evals/s.yaml": about} | rows())
    repo.commit(rows("say z,contains: z") | directive("Ramble."))
    evaluate(repo, code=1)
    found = repo.syncd("review", "main", code=1)
    moved = [found["suites"]["s"][kind] for kind in ("regressed", "added", "redefined", "removed")]
    assert (moved, found["weakened"]) == ([["3"], ["1"], [], []], [])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (
            {"check.sh": "exit 0\n"},
            ("c", "a file that its gates run has changed or gone: check.sh"),
        ),
        ({"check.sh": None}, ("c", "a file that its gates run has changed or gone: check.sh")),
        ({"judge.sh": "echo pass\n"}, ("c", "its judge is swapped: judge.sh has changed")),
        (specification({"R": {}}), ("spec", "dependency D is removed")),
    ],
)
def test_loosening_a_gate_from_outside_its_file(repo, change, expected):
    criteria = [criterion("checked", {"command": ["sh", "-e", "check.sh"]}), criterion("judged")]
    config = {"format": 1, "models": {"j": {"command": ["sh", "judge.sh"]}}, "judge": "j"}
    files = {".syncd.yaml": config, "check.sh": "exit 1\n", "judge.sh": "cat\n"}
    files |= specification({"R": {}}, external_dependencies=[{"id": "D", "name": "App"}])
    branch_off(repo, files | chain({"id": "one", "acceptance_criteria": criteria}))
    repo.commit(change)
    assert weakened(repo) == [expected]


@pytest.mark.parametrize(
    "command",
    [
        "python3 -W ignore tools/s.py",
        "bash -eo pipefail tools/s",
        "uv run tools/s.py",
        "env A=1 timeout 5 uv run --frozen python -u tools/s",
    ],
)
def test_a_checks_script_is_found_behind_wrappers_and_options(repo, command):
    *_, script = words = command.split()
    checked = chain({"id": "one", "acceptance_criteria": [criterion("it", {"command": words})]})
    branch_off(repo, {script: "exit(1)\n"} | checked)
    repo.commit({script: "exit(0)\n"})
    assert weakened(repo) == [("c", f"a file that its gates run has changed or gone: {script}")]


def test_neither_a_deliverable_nor_the_script_of_a_new_check_loosens_a_gate(repo):
    def checking(*scripts):
        criteria = [criterion(one, {"command": ["sh", f"{one}.sh"]}) for one in scripts]
        return chain({"id": "one", "acceptance_criteria": criteria, "deliverables": ["app.sh"]})

    branch_off(repo, {"app.sh": "exit 1\n", "lint.sh": "exit 1\n"} | checking("app"))
    repo.commit({"app.sh": "exit 0\n", "lint.sh": "exit 2\n"} | checking("app", "lint"))
    assert repo.syncd("review", "main")["weakened"] == []


def test_a_token_in_a_diff_is_masked(repo):
    branch_off(repo, suite(case("a")))
    repo.commit(directive("Use ghp_" + "a1" * 18))
    assert (
        repo.syncd("review", "main")["changes"][0]["details"][0]["diff"]
        == "-Be brief.\n+Use [masked]"
    )


def test_a_scorecard_has_the_author_that_the_environment_names(repo, monkeypatch):
    branch_off(repo, suite(case("a")))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Job")
    repo.syncd("review", "main", "--commit")
    assert repo.git("log", "-1", "--format=%an: %s") == "Job: Update the eval scorecards"
