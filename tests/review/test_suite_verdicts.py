"""What makes a review call a suite worse, short of fresh repeats."""

import pytest

from tests.evals.suites import case, directive, evaluate, suite
from tests.models import Raw
from tests.review.branches import review

BRIEF = {"contains": "brief"}
CRITICAL = {"critical": True}


def branch_off(repo, files):
    repo.commit(files)
    repo.run("eval")
    repo.git("checkout", "-qb", "topic")


def measure(repo, files):
    repo.commit(files)
    repo.run("eval")


def list_cases(*assertions):
    return [case(f"c{number}", *assertions) for number in range(4)]


def test_a_broken_limit_is_worse_with_no_base(repo):
    branch_off(repo, {})
    measure(repo, suite(case("a", {"contains": "absent"}), min_pass_rate=0.5))
    assert review(repo, code=1)["verdict"] == "worse"
    assert review(repo, "--fail-on", "none")["failed"] == []


def test_a_new_limit_is_held_against_the_results_that_there_are(repo):
    branch_off(repo, suite(case("a", {"contains": "absent"})))
    repo.commit(suite(case("a", {"contains": "absent"}, critical=True)))
    assert review(repo, code=1)["suites"]["s"]["verdict"] == "worse"


@pytest.mark.parametrize(
    ("strict", "lax"),
    [
        (suite(case("a"), min_pass_rate=0.9), suite(case("a"), min_pass_rate=0.8)),
        (suite(case("a"), min_pass_rate=0.9), suite(case("a"))),
        (suite(case("a", critical=True)), suite(case("a"))),
        (suite(case("a", BRIEF | CRITICAL)), suite(case("a", BRIEF | {"critical": False}))),
    ],
)
def test_a_limit_weakens_only_when_it_is_lowered(repo, strict, lax):
    branch_off(repo, strict)
    repo.commit(lax)
    assert len(review(repo)["weakened"]) == 1

    repo.git("branch", "-f", "main")
    repo.commit(strict)
    assert review(repo)["weakened"] == []


@pytest.mark.parametrize("kept", [BRIEF, BRIEF | {"description": "In other words"}])
def test_an_added_assertion_hides_no_collapse(repo, kept):
    branch_off(repo, suite(*list_cases(BRIEF)))
    measure(repo, suite(*list_cases(kept, {"contains": "say"})) | directive("Ramble."))
    comparison = review(repo, code=1)["suites"]["s"]
    assert len(comparison["slipped"]) == 4
    assert comparison["verdict"] == "worse"


def test_a_case_that_now_ends_in_an_error_is_worse(repo, server):
    branch_off(repo, suite(case("a"), case("b")))
    server.answer = lambda asked: Raw(400, {}) if "b" in asked.prompt else "a"
    measure(repo, directive("Ramble."))
    assert review(repo, code=1)["suites"]["s"]["errored"] == ["b"]


def test_an_error_that_the_base_had_too_is_not_worse(repo, server):
    server.answer = lambda asked: Raw(400, {}) if "b" in asked.prompt else "a"
    branch_off(repo, suite(case("a"), case("b")))
    measure(repo, directive("Ramble."))
    assert review(repo)["verdict"] == "attention"


@pytest.mark.parametrize(
    ("rev", "answer", "options"),
    [
        ("main", "brief", ["--shard", "1/4"]),
        ("HEAD", "brief", ["--shard", "1/4"]),
        ("main", Raw(400, {}), []),
        ("main", "no", []),
        ("HEAD", "brief", []),
    ],
)
def test_a_forced_rerun_does_not_clear_a_worse_branch(repo, server, rev, answer, options):
    branch_off(repo, suite(*list_cases(BRIEF)))
    measure(repo, directive("Ramble."))
    server.answer = lambda asked: answer
    repo.run("eval", "--rev", rev, "--force", *options)
    reply = review(repo, code=1)
    assert len(reply["suites"]["s"]["regressed"]) == 4
    assert reply["stale"] == reply["missing"] == []


def test_a_partial_rerun_is_not_what_the_next_commit_is_compared_with(repo):
    branch_off(repo, suite(*list_cases(BRIEF)))
    evaluate(repo, "--force", "--shard", "1/4")
    assert repo.syncd("failures", "s")["iteration"]["number"] == 1
    repo.commit(directive("Ramble."))
    assert evaluate(repo, code=1)["comparison"]["before"]["number"] == 1


WORDS = [f"w{number}" for number in range(8)]


def keep_words(count):
    return directive(" ".join(["Say:", *WORDS[:count]]))


@pytest.fixture
def eight_words(repo):
    cases = [case(f"c{number}", {"contains": word}) for number, word in enumerate(WORDS)]
    measure(repo, suite(*cases) | keep_words(8))
    return repo


def test_a_slide_over_squashed_merges_is_named(eight_words):
    repo = eight_words
    start = repo.git("rev-parse", "HEAD")
    for count in (6, 4):
        repo.git("checkout", "-qB", "topic")
        measure(repo, keep_words(count))
        repo.git("checkout", "-q", "main")
        repo.commit(keep_words(count), "Squashed")
    repo.git("checkout", "-qB", "topic")
    measure(repo, keep_words(2))
    slide = review(repo)["results"][0]["slide"]
    assert slide == {"since": start, "pass_rates": [1, 0.75, 0.5, 0.25]}
    assert "Slide: suite s has slid from 100% to 25%" in repo.run("review", "main").out


def test_results_that_were_never_merged_begin_no_slide(repo):
    cases = [case(f"c{number}", {"contains": word}) for number, word in enumerate(WORDS)]
    branch_off(repo, suite(*cases) | keep_words(2))
    measure(repo, keep_words(8))
    repo.git("checkout", "-qB", "topic", "main")
    measure(repo, keep_words(1))
    assert review(repo)["results"][0]["slide"] is None
