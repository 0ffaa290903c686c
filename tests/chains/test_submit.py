"""Handing a contract in, and reworking it."""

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
from tests.repos import eventually


def test_handing_in_the_same_visit_again_is_only_a_repeat(repo):
    repo.commit(chain(contract("a")))
    visit = repo.syncd("claim", "c")["visit"]
    repo.commit({"a": "Made"})
    assert "repeated" not in repo.syncd("done", "a", "--visit", visit)
    assert repo.syncd("done", "a", "--visit", visit)["repeated"] is True


def test_an_agent_named_by_the_environment_cannot_spend_anothers_try(repo, monkeypatch):
    repo.commit(chain(contract("a")))
    repo.syncd("claim", "c", "--agent", "one")
    monkeypatch.setenv("SYNCD_AGENT", "two")
    assert repo.refused("done", "c/a", "--outcome", "failure")["code"] == "not-claimed"


def test_a_file_that_a_check_looks_for_must_be_committed(repo):
    repo.commit(chain(checked("a", {"file_exists": "helper"}, deliverables=["a"])))
    repo.syncd("claim", "c/a")
    repo.commit({"a": "Made"})
    repo.write({"helper": "Made"})
    assert repo.refused("done", "c/a")["files"] == ["helper"]
    assert statuses(repo) == {"a": "pending"}


@pytest.mark.parametrize("who", ["the holder", "another"])
def test_a_process_killed_while_evaluating_is_recovered_from(repo, tmp_path, wait, who):
    mark = tmp_path / "mark"
    hang_once = f"test -f {mark} && exit; touch {mark}; while kill -0 $PPID; do sleep 0.1; done"
    repo.commit(chain(gated(criterion("slow", {"command": ["sh", "-c", hang_once]}))))
    other = repo.worktree("other")
    repo.syncd("claim", "c")
    child = repo.spawn("done", "c/a")
    eventually(mark.exists)
    assert statuses(repo) == {"a": "evaluating"}
    assert repo.refused("done", "c/a")["code"] == "being-evaluated"
    child.kill()
    child.communicate()
    assert other.syncd("claim", "c")["status"] == "waiting"

    finisher = repo
    if who == "another":
        wait(3601)
        other.syncd("claim", "c/a")
        finisher = other
    reply = finisher.syncd("done", "c/a")
    assert reply["status"] == "completed"
    assert reply["contract"]["failures"] == 0


@pytest.fixture
def half_done(repo):
    """The work for `c/a` has met its first criterion, and failed on its second."""
    repo.commit(chain(gated(criterion("first"), criterion("second"))))
    deliver(repo, "c/a", {"a": "first"}, code=1)
    return repo


def fail_again(repo):
    return deliver(repo, "c/a", {}, code=1)


def test_rework_gets_the_evidence(half_done):
    assert statuses(half_done) == {"a": "failed"}
    reply = half_done.syncd("claim", "c")
    instructions = reply["directive"]["rework_instructions"]
    assert "- second: It has second\n  It lacks second." in instructions
    assert [result["passed"] for result in evaluation(reply)["criteria_results"]] == [True, False]
    assert statuses(half_done) == {"a": "rework"}


def test_the_fourth_failure_escalates(half_done):
    replies = [fail_again(half_done) for _ in range(3)]
    assert [reply["contract"]["status"] for reply in replies] == ["failed", "failed", "escalated"]
    assert half_done.refused("claim", "c/a")["code"] == "not-ready"


def test_a_rejection_gives_one_more_try_where_a_retry_forgets_the_failures(half_done):
    for _ in range(3):
        fail_again(half_done)
    half_done.syncd("resolve", "c/a", "--reject", "--reason", "Once more")
    assert fail_again(half_done)["status"] == "escalated"
    reply = half_done.syncd("resolve", "c/a", "--retry", "--reason", "Say second")
    assert reply["contract"]["failures"] == 0
    # The diff is still that since the first claim, so the first criterion goes on passing.
    assert evaluation(deliver(half_done, "c/a", {"b": "second"}))["number"] == 6
