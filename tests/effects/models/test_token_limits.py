"""How a model is told the longest reply that it may give."""

import pytest

from syncd.effects.providers import PROVIDERS
from tests.evals.suites import case, evaluate, statuses, suite
from tests.models import Raw, as_usual


@pytest.mark.parametrize(
    ("url", "field"),
    [
        ("https://api.openai.com/v1", "max_completion_tokens"),
        ("https://eu.api.openai.com/v1", "max_completion_tokens"),
        ("https://MTLS-US.api.openai.com:443/v1", "max_completion_tokens"),
        ("https://api.openai.com.example.invalid/v1", "max_tokens"),
        ("http://127.0.0.1:8080/v1", "max_tokens"),
    ],
)
def test_openais_own_hosts_get_the_new_name(url, field):
    assert PROVIDERS["openai"].list_limits({"base_url": url, "max_tokens": 9})[0] == (field, 9)


@pytest.mark.parametrize(
    ("settings", "tokens"),
    [
        ({}, 16_000),
        ({"parameters": {"max_tokens": 99}}, 99),
        ({"parameters": {"max_tokens": 99}, "max_tokens": 7}, 7),
        ({"parameters": {"thinking": {"type": "enabled", "budget_tokens": 20_000}}}, 24_096),
    ],
)
def test_the_anthropic_format_always_gets_a_limit(repo, server, settings, tokens):
    repo.commit({".syncd.yaml": server.config("anthropic", **settings)} | suite(case("a")))
    evaluate(repo)
    assert server.asked[0].body["max_tokens"] == tokens


@pytest.mark.parametrize(("api", "settings"), [("anthropic", {}), ("openai", {"max_tokens": 9000})])
def test_a_server_that_objects_to_the_limit_does_so_only_once(repo, server, api, settings):
    def answer(asked):
        if asked.body.get("max_tokens", 0) > 4096:
            return Raw(400, {"error": {"message": "This model cannot take that max_tokens"}})
        return as_usual(asked)

    server.answer = answer
    config = server.config(api, concurrency=1, **settings)
    repo.commit({".syncd.yaml": config} | suite(case("a"), case("b")))
    assert statuses(evaluate(repo)) == {"a": "passed", "b": "passed"}
    assert server.take() == (3, 0)
