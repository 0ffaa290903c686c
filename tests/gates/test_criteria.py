"""How the judge's answers count."""

import pytest

from tests.chains.building import (
    chain,
    checked,
    contract,
    criterion,
    deliver,
    evaluation,
    gated,
    statuses,
)
from tests.models import Raw, as_usual, verdict


@pytest.mark.parametrize(
    "answer",
    [
        verdict(True, quote="words that are not there"),
        verdict(True),
        "Looks good!",
        Raw(500, headers={"Retry-After": "0"}),
    ],
    ids=["invented quotation", "no quotation", "no verdict", "server error"],
)
def test_a_judge_that_errs_neither_passes_the_work_nor_uses_a_retry(repo, server, answer):
    repo.commit(chain(gated(criterion("word")), max_retries=0))
    server.answer = lambda _: answer
    assert deliver(repo, "c/a", {"a": "word"}, code=3)["error"]["code"] == "gate-error"
    assert statuses(repo) == {"a": "pending"}
    assert repo.column("select count(*) from contract_evaluations") == [0]
    server.answer = as_usual
    assert repo.syncd("done", "c/a")["status"] == "completed"


@pytest.mark.parametrize("quote", ["TODO", "+Done"])
def test_a_judge_may_quote_a_diffs_lines(repo, server, quote):
    repo.commit({"notes": "TODO\n"} | chain(checked("a", None)))
    server.answer = lambda _: verdict(True, quote=quote)
    assert "error" not in deliver(repo, "c/a", {"notes": "Done\n"})


@pytest.mark.parametrize("quote", ["diff", "b/notes"])
def test_a_judge_may_not_quote_a_diffs_headings(repo, server, quote):
    repo.commit({"notes": "TODO\n"} | chain(checked("a", None)))
    server.answer = lambda _: verdict(True, quote=quote)
    assert "error" in deliver(repo, "c/a", {"notes": "Done\n"}, code=3)


def test_a_quotation_may_run_over_the_lines_of_a_diff(repo, server):
    repo.commit(chain(gated(criterion("poem"))))
    server.answer = lambda _: verdict(True, quote="one\ntwo")
    assert deliver(repo, "c/a", {"a": "one\ntwo\n"})["status"] == "completed"


@pytest.fixture
def judgeless(repo):
    """No judge is configured. `a` has only a check, and `b` has a judged criterion too."""
    criteria = [criterion("made", {"file_exists": "b"}), criterion("kind")]
    repo.write({".syncd.yaml": "format: 1\n"})
    repo.commit(chain(contract("a"), contract("b", acceptance_criteria=criteria)))
    return repo


def test_checks_need_no_judge(judgeless):
    assert deliver(judgeless, "c/a")["contract"]["status"] == "passed"


def test_a_failed_check_decides_without_the_judge(judgeless):
    reply = deliver(judgeless, "c/b", {"other": "Work"}, code=1)
    assert [result["passed"] for result in evaluation(reply)["criteria_results"]] == [False, None]


def test_a_judged_criterion_with_no_judge_says_what_to_configure(judgeless):
    error = deliver(judgeless, "c/b", code=1)["error"]
    assert error["code"] == "no-judge"
    assert "`judge: NAME`" in error["hint"]
