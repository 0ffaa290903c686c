"""`min_pass_rate` and `critical`."""

import pytest

from tests.evals.suites import case, evaluate, python, stale, suite

PASSING = [case(name) for name in "abc"]
ABSENT = {"contains": "absent"}
CRITICAL = {"critical": True}


def list_breaches(result):
    return [(breach["limit"], breach["case"]) for breach in result["breaches"]]


def test_a_rate_below_the_minimum_fails_with_nothing_to_compare(repo):
    repo.write(suite(*PASSING, case("d", ABSENT), min_pass_rate=0.8))
    assert list_breaches(evaluate(repo, code=1)) == [("min_pass_rate", None)]


def test_a_rate_at_the_minimum_passes(repo):
    repo.write(suite(*PASSING, case("d", ABSENT), min_pass_rate=0.75))
    assert evaluate(repo)["breaches"] == []


@pytest.mark.parametrize(
    "failing",
    [
        case("d", ABSENT, critical=True),
        case("d", ABSENT | CRITICAL),
        case("d", {"judge": "It has absent"} | CRITICAL),
        case("d", {"not": {"contains": "say"} | CRITICAL}),
    ],
)
def test_what_is_critical_must_pass(repo, failing):
    repo.write(suite(failing))
    assert list_breaches(evaluate(repo, code=1)) == [("critical", "d")]


def test_an_assertion_beside_a_critical_one_may_fail(repo):
    named = {"description": "Same words"}
    repo.write(suite(case("d", {"contains": "say"} | named | CRITICAL, ABSENT | named)))
    assert evaluate(repo)["breaches"] == []


def test_one_failed_repeat_breaks_a_critical_case(repo, server):
    answers = iter(["a", "no", "a"])
    server.answer = lambda asked: next(answers)
    repo.write(suite(case("a", critical=True), repeats=3))
    assert list_breaches(evaluate(repo, code=1)) == [("critical", "a")]


def test_an_error_meets_no_limit(repo):
    crashing = {"command": python("exit(1)")}
    repo.write(suite(case("a", critical=True), subject=crashing, min_pass_rate=0.5))
    assert list_breaches(evaluate(repo, code=1)) == [("min_pass_rate", None), ("critical", "a")]


def test_a_shard_is_not_held_to_the_cases_of_others(repo):
    cases = [case("d", ABSENT), case("e", critical=True), case("f"), case("g")]
    repo.write(suite(*cases, min_pass_rate=0.75))
    assert evaluate(repo, "--shard", "1/4")["breaches"] == []


def test_adding_limits_makes_nothing_stale(repo):
    repo.write(suite(case("a", "It has say", {"contains": "a"})))
    first = evaluate(repo)["iteration"]
    assertions = [{"judge": "It has say"} | CRITICAL, {"contains": "a"} | CRITICAL]
    repo.write(suite(case("a", *assertions, critical=True), min_pass_rate=1))
    assert stale(repo) == {}
    assert evaluate(repo)["iteration"]["id"] == first["id"]


def test_junit_has_a_failure_for_the_minimum(repo):
    repo.write(suite(case("d", ABSENT), min_pass_rate=1))
    evaluate(repo, "--junit", repo.path / "junit.xml", code=1)
    assert 'name="(min_pass_rate)"' in (repo.path / "junit.xml").read_text()
