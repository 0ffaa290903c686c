"""What is sent to a model, and what becomes of every way that it can go wrong."""

import email.utils
import itertools
import json
import os
import threading
import time

import pytest

from syncd.effects.http import read_retry_after
from tests.evals.suites import case, evaluate, python, statuses, suite, verdicts
from tests.models import Raw, anthropic, as_usual, openai, verdict

JUDGED = case("a", "It has brief.", {"not": "It has nonsense"})


@pytest.mark.parametrize(
    ("api", "path", "header", "key"),
    [
        ("openai", "/v1/chat/completions", "authorization", "Bearer hush"),
        ("anthropic", "/v1/messages", "x-api-key", "hush"),
    ],
)
def test_a_call_is_made_in_the_format_of_its_api(repo, server, monkeypatch, api, path, header, key):
    monkeypatch.setenv("THE_KEY", "hush\n")
    config = server.config(api, api_key_env="THE_KEY", parameters={"seed": 1})
    repo.commit({".syncd.yaml": config} | suite(JUDGED))
    assert verdicts(evaluate(repo)) == [True, True]
    call = server.asked[0]
    assert call.path == path
    assert call.headers[header] == key
    assert call.system == "Be brief."
    assert call.prompt == "say a"
    assert call.body["seed"] == 1


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_token_counts_come_from_the_reply(repo, server, api):
    repo.commit({".syncd.yaml": server.config(api)} | suite(JUDGED))
    evaluate(repo)
    query = "select input_tokens, output_tokens, token_count, judge_tokens from attempts"
    assert repo.syncd("sql", query) == [
        {"input_tokens": 7, "output_tokens": 3, "token_count": 10, "judge_tokens": 20}
    ]


def test_a_command_is_a_model_with_unknown_token_counts(repo):
    models = {
        "subject": {"command": ["cat"]},
        "judge": {"command": python(f"print({verdict(True)!r})")},
    }
    repo.commit({".syncd.yaml": {"format": 1, "models": models, "judge": "judge"}})
    repo.commit(suite(case("a", {"equals": "Be brief.\n\nsay a"}, "Anything")))
    result = evaluate(repo)
    assert verdicts(result) == [True, True]
    assert result["runs"][0]["token_count"] is None


def test_the_usual_key_is_not_sent_to_another_server(repo, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-its-maker")
    repo.commit(suite(case("a")))
    evaluate(repo)
    assert "authorization" not in server.asked[0].headers


def test_no_more_calls_run_at_once_than_the_model_allows(repo, server):
    barrier = threading.Barrier(3, timeout=30)
    running = set()
    counts = []

    def answer(asked):
        running.add(asked.prompt)
        barrier.wait()
        counts.append(len(running))
        barrier.wait()
        running.discard(asked.prompt)
        return as_usual(asked)

    server.answer = answer
    cases = [case(f"c{number}") for number in range(9)]
    repo.commit({".syncd.yaml": server.config(concurrency=3)} | suite(*cases))
    assert evaluate(repo)["iteration"]["cases_passed"] == 9
    assert max(counts) == 3


def test_a_retry_waits_as_long_as_the_server_asks(repo, server):
    times = []
    replies = [
        Raw(429, headers={"Retry-After": "1.5"}),
        Raw(500, headers={"Retry-After": "0"}),
        "a",
    ]

    def answer(_):
        times.append(time.monotonic())
        return replies.pop(0)

    server.answer = answer
    repo.commit(suite(case("a")))
    assert statuses(evaluate(repo)) == {"a": "passed"}
    assert times[1] - times[0] >= 1.5


def test_retry_after_may_be_a_date():
    in_an_hour = email.utils.formatdate(time.time() + 3600, usegmt=True)
    assert 3000 < read_retry_after({"retry-after": in_an_hour}) <= 3600


def test_an_unreadable_retry_after_is_ignored():
    assert read_retry_after({"retry-after": "soon"}) is None


def trickle_forever():
    while True:
        time.sleep(0.05)
        yield b" "


FAULTS = {
    "429": (
        lambda _: Raw(429, {"error": {"message": "Slow down"}}, {"Retry-After": "0"}),
        "HTTP 429: Slow down (2 calls)",
    ),
    "long wait": (lambda _: Raw(429, headers={"Retry-After": "9000"}), "a wait of 9000 s"),
    "500": (
        lambda _: Raw(500, [b"<h1>Oops</h1>"], {"Retry-After": "0"}),
        "HTTP 500: <h1>Oops</h1>",
    ),
    "401": (lambda _: Raw(401, {"error": "Bad key"}), "HTTP 401: Bad key; check the key"),
    "redirect": (lambda server: Raw(307, headers={"Location": server.url}), "HTTP 307"),
    "hang": (lambda server: server.hang(), "did not answer in 1 s"),
    "trickle": (lambda _: Raw(200, trickle_forever()), "did not answer in 1 s"),
    "cut": (lambda _: Raw(200, openai(verdict(True), "length")), "was cut short"),
    "filtered": (
        lambda _: Raw(200, openai(verdict(True), "content_filter")),
        "ended with `content_filter`",
    ),
    "dropped": (lambda _: Raw(200, [b'{"choi'], {"Content-Length": "99"}), "lost the connection"),
    "endless": (lambda _: Raw(200, itertools.repeat(b"x" * 2**20)), "more than 8 MiB"),
    "another format": (lambda _: Raw(200, anthropic("a")), "not in the openai format"),
}


@pytest.mark.parametrize("is_the_judge", [False, True], ids=["subject", "judge"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_an_error_that_the_next_run_retries(repo, server, fault, is_the_judge):
    make_reply, message = FAULTS[fault]
    seconds = 1 if "1 s" in message else 60
    config = server.config(timeout=seconds, retries=1)
    repo.commit({".syncd.yaml": config} | suite(case("a", {"not": "It has nonsense"})))

    def answer(asked):
        return make_reply(server) if asked.is_for_the_judge == is_the_judge else as_usual(asked)

    server.answer = answer
    assert message in evaluate(repo, code=1)["runs"][0]["error"]
    assert repo.syncd("sql", "select status, passed, pass_rate from runs") == [
        {"status": "error", "passed": None, "pass_rate": None}
    ]

    server.answer = as_usual
    server.asked = []
    repo.write({".syncd.yaml": server.config()})
    assert statuses(evaluate(repo)) == {"a": "passed"}
    subject_calls = 0 if is_the_judge else 1
    assert server.take() == (subject_calls, 1)


def test_a_cut_reply_in_the_anthropic_format_is_an_error(repo, server):
    server.answer = lambda _: Raw(200, anthropic("a", "max_tokens"))
    repo.commit({".syncd.yaml": server.config("anthropic")} | suite(case("a")))
    assert "raise its `max_tokens`" in evaluate(repo, code=1)["runs"][0]["error"]


def test_a_missing_key_is_named_before_anything_is_called_or_recorded(repo, server):
    repo.commit({".syncd.yaml": server.config(api_key_env="ABSENT_KEY")} | suite(case("a")))
    assert evaluate(repo, code=1)["error"]["message"] == "the variable ABSENT_KEY is not set"
    assert server.asked == []
    assert repo.column("select count(*) from records") == [0]


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (503, 12)])
def test_a_bad_key_or_a_dead_server_is_not_tried_for_every_case(repo, server, status, calls):
    cases = [case(f"c{number}") for number in range(40)]
    repo.commit({".syncd.yaml": server.config(retries=0, concurrency=1)} | suite(*cases))
    server.answer = lambda _: Raw(status)
    assert evaluate(repo, code=1)["error"]["code"] == "eval-failed"
    assert server.take() == (calls, 0)


def test_a_server_that_cannot_enforce_a_shape_is_asked_without_one(repo, server):
    server.answer = lambda asked: Raw(400) if "response_format" in asked.body else as_usual(asked)
    repo.commit(suite(JUDGED))
    assert verdicts(evaluate(repo)) == [True, True]
    assert server.take() == (1, 3)


def test_a_suite_says_what_to_configure(repo, server):
    config = server.config()
    del config["judge"]
    repo.commit({".syncd.yaml": config} | suite(JUDGED) | {"evals/t.yaml": {"cases": [case("a")]}})
    errors = [result["error"] for result in repo.syncd("eval", code=1)["suites"]]
    assert [error["code"] for error in errors] == ["no-judge", "no-subject"]
    assert "subject, judge" in errors[1]["hint"]
    assert server.asked == []


@pytest.fixture(params=["openai", "anthropic"])
def real_model(request):
    url = os.environ.get("TEST_MODEL_URL")
    if not url:
        pytest.skip("set TEST_MODEL_URL to a real model's server, such as llama.cpp")
    return {
        "api": request.param,
        "base_url": url,
        "model": os.environ.get("TEST_MODEL", "smol"),
        "temperature": 0,
        "max_tokens": 400,
    }


def commit_question(repo, model):
    question = {
        "id": "a",
        "prompt": "What is the capital of France?",
        "assertions": [{"icontains": "paris"}, "It names Paris"],
    }
    config = {"format": 1, "models": {"subject": model}, "judge": "subject"}
    repo.commit({".syncd.yaml": config} | suite(question))


def test_a_real_model_serves_as_subject_or_judge(repo, real_model):
    commit_question(repo, real_model)
    run = json.loads(repo.run("eval", "--json").out)["suites"][0]["runs"][0]
    checked, judged = run["assertion_results"]
    assert checked["passed"] is True
    assert run["token_count"] > 10
    if judged["passed"] is None:
        # llama.cpp holds a reply to its shape only in the OpenAI format,
        # and a tiny model does not manage by itself.
        assert real_model["api"] == "anthropic"
        assert "gave no verdict" in judged["evidence"]


def test_a_real_models_cut_reply_is_an_error(repo, real_model):
    commit_question(repo, real_model | {"max_tokens": 2})
    assert "was cut short" in evaluate(repo, code=1)["runs"][0]["error"]
