"""`eval --with` and `compare --with`."""

import pytest

from tests.cli.test_completion import list_offers
from tests.evals.suites import PATH_FILES, case, directive, evaluate, stale, suite

CASES = [case(f"c{number}") for number in range(4)]


@pytest.fixture
def repo(repo, server):
    config = server.config()
    config["models"]["echo"] = config["models"]["subject"] | {"model": "echo"}
    config["models"]["acme/mute:8b"] = {"command": ["echo", "No."]}
    repo.commit({".syncd.yaml": config} | suite(*CASES, min_pass_rate=0.5))
    return repo


def test_each_subject_has_its_own_history(repo):
    results = repo.syncd("eval", "s", "--with", "echo", "--with", "acme/mute:8b")["suites"]
    rates = {result["suite"]: result["iteration"]["pass_rate"] for result in results}
    assert rates == {"s+echo": 1, "s+acme%2Fmute%3A8b": 0}


def test_the_suite_gets_no_result_even_from_its_own_model(repo):
    evaluate(repo, "--with", "subject")
    assert len(stale(repo)) == len(CASES)
    assert repo.refused("failures", "s")["code"] == "no-results"


def test_forcing_another_subject_leaves_the_suite_current(repo):
    evaluate(repo)
    evaluate(repo, "--with", "subject", "--force")
    assert stale(repo) == {}


def test_a_review_sees_only_the_suite(repo):
    evaluate(repo)
    repo.git("checkout", "-qb", "topic")
    repo.commit(directive("Be terse."))
    evaluate(repo)
    before = repo.syncd("review", "main")
    evaluate(repo, "--with", "acme/mute:8b")
    assert repo.syncd("review", "main") == before


def test_a_report_sees_only_the_suite(repo):
    evaluate(repo)
    before = repo.syncd("report")
    evaluate(repo, "--with", "echo")
    assert repo.syncd("report") == before


def test_the_table_of_cases_gains_none(repo):
    evaluate(repo, "--with", "echo")
    assert repo.column("select distinct suite from evals") == ["s"]


def test_a_second_run_makes_no_call(repo, server):
    evaluate(repo, "--with", "echo")
    server.take()
    repo.syncd("eval", "s+echo")
    assert server.take() == (0, 0)


def test_show_takes_the_name_of_the_history(repo):
    evaluate(repo, "--with", "acme/mute:8b")
    assert "No." in repo.run("show", "s+acme%2Fmute%3A8b/c0").out


def test_one_subject_is_compared_with_the_suites_own(repo):
    evaluate(repo)
    evaluate(repo, "--with", "acme/mute:8b")
    comparison = repo.syncd("compare", "s", "--with", "acme/mute:8b")
    assert (comparison["before"]["suite"], comparison["verdict"]) == ("s", "worse")


def test_two_subjects_are_set_side_by_side(repo):
    both = ("--with", "acme/mute:8b", "--with", "echo")
    evaluate(repo, *both)
    lines = [" ".join(line.split()) for line in repo.run("compare", "s", *both).out.splitlines()]
    assert lines[0] == "s+echo against s+acme%2Fmute%3A8b: better"
    assert {"pass rate 0% 100%", "tokens unknown 40", "c0: 0% to 100%"} <= set(lines)


def test_a_subject_that_has_not_run_says_how_to(repo):
    evaluate(repo)
    assert repo.refused("compare", "s", "--with", "echo")["hint"] == "run `syncd eval s+echo`"


@pytest.mark.parametrize("arguments", ["1 --with echo", "--with a --with b --with c"])
def test_a_comparison_has_two_sides(repo, arguments):
    assert repo.refused("compare", "s", *arguments.split(), code=2)["code"] == "usage"


@pytest.mark.parametrize("command", ["eval", "compare"])
def test_a_misspelt_subject_gets_a_suggestion(repo, command):
    evaluate(repo)
    assert repo.refused(command, "s", "--with", "ecco")["hint"] == "did you mean `echo`?"


def test_a_name_of_both_kinds_needs_its_kind(repo, server):
    repo.write({".syncd.yaml": server.config() | {"agents": {"judge": {"command": ["cat"]}}}})
    assert repo.refused("eval", "s", "--with", "judge")["code"] == "ambiguous-name"


def test_suites_of_paths_are_passed_over(repo):
    walks = {"subject": {"path": "p"}, "cases": [{"id": "a", "assertions": [{"ends": "idle"}]}]}
    repo.write(PATH_FILES | {"evals/walks.yaml": walks})
    assert [result["suite"] for result in repo.syncd("eval", "--with", "echo")["suites"]] == [
        "s+echo"
    ]


def test_tab_offers_models(repo):
    assert list_offers(repo, "syncd eval s --with ec") == "echo"
