"""Cases with turns, and a model's calls of tools."""

import json

import pytest

from tests.evals.suites import case, evaluate, python, stale, statuses, suite, verdicts
from tests.models import Raw, anthropic, as_usual, openai

APIS = ["openai", "anthropic"]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
WITH_TOOLS = {"model": "subject", "tools": [{"name": "weather", "parameters": SCHEMA}]}
USES_WEATHER = {"tool_used": {"name": "weather", "matching": "Oslo"}}


def call_weather(api, arguments='{"city": "Oslo"}'):
    if api == "openai":
        call = {"id": "c1", "function": {"name": "weather", "arguments": arguments}}
        return Raw(200, openai(None, "tool_calls", tool_calls=[call]))
    use = {"type": "tool_use", "id": "c1", "name": "weather", "input": json.loads(arguments)}
    return Raw(200, anthropic("", "tool_use") | {"content": [use]})


@pytest.mark.parametrize("api", APIS)
def test_a_model_gets_the_conversation_so_far(repo, server, api):
    repo.commit({".syncd.yaml": server.config(api)} | suite(case("a", turns=["and a"])))
    evaluate(repo)
    said = [message["content"] for message in server.asked[-1].body["messages"]]
    assert said[-3:] == ["say a", "Be brief.|say a", "and a"]


def test_the_last_reply_is_the_output(repo):
    repo.commit(suite(case("a", {"equals": "Be brief.|three"}, turns=["two", "three"])))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_the_first_turn_stands_for_a_missing_prompt(repo, server):
    repo.commit(suite({"id": "a", "turns": ["one", "two"], "assertions": [{"contains": "two"}]}))
    evaluate(repo)
    assert [asked.prompt for asked in server.asked] == ["one", "two"]


def test_tokens_are_summed_over_the_turns(repo):
    repo.commit(suite(case("a", {"max_tokens": 19}, {"max_tokens": 20}, turns=["two"])))
    assert verdicts(evaluate(repo)) == [False, True]


@pytest.mark.parametrize("subject", [{"model": "subject"}, {"command": ["echo", "Done"]}])
def test_the_judge_sees_every_turn(repo, server, subject):
    repo.commit(suite(case("a", "Is kind", turns=["the middle", "the end"]), subject=subject))
    evaluate(repo)
    assert "the middle" in server.asked[-1].prompt


def test_a_changed_turn_makes_the_case_stale(repo):
    repo.commit(suite(case("a", turns=["a"])))
    evaluate(repo)
    repo.commit(suite(case("a", turns=["a again"])))
    assert stale(repo) == {"a": ("run", "its turns changed")}


def test_each_turn_counts_as_a_call(repo):
    repo.commit(suite(case("a", turns=["b", "c"])))
    assert evaluate(repo, "--dry-run")["stale"][0]["calls"] == 3


def test_a_command_gets_the_conversation_as_json(repo):
    code = (
        "import json, sys; print(*(m['role'][0] + m['content'][0] for m in json.load(sys.stdin)))"
    )
    chat = case("a", {"equals": "us au ut"}, turns=["two"])
    repo.commit(suite(chat, subject={"command": python(code)}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_a_commands_turns_share_a_folder(repo):
    chat = case("a", {"equals": "x\nx"}, turns=["two"])
    repo.commit(suite(chat, subject={"command": ["sh", "-c", "echo x >> log; cat log"]}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


@pytest.mark.parametrize(
    ("api", "sent"),
    [
        ("openai", {"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}),
        ("anthropic", {"name": "weather", "input_schema": SCHEMA}),
    ],
)
def test_tools_are_offered_in_the_apis_format(repo, server, api, sent):
    server.answer = lambda _: call_weather(api)
    config = {".syncd.yaml": server.config(api)}
    repo.commit(config | suite(case("a", USES_WEATHER), subject=WITH_TOOLS))
    evaluate(repo)
    assert server.asked[0].body["tools"] == [sent]


@pytest.mark.parametrize("api", APIS)
def test_a_reply_of_calls_alone_can_be_asserted_on(repo, server, api):
    server.answer = lambda _: call_weather(api)
    tested = case("a", USES_WEATHER, {"tool_used": "clock"})
    repo.commit({".syncd.yaml": server.config(api)} | suite(tested, subject=WITH_TOOLS))
    assert verdicts(evaluate(repo)) == [True, False]


@pytest.mark.parametrize("arguments", ['{"city": "Oslo', '{"Oslo": NaN}', '{"Oslo": "\\ud800"}'])
def test_arguments_that_are_not_sound_json_are_still_recorded(repo, server, arguments):
    server.answer = lambda _: call_weather("openai", arguments)
    repo.commit(suite(case("a", USES_WEATHER), subject=WITH_TOOLS))
    assert statuses(evaluate(repo)) == {"a": "passed"}


@pytest.mark.parametrize(("api", "key"), [("openai", "tool_call_id"), ("anthropic", "tool_use_id")])
def test_a_call_gets_a_result_before_the_next_turn(repo, server, api, key):
    server.answer = lambda _: call_weather(api)
    chat = case("a", USES_WEATHER, turns=["again"])
    repo.commit({".syncd.yaml": server.config(api)} | suite(chat, subject=WITH_TOOLS))
    evaluate(repo)
    assert f'"{key}": "c1"' in json.dumps(server.asked[1].body["messages"][-2])


def test_a_model_that_calls_nothing_has_used_no_tool(repo, server):
    server.answer = as_usual
    repo.commit(suite(case("a", {"not": {"tool_used": "weather"}}), subject=WITH_TOOLS))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_offering_a_tool_makes_results_stale(repo):
    repo.commit(suite(case("a")))
    evaluate(repo)
    repo.commit(suite(case("a"), subject=WITH_TOOLS))
    assert stale(repo).keys() == {"a"}


def test_another_model_is_offered_the_suites_tools(repo, server):
    server.answer = lambda _: call_weather("openai")
    repo.commit(suite(case("a", USES_WEATHER), subject=WITH_TOOLS))
    evaluate(repo, "--with", "judge")
    assert "tools" in server.asked[0].body


def test_a_subagents_calls_are_kept_over_the_turns(repo):
    call = {"tool_call_id": "c1", "function_name": "weather", "arguments": {"city": "Oslo"}}
    step = {"step_id": 1, "source": "agent", "message": "Done"}
    own = {"schema_version": "ATIF-v1.7", "agent": {"name": "a", "version": "1"}, "steps": [step]}
    subagent = own | {"trajectory_id": "sub", "steps": [step | {"tool_calls": [call]}]}
    text = json.dumps(own | {"subagent_trajectories": [subagent]})
    code = f"import os; open(os.environ['SYNCD_TRAJECTORY'], 'w').write({text!r}); print('Done')"
    repo.commit(suite(case("a", USES_WEATHER, turns=["two"]), subject={"command": python(code)}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_another_agent_keeps_the_suites_timeout(repo):
    agents = {"slow": {"command": ["sleep", "20"]}}
    repo.write({".syncd.yaml": {"format": 1, "agents": agents}})
    repo.commit(suite(case("a"), subject={"agent": "claude", "timeout": 0.2}))
    assert "0.2" in repo.run("eval", "s", "--with", "slow").out
