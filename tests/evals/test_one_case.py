"""`eval SUITE/CASE` and `show SUITE/CASE`."""

import pytest

import syncd
from syncd.base.errors import Refusal
from syncd.evals.load import resolve_suite_name
from tests.cli.test_completion import list_offers
from tests.evals.suites import case, directive, evaluate, stale, statuses, suite
from tests.mcp.clients import agent_in
from tests.models import Raw


@pytest.fixture
def repo(repo):
    repo.commit(suite(case("a"), case("b", {"contains": "absent"}), case("api/v1:get@home")))
    return repo


def evaluate_case(repo, name, *options, code=0):
    return repo.syncd("eval", f"s/{name}", *options, code=code)["suites"][0]


def list_attempts(repo, name):
    return repo.syncd("show", name)["definition"]["attempts"]


def test_only_the_named_case_runs(repo, server):
    result = evaluate_case(repo, "a")
    assert statuses(result) == {"a": "passed", "b": "pending", "api/v1:get@home": "pending"}
    assert server.take() == (1, 0)


def test_its_result_counts_toward_the_iteration(repo):
    evaluate_case(repo, "a")
    assert set(stale(repo)) == {"b", "api/v1:get@home"}


def test_the_suite_stays_stale_in_a_review(repo):
    evaluate(repo)
    repo.git("checkout", "-qb", "topic")
    repo.commit(directive("Be terse."))
    assert evaluate_case(repo, "a")["comparison"] is None
    assert repo.syncd("review", "main")["stale"] == ["s"]


def test_the_text_says_what_is_left(repo):
    assert "pass a\n  Incomplete: of its cases, 2 still to run." in repo.run("eval", "s/a").out


def test_force_runs_only_that_case_again(repo, server):
    evaluate(repo)
    server.take()
    iteration = evaluate_case(repo, "a", "--force")["iteration"]
    assert (iteration["number"], iteration["complete"]) == (2, True)
    assert server.take() == (1, 0)
    assert stale(repo) == {}


def test_a_whole_suite_wins_over_one_of_its_cases(repo):
    assert repo.syncd("eval", "s/a", "s")["suites"][0]["iteration"]["complete"]


def test_an_id_may_have_any_marks(repo):
    evaluate_case(repo, "api/v1:get@home")
    assert list_attempts(repo, "s/api/v1:get@home")[0]["status"] == "passed"


@pytest.mark.parametrize("command", ["eval", "show"])
def test_a_misspelt_case_gets_a_suggestion(repo, command):
    evaluate(repo)
    assert "`api/v1:get@home`" in repo.refused(command, "s/api/v1:gethome")["hint"]


@pytest.mark.parametrize("command", ["eval", "show"])
def test_a_misspelt_suite_gets_a_suggestion(repo, command):
    assert repo.refused(command, "ss/a")["hint"] == "did you mean `s`?"


@pytest.mark.parametrize("command", ["eval", "show"])
def test_a_file_is_not_taken_for_a_case(repo, command):
    assert repo.refused(command, "evals/s.yaml")["hint"] == "did you mean `s`?"


def test_one_case_cannot_be_confirmed(repo):
    assert repo.refused("eval", "s/a", "--confirm", "main", code=2)["code"] == "usage"


def test_show_prints_a_passing_output(repo):
    evaluate(repo)
    assert "Output:\n  Be brief.|say a\nVerdicts:\n  1. pass" in repo.run("show", "s/a").out


def test_show_prints_an_error(repo, server):
    server.answer = lambda asked: Raw(400, {"error": "No such thing"})
    evaluate(repo, code=1)
    assert "No such thing" in repo.run("show", "s/a").out


def test_show_says_how_to_run_a_pending_case(repo):
    evaluate_case(repo, "a")
    assert repo.refused("show", "s/b")["hint"] == "run `syncd eval s/b`"


def test_show_has_each_repeat_before_the_baseline(repo):
    repo.write(suite(case("a"), repeats=2, baseline=True))
    evaluate(repo)
    attempts = [(attempt["repeat"], attempt["output"]) for attempt in list_attempts(repo, "s/a")]
    assert attempts == [
        (1, "Be brief.|say a"),
        (2, "Be brief.|say a"),
        (1, "|say a"),
        (2, "|say a"),
    ]


def test_show_takes_an_earlier_iteration(repo):
    evaluate(repo)
    repo.commit(directive("Be terse."))
    evaluate(repo)
    assert list_attempts(repo, "s/a@1")[0]["output"] == "Be brief.|say a"


def test_show_keeps_the_verdicts_without_a_transcript(repo):
    evaluate(repo)
    repo.git("update-ref", "-d", "refs/syncd/transcripts")
    assert "not in this clone\nVerdicts:" in repo.run("show", "s/a").out


def test_python_runs_a_case_to_show(repo):
    with syncd.open(repo.path) as repository:
        repository.eval(["s/a"])
        assert repository.show("s/a")["definition"]["status"] == "passed"


def test_an_agent_gets_a_long_output_clipped(repo, server):
    server.answer = lambda asked: "a" * 100_000
    evaluate_case(repo, "a")
    with agent_in(repo) as agent:
        shown = agent.call("show", name="s/a")
    [attempt] = shown["definition"]["attempts"]
    assert 12_000 <= len(attempt["output"] + attempt["trajectory"]) <= 24_000


def test_tab_offers_the_cases_of_a_file(repo):
    repo.write({"evals/t.yaml": "subject: {model: subject}\ncases_file: evals/t.csv\n"})
    repo.write({"evals/t.csv": "id,prompt,expected_output\nfirst,Hi,Hi\nsecond,Bye,Bye\n"})
    assert list_offers(repo, "syncd eval t/f") == "t/first"


def test_a_partial_eval_gives_no_pass_rate(repo):
    assert repo.run("eval", "s/a").out.splitlines()[0].endswith(": 1 of 3 cases passed so far")


def test_a_librarys_suite_is_suggested_by_its_short_name():
    with pytest.raises(Refusal) as refused:
        resolve_suite_name("w", ["s", "u.w"])
    assert refused.value.hint == "did you mean `u.w`?"
