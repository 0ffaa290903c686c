"""The adapters, on what the real clients printed."""

import json

import atif
import pytest

from syncd.agents.headless.conversation import Ending
from syncd.agents.headless.side_files import LARGEST_TRAJECTORY
from tests.agents.harness.sandbox import CLIENTS
from tests.agents.headless.replay import load

each_client = pytest.mark.parametrize("client", CLIENTS)
SHELL_ARGS = {
    "claude": ("--allowedTools", "Bash"),
    "codex": ("--add-dir", ".git"),
    "gemini": ("--allowed-tools", "run_shell_command"),
    "opencode": ("--auto",),
    "copilot": ("--allow-tool", "shell"),
}


@pytest.fixture
def work(talk, replay, client):
    """It calls `next`, edits, is stopped by a hook, fails a command and loads a skill."""
    replay.play(client, "work")
    return talk.run(client)


def list_known_calls(conversation):
    return [call for call in conversation.trajectory.list_calls() if call.kind]


def cut_before_last_words(client):
    stream, session = load(client, "work")
    return [
        lines[: next((at for at, line in enumerate(lines) if "Mended." in line), 0)]
        for lines in (stream, session)
    ]


@each_client
def test_neither_a_hook_nor_a_failed_command_is_a_denial(work):
    assert (work.ending, work.output, work.denials) == (Ending.FINISHED, "Mended.", ())


@each_client
def test_the_trajectory_is_valid_atif(work):
    trajectory = atif.Trajectory.model_validate(work.trajectory.to_json())
    assert "unread_lines" not in trajectory.extra


@each_client
def test_calls_have_the_same_kinds_in_every_client(work, client):
    skill = "shell" if client == "codex" else "skill"
    assert [call.kind for call in list_known_calls(work)] == ["mcp", "edit", "edit", "shell", skill]


@each_client
def test_the_skill_that_was_loaded_is_named(work):
    assert [call.skill for call in list_known_calls(work)] == [None, None, None, None, "tidy"]


@each_client
def test_a_hooks_reason_is_the_result_of_its_call(work):
    blocked = list_known_calls(work)[2]
    results = [result for step in work.trajectory.steps for result in step.results]
    [result] = [result for result in results if result.source_call_id == blocked.tool_call_id]
    assert "Not this file" in result.content
    assert result.extra == {"is_error": True}


@each_client
def test_tokens_are_counted_once_for_each_reply(work):
    replies = len(work.trajectory.steps) - 1
    totals = work.trajectory.totals
    assert totals.total_prompt_tokens == 200 * replies
    assert totals.total_completion_tokens == 20 * replies


@each_client
def test_calls_are_told_as_they_happen(work, talk):
    told = [event.call for event in talk.events if event.kind == "call"]
    assert told == list(work.trajectory.list_calls())


@pytest.mark.parametrize("client", ["claude"])
def test_a_clients_own_cost_is_no_estimate(work):
    assert work.cost == json.loads(load("claude", "work")[0][-1])["total_cost_usd"]
    assert not work.is_cost_estimated


@pytest.mark.parametrize("client", ["codex", "gemini", "copilot"])
def test_tokens_are_priced_where_the_client_gives_no_cost(work):
    assert work.cost > 0
    assert work.is_cost_estimated


@pytest.mark.parametrize("client", ["opencode"])
def test_a_cost_of_zero_for_an_unknown_model_is_unknown(work):
    assert work.cost is None


@each_client
def test_a_denial_ends_the_conversation_with_the_args_to_add(talk, replay, client):
    replay.play(client, "shell-denied", then="sleep 600")
    conversation = talk.run(client)
    assert conversation.ending == Ending.DENIED
    assert [denial.args for denial in conversation.denials] == [SHELL_ARGS[client]]
    assert f"{{client: {client}, args: {json.dumps(SHELL_ARGS[client])}}}" in conversation.hint


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_a_denied_file_outside_the_worktree_names_its_folder(talk, replay, repo, client):
    replay.play(client, "outside-denied")
    [denial] = talk.run(client).denials
    assert denial.args[1] == str(repo.path.parent / "home")


def test_args_that_the_agent_has_are_not_named_again(talk, replay):
    replay.play("codex", "shell-denied")
    talk.approve(dev={"client": "codex", "args": ["--add-dir=.git", "-s", "workspace-write"]})
    hint = talk.run("dev").hint
    assert '["--sandbox", "danger-full-access"]' in hint
    assert "in place of its `-s`" in hint


def test_a_caller_may_let_the_agent_go_on_after_a_denial(talk, replay):
    replay.play("claude", "shell-denied")
    conversation = talk.run("claude", stops_at_denial=False)
    assert (conversation.ending, len(conversation.denials)) == (Ending.FINISHED, 1)


def test_a_denial_that_only_claudes_last_event_has_is_found(talk, replay):
    stream, _ = load("claude", "shell-denied")
    replay.install("claude", [line for line in stream if '"permission_denied"' not in line])
    assert talk.run("claude").ending == Ending.DENIED


def test_a_folder_that_gemini_does_not_trust_is_a_denial(talk, replay):
    replay.install("gemini", then="exit 55")
    assert [denial.args for denial in talk.run("gemini").denials] == [("--skip-trust",)]


@each_client
def test_a_client_whose_api_fails_is_unavailable(talk, replay, client):
    replay.play(client, "api-failed", then="exit 1")
    conversation = talk.run(client)
    assert conversation.ending == Ending.UNAVAILABLE
    assert conversation.problem.startswith(f"{client} got no answer: ")


def test_a_client_that_keeps_trying_its_api_is_given_up_on(talk, replay, monkeypatch):
    monkeypatch.setattr("syncd.agents.headless.adapters.client._PATIENCE_AT_FIRST", 0)
    stream, _ = load("codex", "api-failed")
    replay.install("codex", stream[:-1], then="sleep 600")
    assert talk.run("codex").ending == Ending.UNAVAILABLE


@each_client
def test_a_client_that_exits_before_any_reply_is_unavailable(talk, replay, client):
    replay.install(client, then=r"printf '\033[31mPlease log in.\033[0m\n' >&2; exit 41")
    conversation = talk.run(client)
    assert conversation.ending == Ending.UNAVAILABLE
    assert conversation.problem == f"{client} exited with 41: Please log in."


@each_client
def test_a_stream_that_is_cut_off_fails_with_what_was_read(talk, replay, client):
    stream, session = cut_before_last_words(client)
    replay.install(client, [*stream, '{"type": "assis'], session)
    conversation = talk.run(client)
    assert (conversation.ending, len(list_known_calls(conversation))) == (Ending.FAILED, 5)


@each_client
def test_a_limit_on_cost_ends_a_conversation_under_way(talk, replay, client):
    replay.install(client, *cut_before_last_words(client), then="sleep 600")
    talk.approve(dev={"client": client, "model": "openai/gpt-4.1"})
    conversation = talk.run("dev", max_cost=0.0001)
    assert conversation.ending == Ending.OVER_BUDGET
    assert conversation.cost > 0.0001


def test_codex_with_no_session_file_is_read_from_its_stream(talk, replay):
    replay.install("codex", load("codex", "work")[0])
    conversation = talk.run("codex")
    assert [call.kind for call in list_known_calls(conversation)] == ["mcp", "edit", "shell"]
    assert conversation.trajectory.totals.total_prompt_tokens == 1400


def test_a_secret_across_two_pieces_of_geminis_text_is_masked(talk, replay, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy-first-second")
    stream, _ = load("gemini", "work")
    pieces = [
        json.dumps({"type": "message", "role": "assistant", "content": piece}) + "\n"
        for piece in ("It is dummy-first", "-second.")
    ]
    replay.install("gemini", [stream[0], *pieces, stream[-1]])
    assert talk.run("gemini").output == "It is [masked]."


def test_lines_that_are_not_events_are_counted(talk, replay):
    stream, _ = load("claude", "work")
    replay.install("claude", ["Update available!\n", "[1]\n", *stream])
    conversation = talk.run("claude")
    assert conversation.ending == Ending.FINISHED
    assert conversation.trajectory.extra["unread_lines"] == 2


def test_a_line_too_long_to_hold_is_skipped(talk, replay):
    stream, _ = load("claude", "work")
    replay.install("claude", ["x" * 17 * 2**20 + "\n", *stream])
    conversation = talk.run("claude")
    assert (conversation.output, conversation.trajectory.extra["unread_lines"]) == ("Mended.", 1)


def test_a_conversation_without_end_fails_at_the_limit_of_a_trajectory(talk, replay):
    event = json.dumps({"type": "text", "part": {"text": "Again. " * 10_000}})
    replay.install("opencode", then=f"while :; do echo '{event}'; sleep 0.001; done")
    conversation = talk.run("opencode")
    assert conversation.ending == Ending.FAILED
    assert conversation.problem == "the conversation of opencode is over 32 MiB"
    assert len(json.dumps(conversation.trajectory.to_json())) < 1.1 * LARGEST_TRAJECTORY
