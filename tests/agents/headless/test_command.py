import json

import atif
import pytest

from syncd.agents.headless.conversation import Ending

WRITE = 'cp own.json "$SYNCD_TRAJECTORY"'


def build_own(**changes):
    call = {"tool_call_id": "1", "function_name": "run", "arguments": {"command": "make"}}
    reply = {
        "step_id": 2,
        "source": "agent",
        "message": "Mended.",
        "tool_calls": [call],
        "metrics": {"prompt_tokens": 1000, "completion_tokens": 100},
    }
    trajectory = {
        "schema_version": "ATIF-v1.8",
        "agent": {"name": "mine", "version": "2.0", "model_name": "gpt-4.1"},
        "steps": [{"step_id": 1, "source": "user", "message": "Mend it."}, reply],
    }
    return json.dumps(trajectory | changes)


def test_a_command_gets_the_prompt_on_stdin(talk):
    prompt = "--help $(touch owned) `id` \u2603"
    conversation = talk.run_script("cat", prompt)
    assert (conversation.ending, conversation.output) == (Ending.FINISHED, prompt)


def test_a_command_gets_the_variables(talk):
    variables = {"SYNCD_AGENT": "own/1", "SYNCD_TRUST": "rev:main"}
    conversation = talk.run_script("echo $SYNCD_AGENT $SYNCD_TRUST", variables=variables)
    assert conversation.output == "own/1 rev:main"


def test_the_approved_script_runs_in_another_worktree(talk, repo):
    repo.commit({"agent.sh": "echo approved in $(basename $PWD)"})
    talk.approve(own={"command": ["sh", "agent.sh"]})
    other = repo.worktree("other")
    other.write({"agent.sh": "echo changed"})
    assert talk.run("own", folder=str(other.path)).output == f"approved in {other.path.name}"


def test_a_command_that_fails_is_quoted(talk):
    conversation = talk.run_script("echo so far; echo no luck >&2; exit 3")
    assert conversation.ending == Ending.FAILED
    assert (conversation.problem, conversation.output) == ("own exited with 3: no luck", "so far")


def test_a_command_that_cannot_start_is_unavailable(talk):
    talk.approve(own={"command": ["./no-such-file"]})
    assert talk.run("own").ending == Ending.UNAVAILABLE


def test_a_command_with_no_trajectory_has_an_unknown_cost(talk):
    trajectory = talk.run_script("echo done").trajectory
    assert trajectory.to_json()["final_metrics"]["total_cost_usd"] is None


def test_a_command_with_no_trajectory_has_unknown_calls(talk):
    trajectory = talk.run_script("echo done").trajectory
    atif.Trajectory.model_validate(trajectory.to_json())
    assert not trajectory.has_known_calls


def test_a_commands_own_trajectory_is_kept(talk, repo):
    repo.write({"own.json": "\ufeff" + build_own()})
    trajectory = talk.run_script(WRITE).trajectory
    atif.Trajectory.model_validate(trajectory.to_json())
    assert [call.function_name for call in trajectory.list_calls()] == ["run"]


def test_tokens_with_no_cost_are_priced_as_an_estimate(talk, repo):
    repo.write({"own.json": build_own()})
    conversation = talk.run_script(WRITE)
    assert conversation.cost == pytest.approx(1000 * 2e-6 + 100 * 8e-6)
    assert conversation.is_cost_estimated


def test_a_cost_that_the_command_gives_is_no_estimate(talk, repo):
    repo.write({"own.json": build_own(final_metrics={"total_cost_usd": 0.5})})
    conversation = talk.run_script(WRITE)
    assert (conversation.cost, conversation.is_cost_estimated) == (0.5, False)


def test_a_model_with_no_price_has_an_unknown_cost(talk, repo):
    agent = {"name": "mine", "version": "2.0", "model_name": "home-made"}
    repo.write({"own.json": build_own(agent=agent)})
    assert talk.run_script(WRITE).cost is None


def test_a_limit_on_cost_ends_a_command_that_reports_as_it_goes(talk, repo):
    repo.write({"own.json": build_own(final_metrics={"total_cost_usd": 0.5})})
    conversation = talk.run_script(f"{WRITE}; sleep 600", max_cost=0.4)
    assert (conversation.ending, conversation.cost) == (Ending.OVER_BUDGET, 0.5)


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[" * 100_000,
        build_own(steps=[]),
        build_own(surplus=1),
        build_own(steps=[{"step_id": 2, "source": "user", "message": ""}]),
        build_own(final_metrics={"total_cost_usd": -1}),
    ],
    ids=["cut off", "deep", "no steps", "unknown key", "gap", "negative cost"],
)
def test_a_trajectory_that_is_not_atif_fails_the_conversation(talk, repo, content):
    repo.write({"own.json": content})
    conversation = talk.run_script(f"{WRITE}; echo done")
    assert (conversation.ending, conversation.output) == (Ending.FAILED, "done")
    assert "is not ATIF" in conversation.problem


def test_a_pipe_in_place_of_the_trajectory_is_not_waited_for(talk):
    assert talk.run_script('mkfifo "$SYNCD_TRAJECTORY"').ending == Ending.FAILED
