"""Stored results that were graded on something other than the subject's whole answer."""

from contextlib import closing

import pytest

from syncd.core.formats.thinking import SplitText
from syncd.evals.misgraded import Misgraded
from syncd.evals.recorder import ResultRecorder
from tests.evals.suites import case, evaluate, stale, statuses, suite
from tests.storage.helpers import open_store


@pytest.fixture
def evaluate_by_first_rules(repo, monkeypatch):
    def evaluate_so(files):
        repo.commit(files)
        with monkeypatch.context() as patch:
            patch.setattr("syncd.evals.attempt.RULES", 1)
            patch.setattr("syncd.evals.subjects.answers.split_thinking", SplitText)
            patch.setattr("syncd.evals.subjects.model.expects_silence", lambda _: True)
            patch.setattr("syncd.grading.grade.render_work", lambda work: work.output)
            assert set(statuses(evaluate(repo)).values()) == {"passed"}

    return evaluate_so


@pytest.fixture
def thought(repo, server, evaluate_by_first_rules):
    """The case `a` passed by its thinking, and `b` by its answer."""
    replies = {"say a": "<think>Paris?</think>Lyon", "say b": "Paris"}
    server.answer = lambda asked: replies[asked.prompt]
    evaluate_by_first_rules(suite(*(case(name, {"contains": "Paris"}) for name in "ab")))
    server.take()
    return repo


def test_a_dry_run_names_only_the_unsound_result(thought):
    records = thought.git("rev-parse", "refs/syncd/records")
    assert stale(thought) == {"a": ("run", "its thinking was graded with its answer")}
    assert thought.git("rev-parse", "refs/syncd/records") == records


def test_a_pass_by_thinking_is_replaced_once(thought, server):
    assert statuses(evaluate(thought)) == {"a": "failed", "b": "passed"}
    evaluate(thought)
    assert server.take() == (1, 0)


def test_a_pass_by_a_blank_reply_becomes_an_error(repo, server, evaluate_by_first_rules):
    server.answer = lambda _: ""
    evaluate_by_first_rules(suite(case("a", {"not": {"contains": "WIP"}})))
    assert statuses(evaluate(repo, code=1)) == {"a": "error"}


def test_a_reply_to_a_pointer_is_stale(repo, evaluate_by_first_rules):
    prompt = "<file name='a.txt'>\nversion https://git-lfs.github.com/spec/v1\nsize 1\n</file>"
    evaluate_by_first_rules(suite(case("a", prompt=prompt)))
    assert "Git LFS pointer" in stale(repo)["a"][1]


def test_a_removal_is_judged_again_from_the_transcript(repo, evaluate_by_first_rules):
    careful = case("a", {"not": "It removes KEEP.md"}, files=["KEEP.md"])
    remover = {"command": ["sh", "-c", "rm KEEP*"]}
    evaluate_by_first_rules({"KEEP.md": "keep"} | suite(careful, subject=remover))
    result = evaluate(repo)
    assert [planned["action"] for planned in result["stale"]] == ["grade"]
    assert statuses(result) == {"a": "failed"}


@pytest.mark.parametrize("file", [".coverage", "chart.png"])
def test_a_pass_beside_a_by_product_or_an_image_stays(repo, evaluate_by_first_rules, file):
    subject = {"command": ["sh", "-c", f"echo hello; head -c 9 /dev/zero > {file}"]}
    evaluate_by_first_rules(suite(case("a", "It has hello"), subject=subject))
    assert stale(repo) == {}


@pytest.fixture
def recorder(thought):
    with closing(ResultRecorder(open_store(thought), "origin", None)) as recorder:
        yield recorder


@pytest.fixture
def attempt(recorder):
    logbook = recorder.open_logbook()
    [iteration] = logbook.iterations("s")
    [attempt] = logbook.find_repeats(logbook.runs(iteration["id"])[0]["run_id"]).values()
    assert logbook.find_graded_results([attempt.grading])
    return attempt


def test_a_withdrawn_attempt_confirms_nothing(recorder, attempt):
    header = recorder.draft_header("attempt", None)
    recorder.commit("Withdraw", [Misgraded(attempt, "unsound").build_withdrawal(header)])
    assert recorder.open_logbook().find_graded_results([attempt.grading]) == []


def test_an_attempt_that_is_to_be_withdrawn_confirms_nothing(recorder, attempt):
    logbook = recorder.open_logbook().without([attempt.id])
    assert logbook.find_graded_results([attempt.grading]) == []
