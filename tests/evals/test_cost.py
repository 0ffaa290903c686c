"""Tokens and cost in eval, compare, the review and SQL, and `--max-cost`."""

import pytest

from tests.evals.suites import case, directive, evaluate, stale, suite
from tests.models import Raw, as_usual, openai

# The server's usual reply has 7 tokens of prompt and 3 of its own, so a call costs a dollar.
PRICE = {"input": 100_000, "output": 100_000}
CASES = [case(f"c{number}") for number in range(10)]


@pytest.fixture
def priced(repo, server):
    repo.commit({".syncd.yaml": server.config(price=PRICE)} | suite(*CASES))
    return repo


def report_usage(server, usage):
    server.answer = lambda asked: Raw(200, openai(as_usual(asked)) | {"usage": usage})


def measure_branch(repo, server, tokens):
    """Measure main at 10 tokens a case, and then a branch at so many."""
    repo.commit(suite(*CASES[:3]))
    evaluate(repo)
    repo.git("checkout", "-qb", "topic")
    repo.commit(directive("Be thorough."))
    report_usage(server, {"prompt_tokens": tokens - 3, "completion_tokens": 3})
    evaluate(repo)


def test_an_eval_counts_the_judge_apart(priced):
    priced.write(suite(case("a", "It has say", "It has a"), baseline=True))
    assert evaluate(priced)["spent"] == {
        "subject": {"calls": 2, "tokens": 20, "cost": 2},
        "judge": {"calls": 4, "tokens": 40, "cost": 4},
    }


def test_the_text_says_what_was_spent(priced):
    assert "Spent: the subject 100 tokens, $10.00." in priced.run("eval").out


def test_what_is_carried_over_is_not_spent_again(priced):
    evaluate(priced)
    result = evaluate(priced)
    assert (result["spent"]["subject"], result["iteration"]["cost"]) == (None, 10)


@pytest.mark.parametrize("table", ["iterations", "runs", "attempts"])
def test_sql_has_the_costs(priced, table):
    priced.write(suite(case("a", "It has say", "It has a"), case("b")))
    evaluate(priced)
    totals = priced.syncd("sql", f"select sum(cost) as own, sum(judge_cost) as judge from {table}")
    assert totals == [{"own": 2, "judge": 2}]


def test_an_unknown_cost_is_null(repo):
    repo.commit(suite(case("a", "It has say")))
    result = evaluate(repo)
    assert result["spent"]["subject"] == {"calls": 1, "tokens": 10, "cost": None}
    assert (result["iteration"]["cost"], result["iteration"]["judge_cost"]) == (None, None)


def test_a_listed_model_needs_no_price(repo, server):
    repo.commit({".syncd.yaml": server.config(model="gpt-4o")} | suite(case("a")))
    assert evaluate(repo)["iteration"]["cost"] == pytest.approx((7 * 2.5 + 3 * 10) / 1e6)


def test_a_later_price_counts_with_no_call(repo, server):
    repo.commit(suite(case("a", "It has say")))
    evaluate(repo)
    server.take()
    repo.commit({".syncd.yaml": server.config(price=PRICE)})
    iteration = evaluate(repo)["iteration"]
    assert (iteration["number"], iteration["cost"], iteration["judge_cost"]) == (1, 1, 1)
    assert server.take() == (0, 0)


def test_a_price_needs_both_parts(repo, server):
    repo.write({".syncd.yaml": server.config(price={"input": 1})})
    assert "output" in repo.diagnostics()[0]["message"]


def test_a_large_rise_needs_attention(repo, server):
    measure_branch(repo, server, 590)
    assert repo.syncd("review", "main")["verdict"] == "attention"


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_review_says_how_large_the_rise_is(repo, server, form):
    measure_branch(repo, server, 590)
    assert "59 times" in repo.run("review", "main", "--format", form).out


def test_a_small_rise_is_only_shown(priced, server):
    measure_branch(priced, server, 15)
    text = priced.run("review", "main").out
    assert text.startswith("Nothing to flag")
    assert "s: tokens 10 to 15; cost $1.00 to $1.50" in text


def test_compare_has_the_usage_of_a_case(repo, server):
    measure_branch(repo, server, 590)
    assert "For each case: tokens 10 to 590 (59 times)." in repo.run("compare", "s").out


def test_a_limit_stops_the_run(priced, server):
    assert evaluate(priced, "--max-cost", "2.5", code=1)["error"]["code"] == "too-costly"
    assert server.take() == (3, 0)
    assert len(stale(priced)) == 7


def test_the_next_run_goes_on(priced, server):
    evaluate(priced, "--max-cost", "6", code=1)
    assert evaluate(priced, "--max-cost", "6")["iteration"]["complete"]
    assert server.take() == (10, 0)


def test_a_limit_that_just_suffices_is_no_error(priced):
    assert evaluate(priced, "--max-cost", "10")["iteration"]["complete"]


def test_the_judge_counts_toward_the_limit(priced, server):
    priced.write(suite(*(case(name, "It has say") for name in "abcd")))
    evaluate(priced, "--max-cost", "4", code=1)
    assert server.take() == (2, 2)


def test_the_limit_is_for_all_subjects_together(priced, server):
    priced.syncd("eval", "--with", "subject", "--with", "judge", "--max-cost", "3", code=1)
    assert priced.column("select suite from iterations") == ["s+subject"]


def test_a_limit_refuses_a_model_with_no_price(repo, server):
    repo.commit(suite(*CASES))
    assert evaluate(repo, "--max-cost", "1", code=1)["error"]["code"] == "unknown-cost"
    assert server.take() == (0, 0)


def test_a_limit_stops_at_the_first_reply_with_no_tokens(priced, server):
    report_usage(server, {})
    assert evaluate(priced, "--max-cost", "5", code=1)["error"]["code"] == "unknown-cost"
    assert len(stale(priced)) == 9


def test_a_free_command_runs_under_a_limit(repo):
    model = {"command": ["cat"], "price": {"input": 0, "output": 0}}
    repo.commit({".syncd.yaml": {"format": 1, "models": {"subject": model}}} | suite(*CASES[:2]))
    assert evaluate(repo, "--max-cost", "1")["iteration"]["cost"] == 0


@pytest.mark.parametrize("limit", ["0", "-1", "nan", "inf"])
def test_a_limit_is_above_zero(priced, limit):
    assert priced.refused("eval", f"--max-cost={limit}", code=2)["code"] == "bad-number"


@pytest.mark.parametrize("reply", [openai("Half", "length"), openai("")])
def test_a_reply_of_no_use_counts_toward_the_limit(priced, server, reply):
    server.answer = lambda _: Raw(200, reply)
    assert evaluate(priced, "--max-cost", "2", code=1)["error"]["code"] == "too-costly"
    assert server.take() == (2, 0)


def test_a_judges_reply_with_no_verdict_is_spent(priced, server):
    server.answer = lambda _: "Perhaps"
    priced.write(suite(case("a", "It has say")))
    assert evaluate(priced, code=1)["spent"]["judge"] == {"calls": 1, "tokens": 10, "cost": 1}


def test_each_turn_is_a_call_that_is_spent(priced):
    priced.write(suite(case("a", turns=["b", "c"])))
    assert evaluate(priced)["spent"]["subject"] == {"calls": 3, "tokens": 30, "cost": 3}
