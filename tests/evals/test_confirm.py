"""`eval --confirm`, and what a review makes of its repeats."""

import pytest

import syncd
from tests.evals.suites import case, directive, evaluate, suite
from tests.models import Raw, as_usual
from tests.review.branches import review

BRIEF = {"contains": "brief"}
CASES = [case("a", BRIEF), case("b"), case("c")]
HARMLESS = directive("Be very brief.")
HARMFUL = directive("Ramble.")


def branch_off(repo, change, *cases, **settings):
    repo.commit(suite(*(cases or CASES), **settings))
    repo.git("checkout", "-qb", "topic")
    repo.commit(change)


def confirm(repo, code=0):
    return evaluate(repo, "--confirm", "main", code=code)


def fail_by_chance(repo, server):
    """Measure the branch at a moment when the case `a` fails."""
    server.answer = lambda asked: "No." if asked.prompt == "say a" else as_usual(asked)
    repo.run("eval")
    server.answer = as_usual


def test_only_the_cases_that_differ_are_repeated_on_both_sides(repo, server):
    branch_off(repo, HARMFUL)
    result = confirm(repo, code=1)
    assert result["calls"] == len(server.asked) == 3 + 3 + 10 + 10
    [repeated] = result["comparison"]["repeated"]
    assert repeated | {"case": "a", "before": 1, "after": 0, "verdict": "worse"} == repeated


def test_another_clone_sees_a_confirmed_regression(repo, remote):
    branch_off(repo, HARMFUL)
    confirm(repo, code=1)
    repo.git("push", "-q", "origin", "main", "topic")
    repo.syncd("sync")
    other = remote.clone("other", "--branch=topic")
    other.syncd("sync")
    assert review(other, code=1)["suites"]["s"]["proven_worse"] == ["a"]


@pytest.mark.parametrize("first", [CASES[0], case("a", BRIEF, {"not": {"contains": "WIP"}})])
def test_a_flip_that_is_not_confirmed_needs_no_attention(repo, server, first):
    branch_off(repo, HARMLESS | suite(first, *CASES[1:]))
    fail_by_chance(repo, server)
    confirm(repo)
    assert review(repo, "--fail-on", "worse,regressed")["verdict"] == "clear"


def test_repeats_do_not_excuse_a_critical_case(repo, server):
    branch_off(repo, HARMLESS, case("a", critical=True))
    fail_by_chance(repo, server)
    assert confirm(repo, code=1)["comparison"]["verdict"] == "worse"


@pytest.mark.parametrize("between", [[], ["--force"]])
def test_confirming_again_draws_no_new_repeats(repo, server, between):
    branch_off(repo, HARMFUL)
    confirm(repo, code=1)
    server.answer = lambda asked: f"brief {asked.prompt}"
    repo.run("eval", *between)
    assert confirm(repo, code=1)["calls"] == 0


def test_a_new_case_draws_no_new_repeats_of_the_others(repo, server):
    branch_off(repo, HARMFUL)
    confirm(repo, code=1)
    repo.commit(suite(*CASES, case("d")))
    assert confirm(repo, code=1)["calls"] == 1


def test_repeats_count_for_none_of_an_iterations_figures(repo, server):
    branch_off(repo, HARMLESS)
    fail_by_chance(repo, server)
    confirm(repo)
    assert repo.column("select cases_passed from iterations order by iteration_id") == [2, 3]


def test_the_judges_calls_count_toward_max_calls(repo, server):
    branch_off(repo, HARMFUL, case("a", "It has brief"), max_calls=25)
    assert confirm(repo, code=1)["comparison"]["repeated"][0]["repeats"] == 6
    assert len(server.asked) == 2 + 2 + 24


def test_each_turn_of_a_repeat_counts_toward_max_calls(repo, server):
    branch_off(repo, HARMFUL, case("a", BRIEF, turns=["go on"]), max_calls=25)
    assert confirm(repo, code=1)["comparison"]["repeated"][0]["repeats"] == 6
    assert len(server.asked) == 2 + 2 + 24


def test_max_calls_bounds_each_side_separately(repo):
    branch_off(repo, HARMLESS, max_calls=3)
    assert confirm(repo)["calls"] == 6


def test_the_default_max_calls_refuses_neither_a_side_nor_a_flip(repo, server, monkeypatch):
    monkeypatch.setattr("syncd.evals.budget._DEFAULT_MAX_CALLS", 2)
    branch_off(repo, HARMFUL)
    assert confirm(repo)["calls"] == 6
    assert review(repo)["verdict"] == "attention"


@pytest.mark.parametrize("command", [["eval", "--confirm", "main"], ["eval"]])
def test_a_fall_is_worse_though_the_prompts_changed_too(repo, command):
    reworded = [case(name, BRIEF, prompt=f"say {name}, please") for name in "abc"]
    branch_off(repo, HARMFUL | suite(*reworded), *(case(name, BRIEF) for name in "abc"))
    evaluate(repo, "--rev", "main")
    repo.syncd(*command, code=1)
    comparison = review(repo, code=1)["suites"]["s"]
    assert comparison["verdict"] == "worse"
    assert comparison["redefined"] == ["a", "b", "c"]


def test_stale_cases_beyond_max_calls_do_not_run(repo, server):
    branch_off(repo, HARMFUL, max_calls=2)
    assert confirm(repo, code=1)["error"]["code"] == "too-many-calls"
    assert server.asked == []


def test_a_fall_that_max_calls_leaves_unrepeated_still_needs_attention(repo):
    branch_off(repo, HARMFUL, max_calls=6)
    assert confirm(repo, code=1)["error"]["code"] == "too-many-calls"
    assert review(repo)["verdict"] == "attention"


def test_confirming_again_takes_the_falls_that_were_left(repo):
    branch_off(repo, HARMFUL, case("a", BRIEF), case("b", BRIEF), max_calls=10)
    assert confirm(repo, code=1)["comparison"]["proven_worse"] == ["a"]
    assert confirm(repo, code=1)["comparison"]["proven_worse"] == ["a", "b"]


def test_only_repeats_that_ended_in_an_error_are_made_again(repo, server):
    branch_off(repo, HARMLESS)
    evaluate(repo, "--rev", "main")
    fail_by_chance(repo, server)
    faults = iter([Raw(400, {})])
    server.answer = lambda asked: next(faults, None) or as_usual(asked)
    assert confirm(repo, code=1)["error"]["code"] == "eval-failed"
    assert review(repo)["verdict"] == "attention"
    assert confirm(repo)["calls"] == 1


def test_a_deterministic_suite_needs_no_repeats(repo):
    branch_off(repo, HARMFUL, deterministic=True)
    assert confirm(repo, code=1)["calls"] == 6


def test_a_renamed_suite_is_confirmed_against_its_former_self(repo):
    branch_off(repo, HARMFUL)
    repo.git("mv", "evals/s.yaml", "evals/t.yaml")
    repo.commit()
    repo.syncd("eval", "--confirm", "main", code=1)
    assert review(repo, code=1)["suites"]["t"]["proven_worse"] == ["a"]


def test_a_base_from_before_syncd_leaves_nothing_to_compare(repo, server):
    repo.commit({".syncd.yaml": None})
    repo.git("checkout", "-qb", "topic")
    repo.commit({".syncd.yaml": server.config()} | suite(*CASES))
    assert confirm(repo)["comparison"] is None


def test_python_confirms_the_work_tree(repo):
    repo.commit(suite(*CASES))
    repo.write(HARMFUL)
    with syncd.open(repo.path) as opened:
        assert opened.eval(confirm="main")["ok"] is False


@pytest.mark.parametrize("option", ["--force", "--dry-run", "--shard=1/2"])
def test_a_confirmation_is_of_whole_results(repo, option):
    repo.commit(suite(*CASES))
    assert repo.refused("eval", "--confirm", "main", option, code=2)["code"] == "usage"
