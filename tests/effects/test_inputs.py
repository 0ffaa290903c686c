"""`inputs` names the files behind a model's or a check's command."""

import json

import pytest

from tests.chains.building import chain, checked, criterion
from tests.evals.suites import case, stale

CHECK = {"command": ["sh", "-c", '. "$0"/tools/check.sh', "${SYNCD_ROOT}"], "inputs": ["tools"]}
TOOLS = {"tools/check.sh": "cat\n"}
EDITED = {"tools/check.sh": "cat; true\n"}

IN_AN_ASSERTION = {"evals/s.yaml": {"subject": {"command": ["cat"]}, "cases": [case("a", CHECK)]}}
IN_A_CASES_FILE = {
    "evals/s.yaml": {"subject": {"command": ["cat"]}, "cases_file": "c.json"},
    "c.json": json.dumps([case("a", CHECK)]),
}
IN_A_MODEL = {
    ".syncd.yaml": {"format": 1, "models": {"m": CHECK}},
    "evals/s.yaml": {"cases": [case("a")]},
}
IN_A_GATE = {
    "directives/d.yaml": {"description": "D", "acceptance_criteria": [criterion("c", CHECK)]},
    "paths/p.yaml": "steps: [d]\n",
}
IN_A_CONTRACT = chain(checked("a", CHECK))


def approve(repo, files):
    repo.commit(TOOLS | files)
    repo.syncd("trust", "--yes")


def review_after(repo, before, after):
    repo.commit(TOOLS | before)
    repo.git("switch", "-qc", "change")
    repo.commit(after)
    return repo.run("review", "main").out


@pytest.mark.parametrize(("files", "action"), [(IN_AN_ASSERTION, "grade"), (IN_A_MODEL, "run")])
def test_a_changed_input_makes_a_result_stale(repo, monkeypatch, files, action):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit(TOOLS | files)
    repo.syncd("eval")
    repo.commit(EDITED)
    assert stale(repo)["a"][0] == action


@pytest.mark.parametrize("files", [IN_AN_ASSERTION, IN_A_MODEL])
def test_a_changed_input_of_a_suite_needs_approval(repo, files):
    approve(repo, files)
    repo.commit(EDITED)
    assert "untrusted" in repo.run("eval", "--json").out


def test_a_gate_runs_with_the_inputs_that_were_approved(repo):
    approve(repo, IN_A_GATE)
    repo.syncd("start")
    assert repo.syncd("done", "d")["status"] == "completed"


def test_a_contract_is_verified_with_the_inputs_that_were_approved(repo):
    approve(repo, IN_A_CONTRACT)
    repo.syncd("claim", "c/a")
    repo.commit({"a": "work"})
    repo.syncd("done", "c/a")
    assert repo.run("coverage", "c", "--verify").code == 0


def test_a_gate_refuses_an_input_that_the_work_changed(repo):
    approve(repo, IN_A_GATE)
    repo.syncd("start")
    repo.write(EDITED)
    assert repo.refused("done", "d")["code"] == "untrusted"


@pytest.mark.parametrize("files", [IN_AN_ASSERTION, IN_A_MODEL, IN_A_GATE, IN_A_CONTRACT])
def test_a_review_names_a_changed_input(repo, files):
    assert "tools/check.sh" in review_after(repo, files, EDITED)


def test_a_review_names_a_file_that_is_added_to_the_inputs(repo):
    review = review_after(repo, IN_AN_ASSERTION, {"tools/more.sh": "true\n"})
    assert "a file that its checks depend on has changed: tools/more.sh" in review


def test_a_review_names_a_changed_input_that_is_no_longer_listed(repo):
    cases = [case("a", {"command": CHECK["command"]})]
    unlisted = {"evals/s.yaml": {"subject": {"command": ["cat"]}, "cases": cases}}
    assert "tools/check.sh" in review_after(repo, IN_AN_ASSERTION, EDITED | unlisted)


@pytest.mark.parametrize("files", [IN_AN_ASSERTION, IN_A_CASES_FILE, IN_A_MODEL, IN_A_GATE])
def test_an_input_that_is_not_there_is_reported(repo, files):
    repo.write(files)
    assert [found["code"] for found in repo.diagnostics()] == ["unknown-reference"]
