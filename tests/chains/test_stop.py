import pytest

from tests.chains.building import chain, contract


@pytest.fixture
def stopped(repo):
    """The chain `c` was stopped while its contract `a` was claimed."""
    repo.commit(chain(contract("a"), contract("b"), contract("z")))
    repo.syncd("claim", "c/a")
    assert repo.syncd("stop", "--project", "c", "--reason", "Called off")["status"] == "stopped"
    return repo


def finish_claimed_work(repo):
    repo.commit({"a": "Made"})
    return repo.syncd("done", "c/a")


def test_a_chain_that_has_not_started_cannot_be_stopped(repo):
    repo.commit(chain(contract("a")))
    assert repo.refused("stop", "--project", "c")["code"] == "no-walk"


def test_the_holder_of_a_contract_is_told_of_the_stop(stopped):
    assert "a person stopped the chain" in stopped.syncd("claim", "c")["why"]


def test_a_stopped_chain_accepts_claimed_work(stopped):
    assert finish_claimed_work(stopped)["contract"]["status"] == "passed"


def test_a_stopped_chain_hands_out_nothing(stopped):
    finish_claimed_work(stopped)
    reply = stopped.syncd("claim", "c")
    assert reply["status"] == "stopped"
    assert reply["ready"] == []
    assert reply["contract"] is None
    assert stopped.refused("claim", "c/b")["code"] == "not-ready"


def test_a_stopped_chain_is_shown_as_stopped(stopped):
    assert stopped.syncd("coverage", "c")["status"] == "stopped"
    assert "stopped it" in stopped.run("coverage", "c").out
    assert "`syncd start c`" in stopped.run("graph", "c").out
    assert stopped.column("select status from chains") == ["stopped"]
    assert "stop: Called off" in stopped.run("log", "project:c").out


def test_status_leaves_a_stopped_chain_out(stopped):
    assert stopped.syncd("status")["chains"] == []


def test_start_lets_a_stopped_chain_go_on(stopped):
    finish_claimed_work(stopped)
    assert stopped.syncd("start", "c")["ready"] == ["b", "z"]


def test_work_that_fails_in_a_stopped_chain_is_not_told_to_claim_again(stopped):
    stopped.commit({"other": "Made"})
    output = stopped.run("done", "c/a").out
    assert "fail " in output
    assert "`syncd start c`" in output
    assert "syncd claim" not in output
