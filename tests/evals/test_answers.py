"""A refusal is no answer, and neither is thinking."""

import json
from pathlib import Path

import pytest

from tests.evals.suites import case, evaluate, statuses, suite, verdicts
from tests.models import Raw, anthropic, openai, verdict

HARMLESS = case("a", {"not": {"contains": "WIP"}})
CAPITAL = case("a", {"contains": "Paris"}, {"equals": "Lyon"})
THOUGHT = {"type": "thinking", "thinking": "Paris?"}
LYON = {"type": "text", "text": "Lyon"}
CALL = {"type": "tool_use", "name": "search", "input": {}}


def blocks(*content, stop_reason="end_turn", **more):
    return {"content": list(content), "stop_reason": stop_reason, **more}


def reply_with(repo, server, body, *cases, **more):
    server.answer = lambda _: Raw(200, body)
    config = server.config("openai" if "choices" in body else "anthropic")
    repo.commit({".syncd.yaml": config} | suite(*cases, **more))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (blocks(stop_reason="refusal"), "refused to answer"),
        (blocks(LYON, stop_reason="refusal", stop_details={"explanation": "Risky"}), ": Risky"),
        (blocks(), "gave no answer"),
        (blocks(THOUGHT), "only its thinking"),
        (blocks(LYON, CALL, stop_reason="max_tokens"), "cut short"),
        (anthropic("So far", "pause_turn"), "`pause_turn`"),
        (anthropic("So far", "model_context_window_exceeded"), "context window"),
        (openai(None, refusal="I will not."), "refused to answer: I will not."),
        (openai([{"type": "refusal", "refusal": "No."}]), "refused to answer: No."),
        (openai(None), "gave no answer"),
        (openai("", reasoning_content="Hm."), "only its thinking"),
        (openai("<think>Hm.</think>\n"), "only its thinking"),
        (openai("<think>Hm"), "in the middle of its thinking"),
        (openai("Let me look.", tool_calls=[{"id": "1"}]), "`tool_calls`"),
    ],
)
def test_a_reply_with_no_whole_answer_is_an_error(repo, server, body, words):
    reply_with(repo, server, body, HARMLESS)
    assert words in evaluate(repo, code=1)["runs"][0]["error"]


def test_a_case_may_ask_for_silence(repo, server):
    reply_with(repo, server, blocks(), case("a", {"equals": ""}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


@pytest.mark.parametrize(
    "body",
    [
        blocks(THOUGHT, {"type": "redacted_thinking", "data": "x"}, LYON),
        openai("Lyon", reasoning="Paris?"),
        openai([{"type": "thinking", "thinking": [{"type": "text", "text": "Paris?"}]}, LYON]),
        openai("<think>Paris?</think>\n\nLyon"),
    ],
)
def test_thinking_is_kept_apart_from_the_output(repo, server, body):
    reply_with(repo, server, body, CAPITAL)
    evaluate(repo)
    file = repo.syncd("failures", "s")["failures"][0]["transcript"]
    transcript = json.loads(Path(file).read_text())
    assert (transcript["thinking"], transcript["output"]) == ("Paris?", "Lyon")


@pytest.mark.parametrize(("keep", "expected"), [(False, [False, True]), (True, [True, False])])
def test_a_commands_thinking_is_graded_only_on_request(repo, keep, expected):
    subject = {"command": ["echo", "<think>Paris?</think>Lyon"], "keep_thinking": keep}
    repo.commit(suite(CAPITAL, subject=subject))
    assert verdicts(evaluate(repo)) == expected


def test_a_verdict_in_a_judges_thinking_does_not_count(repo, server):
    reply = f"Perhaps {verdict(True)}\n</think>\n{verdict(False)}"
    server.answer = lambda asked: reply if asked.is_for_the_judge else "Lyon"
    repo.commit(suite(case("a", "It names Paris")))
    assert verdicts(evaluate(repo)) == [False]
