"""No secret is recorded, or shown to a judge."""

import pytest

from syncd.effects.secrets import Masker
from tests.evals.suites import case, evaluate, stale, suite, verdicts
from tests.models import Raw

TOKEN = "ghp_" + "a1" * 18
KEY = "correct-horse-battery"


def test_secrets_are_graded_but_never_recorded_or_shown_to_the_judge(repo, server, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)
    script = (
        f"echo near {TOKEN} $THE_KEY; echo $THE_KEY >&2; "
        "echo $THE_KEY > out.txt; printf '\\0%s' $THE_KEY > out.bin"
    )
    assertions = [
        {"not": {"regex": "ghp_"}},
        {"contains": "near"},
        {"command": ["cat", "out.txt"]},
        "It has masked",
    ]
    leaky_case = case("a", *assertions, prompt=f"Use {TOKEN}")
    config = {".syncd.yaml": server.config(api_key_env="THE_KEY")}
    repo.commit(config | suite(leaky_case, subject={"command": ["sh", "-c", script]}))
    assert verdicts(evaluate(repo, "--note", f"With {TOKEN}")) == [False, True, True, True]

    repo.syncd("feedback", "s/a", f"It leaked {KEY}")
    recorded = repo.git("log", "-p", "refs/syncd/records", "refs/syncd/transcripts")
    for text in (recorded, server.asked[0].prompt):
        assert "[masked]" in text
        assert "correct-horse" not in text
        assert "a1a1a1" not in text


def test_a_masked_transcript_is_not_graded_as_if_it_were_the_output(repo, server):
    server.answer = lambda _: TOKEN
    repo.commit(suite(case("a")))
    evaluate(repo)
    repo.write(suite(case("a", {"not": {"contains": "ghp_"}})))
    assert stale(repo)["a"][0] == "run"
    assert verdicts(evaluate(repo)) == [False]


def test_a_key_that_a_server_echoes_is_masked(repo, server, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)
    server.answer = lambda asked: Raw(401, {"error": "x" * 280 + asked.headers["authorization"]})
    repo.commit({".syncd.yaml": server.config(api_key_env="THE_KEY")} | suite(case("a")))
    assert "correct" not in repo.run("eval").out
    assert "correct" not in repo.git("log", "-p", "refs/syncd/records")


@pytest.mark.parametrize(
    "start",
    [
        *("sk-", "sk_live_", "rk_test_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        *("glpat-", "xoxb-", "AIza", "hf_", "npm_", "pypi-", "Bearer ", "bearer "),
    ],
)
def test_a_token_alone_in_a_text_is_masked(start):
    assert "[masked]" in Masker({})(start + "A1" * 30)
