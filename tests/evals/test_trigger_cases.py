"""Trigger cases in a suite's results, and what `check` says of tests that need an agent."""

import json

import pytest

from tests.evals.suites import case, evaluate, statuses, suite
from tests.repos import script

WANTED = {"id": "wanted", "prompt": "Brew", "should_trigger": True}
SKILL = {
    "skills/tea/SKILL.md": "---\nname: tea\ndescription: Brews.\n---\nBoil water.\n",
    "directives/brew.yaml": {"skill": "skills/tea"},
}
PROMPTS = {"should_trigger": ["tea now", "a cuppa"], "should_not_trigger": ["teak", "steam", "car"]}
AGENT = {"directives": ["brew"], "subject": {"agent": "claude"}}


@pytest.fixture
def agent_repo(repo, monkeypatch, tmp_path):
    """Its client loads the skill for any prompt that has `tea` in it."""
    call = {"type": "tool_use", "id": "c", "name": "Skill", "input": {"skill": "tea"}}
    loads = json.dumps({"type": "assistant", "message": {"id": "m", "content": [call]}})
    ends = json.dumps({"type": "result", "result": "Done."})
    folder = tmp_path / "clients"
    folder.mkdir()
    script(
        folder / "claude",
        f"""[ "$1" = --version ] && echo 1.2.3 && exit
grep -q tea && echo '{loads}'
echo '{ends}'
""",
    )
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    repo.commit(
        SKILL | {"queries.json": PROMPTS, "evals/s.yaml": AGENT | {"cases_file": "queries.json"}}
    )
    return repo


def test_results_give_precision_and_recall(agent_repo):
    scores = evaluate(agent_repo)["triggers"]
    assert scores == {"tested": True, "cases": 5, "scored": 5, "precision": 0.3333, "recall": 0.5}
    assert "precision 33% and recall 50%" in agent_repo.run("eval", "s").out


def test_a_review_gives_the_figures_of_both_sides(agent_repo):
    evaluate(agent_repo)
    agent_repo.git("switch", "-c", "more")
    agent_repo.commit(
        {"queries.json": PROMPTS | {"should_trigger": ["tea now", "a cuppa", "tea!"]}}
    )
    evaluate(agent_repo)
    assert "recall 67% (was 50%)" in agent_repo.run("review").out


def test_without_an_agent_only_the_other_tests_run(repo):
    repo.write(suite(case("a", should_trigger=False), WANTED))
    result = evaluate(repo)
    assert list(statuses(result)) == ["a"]
    assert result["triggers"]["tested"] is False


def test_should_trigger_makes_no_result_of_a_model_stale(repo):
    repo.write(suite(case("a")))
    before = evaluate(repo)["iteration"]["id"]
    repo.write(suite(case("a", should_trigger=True), WANTED))
    assert evaluate(repo)["iteration"]["id"] == before


def test_a_suite_of_untested_cases_says_so(repo):
    repo.write(suite(WANTED))
    ran = repo.run("eval", "s")
    assert ran.code == 0
    assert "1 trigger case not tested" in ran.out


@pytest.mark.parametrize(
    ("written", "settings", "codes"),
    [
        (WANTED, {}, ["not-read"]),
        (WANTED, AGENT, []),
        (case("a", {"changes_only": []}), {}, ["likely-mistake"]),
        (case("a", {"not": {"follows": "absent"}}), AGENT, ["unknown-reference"]),
        (case("a", {"skill_used": "tae"}), AGENT, ["unknown-reference"]),
        (case("a", {"skill_used": "tea"}, {"skill_used": "brew"}), AGENT, []),
    ],
)
def test_check_warns_of_what_cannot_be_tested(repo, written, settings, codes):
    repo.write(SKILL | suite(written, **settings))
    assert [found["code"] for found in repo.diagnostics()] == codes


def test_to_rename_a_followed_path_weakens_nothing(repo):
    path = {"steps": ["d"]}
    repo.commit(SKILL | {"paths/p.yaml": path} | suite(case("a", {"follows": "p"}), **AGENT))
    repo.git("switch", "-c", "renamed")
    repo.git("mv", "paths/p.yaml", "paths/q.yaml")
    repo.commit(suite(case("a", {"follows": "q"}), **AGENT))
    assert "Weakened" not in repo.run("review").out


def test_improve_runs_no_case_that_has_only_a_trigger(agent_repo):
    assert agent_repo.syncd("improve", "s", "--prune")["calls"] == 0
