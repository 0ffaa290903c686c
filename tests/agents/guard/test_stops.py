import os
import time

import pytest

from tests.agents.guard.talk import Talk, words


@pytest.fixture
def walking(talk):
    """A conversation that has started a walk in this turn."""
    talk.prompt("Mend the total.")
    talk.syncd("start", "fix")
    return talk


def count_refusals(talk):
    return sum(bool(talk.stop()) for _ in range(5))


def test_a_stop_is_refused_while_the_conversations_walk_is_active(walking):
    assert "`syncd done red`" in words(walking.stop())


def test_a_stop_is_refused_three_times_at_most(walking):
    assert count_refusals(walking) == 3


def test_progress_begins_the_count_again(walking, shop):
    count_refusals(walking)
    shop.red()
    assert count_refusals(walking) == 3


def test_each_conversation_has_its_own_count(walking, shop):
    other = Talk(shop, conversation="two")
    other.syncd("done", "red", "--outcome", "failure")
    assert [count_refusals(walking), count_refusals(other)] == [3, 3]


def test_a_conversation_with_no_walk_may_stop(talk):
    assert talk.stop() == {}


def test_another_conversations_walk_keeps_nobody(walking, shop):
    other = Talk(shop, conversation="two")
    other.edit("tests/cart.sh")
    assert other.stop() == {}


def test_a_persons_walk_keeps_nobody(talk, shop):
    shop.syncd("start", "fix")
    assert talk.stop() == {}


def test_a_record_of_the_shell_is_known_for_the_conversations(talk, shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", talk.conversation)
    shop.syncd("start", "fix")
    assert talk.stop()


def test_a_name_in_the_environment_is_the_conversations(talk, shop, be):
    be("builder")
    shop.syncd("start", "fix")
    assert talk.stop()


def test_a_named_projects_walk_counts(talk):
    talk.syncd("start", "fix", "--project", "cart")
    assert "`syncd done red --project cart`" in words(talk.stop())


def test_a_walk_counts_after_the_agent_has_left_its_worktree(walking, shop):
    walking.folder = shop.worktree("other").path
    assert "--project repo-" in words(walking.stop())


def test_a_completed_walk_lets_the_agent_stop(walking, shop):
    shop.red()
    shop.green()
    assert walking.stop() == {}


def test_an_escalated_walk_lets_the_agent_stop(walking, shop):
    for _ in range(2):
        shop.run("done", "red", "--outcome", "failure")
    assert walking.stop() == {}


@pytest.mark.parametrize(
    "second_step",
    [
        "{directive: green, waits_for: approved == true}",
        "{directive: green, independent_of: [edit]}",
        "risky",
    ],
)
def test_a_step_that_is_someone_elses_lets_the_agent_stop(talk, shop, second_step):
    shop.commit(
        {
            "directives/risky.yaml": "{description: Risky., confidence_threshold: 0.9}",
            "paths/other.yaml": f"{{confidence: 0.5, steps: [edit, {second_step}]}}",
        }
    )
    talk.syncd("start", "other")
    talk.syncd("done", "edit")
    assert talk.stop() == {}


def test_a_turn_that_only_answers_a_question_may_stop(walking, shop):
    shop.write({"tests/cart.sh": "false\n"})
    walking.prompt("What does the test check?")
    walking.shell("cat tests/cart.sh")
    walking.call_next()
    assert walking.stop() == {}


@pytest.mark.parametrize("file", ["tests/cart.sh", "src/cart.py"])
def test_a_turn_that_tries_an_edit_may_not_stop(walking, file):
    walking.prompt()
    walking.edit(file)
    assert walking.stop()


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_turn_that_edits_through_the_shell_may_not_stop(walking, shop, is_committed):
    walking.prompt()
    shop.write({"tests/cart.sh": "false\n"})
    os.utime(shop.path / "tests/cart.sh", (time.time(), time.time()))  # The disk's clock lags.
    if is_committed:
        shop.commit()
    assert walking.stop()


@pytest.mark.parametrize("client", ["gemini", "copilot"])
def test_a_refusal_that_comes_back_as_a_prompt_is_no_new_turn(shop, client):
    talk = Talk(shop, client)
    talk.syncd("start", "fix")
    talk.prompt(talk.stop()["reason"])
    assert talk.stop()


@pytest.mark.parametrize(("kind", "is_refused"), [("subagent", False), ("shell", True)])
def test_claude_may_pause_for_a_subagent(walking, kind, is_refused):
    assert bool(walking.stop(background_tasks=[{"type": kind}])) == is_refused


def test_cursor_is_not_sent_back_after_the_user_aborts(shop):
    talk = Talk(shop, "cursor")
    talk.syncd("start", "fix")
    assert talk.stop(status="aborted") == {}


def test_a_refusal_that_cannot_be_counted_is_not_made(talk, shop):
    talk.syncd("start", "fix")
    (shop.path / ".git/syncd/guard").write_text("not a folder")
    assert talk.stop() == {}


@pytest.mark.parametrize("content", ["", "[]", '{"refusals": "three"}', '{"newer": 1}'])
def test_a_damaged_count_begins_again(walking, shop, content):
    [file] = (shop.path / ".git/syncd/guard").iterdir()
    file.write_text(content)
    assert count_refusals(walking) == 3


def test_under_a_run_a_stop_is_refused_until_the_step_is_reported(talk, assign):
    assign()
    talk.prompt()
    assert "you have not reported red" in words(talk.stop())


def test_under_a_run_a_contract_must_be_reported_too(talk, shop, claimed, assign):
    assign(position=shop.syncd("next", "--project", "shop"))
    assert talk.edit("src/cart.py") == {}
    assert "you have not reported cart" in words(talk.stop())


def test_under_a_run_the_next_step_keeps_nobody(talk, shop, assign):
    assign()
    shop.red()
    assert talk.stop() == {}
