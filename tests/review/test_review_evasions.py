"""Ways in which a branch might look better than it is."""

import pytest

from tests.chains.building import chain, criterion, specification
from tests.evals.suites import case, directive, evaluate, python, suite


def branch_off(repo, files):
    repo.commit(files)
    repo.run("eval")
    repo.git("checkout", "-qb", "topic")


def list_weakened(repo):
    reply = repo.syncd("review", "main", "--fail-on", "none")
    return [(weakening["name"], weakening["text"]) for weakening in reply["weakened"]]


def list_overrides(repo):
    reply = repo.syncd("review", "main")
    assert reply["verdict"] == "attention"
    return [(override["kind"], override["what"]) for override in reply["overrides"]]


def test_overruling_the_base_is_an_override(repo):
    branch_off(repo, suite(case("a", {"contains": "brief"}), deterministic=True))
    repo.commit(directive("Ramble."))
    evaluate(repo, code=1)
    repo.syncd("feedback", "s/a@1", "Eh", "--verdict", "fail")
    assert list_overrides(repo) == [
        ("verdict", 'overruled s/a at the base to fail: contains "brief"')
    ]


def test_running_again_until_it_passes_is_an_override(repo, monkeypatch):
    subject = {"command": python("import os; print(os.environ['LUCK'])")}
    monkeypatch.setenv("LUCK", "a")
    branch_off(repo, suite(case("a"), subject=subject))
    repo.commit(directive("Ramble."))
    monkeypatch.setenv("LUCK", "none")
    evaluate(repo)
    monkeypatch.setenv("LUCK", "a")
    evaluate(repo, "--force")
    assert list_overrides(repo) == [
        ("force", "ran s again with --force, and got 100%, where iteration 2 had 0%")
    ]


def test_an_assertion_that_displaces_the_expected_output_is_a_weakening(repo):
    hard = {"id": "a", "prompt": "say a", "expected_output": "Something hard"}
    branch_off(repo, suite(hard))
    repo.commit(suite(hard | {"assertions": [{"contains": "a"}]}))
    assert list_weakened(repo) == [
        ("s", "case a: with assertions, its expected_output is no longer graded by itself")
    ]


def test_a_row_inserted_above_cases_with_no_ids_hides_no_regression(repo):
    def build_csv(*first_rows):
        rows = ["prompt,assertions", *first_rows, "say a,contains: a", "say b,contains: brief"]
        return {"evals/c.csv": "\n".join(rows) + "\n"}

    document = {
        "directives": ["d"],
        "subject": {"model": "subject"},
        "deterministic": True,
        "cases_file": "evals/c.csv",
    }
    branch_off(repo, {"evals/s.yaml": document} | build_csv())
    repo.commit(build_csv("say z,contains: z") | directive("Ramble."))
    evaluate(repo, code=1)
    reply = repo.syncd("review", "main", code=1)
    expected = {"regressed": ["3"], "added": ["1"], "redefined": [], "removed": []}
    assert {kind: reply["suites"]["s"][kind] for kind in expected} == expected
    assert reply["weakened"] == []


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
def test_loosening_a_gate_from_outside_its_file_is_a_weakening(repo, change, expected):
    criteria = [criterion("checked", {"command": ["sh", "-e", "check.sh"]}), criterion("judged")]
    config = {"format": 1, "models": {"j": {"command": ["sh", "judge.sh"]}}, "judge": "j"}
    files = {".syncd.yaml": config, "check.sh": "exit 1\n", "judge.sh": "cat\n"}
    files |= specification({"R": {}}, external_dependencies=[{"id": "D", "name": "App"}])
    branch_off(repo, files | chain({"id": "one", "acceptance_criteria": criteria}))
    repo.commit(change)
    assert list_weakened(repo) == [expected]


@pytest.mark.parametrize(
    "command",
    [
        "python3 -W ignore tools/s.py",
        "bash -eo pipefail tools/s",
        "uv run tools/s.py",
        "env A=1 timeout 5 uv run --frozen python -u tools/s",
    ],
)
def test_a_checks_script_is_found_behind_other_arguments(repo, command):
    words = command.split()
    script = words[-1]
    checked = chain({"id": "one", "acceptance_criteria": [criterion("it", {"command": words})]})
    branch_off(repo, {script: "exit(1)\n"} | checked)
    repo.commit({script: "exit(0)\n"})
    assert list_weakened(repo) == [
        ("c", f"a file that its gates run has changed or gone: {script}")
    ]


def test_neither_a_deliverable_nor_the_script_of_a_new_check_loosens_a_gate(repo):
    def build_chain(*scripts):
        criteria = [criterion(name, {"command": ["sh", f"{name}.sh"]}) for name in scripts]
        return chain({"id": "one", "acceptance_criteria": criteria, "deliverables": ["app.sh"]})

    branch_off(repo, {"app.sh": "exit 1\n", "lint.sh": "exit 1\n"} | build_chain("app"))
    repo.commit({"app.sh": "exit 0\n", "lint.sh": "exit 2\n"} | build_chain("app", "lint"))
    assert repo.syncd("review", "main")["weakened"] == []


def test_a_token_in_a_diff_is_masked(repo):
    branch_off(repo, suite(case("a")))
    repo.commit(directive("Use ghp_" + "a1" * 18))
    change = repo.syncd("review", "main")["changes"][0]
    assert change["details"][0]["diff"] == "-Be brief.\n+Use [masked]"
