"""A chain is a project of its own, beside the walk that a worktree has."""

import pytest

from tests.chains.building import PLAIN_PATH, chain, contract


@pytest.fixture
def repo(repo):
    repo.commit(chain(contract("a"), contract("b")) | PLAIN_PATH)
    return repo


def test_a_chain_is_idle_until_it_starts(repo):
    assert repo.syncd("next", "--project", "c")["status"] == "idle"


def test_start_does_not_choose_a_chain(repo):
    assert repo.syncd("start")["path"] == "p"


def test_a_worktree_keeps_its_walk_while_it_works_on_a_contract(repo):
    repo.commit(chain(contract("a")))
    repo.syncd("start")
    repo.syncd("claim", "c")
    assert repo.syncd("next")["step"] == "d"
    assert repo.syncd("next", "--project", "c")["step"] == "a"
    repo.commit({"a": "Made"})
    repo.syncd("done", "a")
    assert repo.syncd("next", "--project", "c")["status"] == "completed"
    assert repo.syncd("next")["step"] == "d"


def test_a_chain_has_no_state(repo):
    repo.syncd("claim", "c")
    assert repo.refused("state", "set", "k=1", "--project", "c")["code"] == "is-a-chain"


@pytest.mark.parametrize("command", [("done",), ("resolve", "--accept", "--reason", "Fine")])
@pytest.mark.parametrize("name", ["c", "c/"])
def test_a_chain_that_is_named_without_a_contract_lists_its_contracts(repo, command, name):
    repo.syncd("claim", "c/a")
    refusal = repo.refused(*command, name)
    assert refusal["code"] == "is-a-chain"
    assert refusal["hint"] == "write c/CONTRACT; it has a, b"


def test_a_step_may_share_a_chains_name(repo):
    repo.commit({"paths/p.yaml": {"steps": ["c"]}, "directives/c.yaml": {"description": "C"}})
    repo.syncd("claim", "c/a")
    visit = repo.syncd("start", "p")["visit"]
    assert repo.syncd("done", "c", "--visit", visit)["status"] == "completed"
    assert repo.syncd("done", "c", "--visit", visit)["status"] == "completed"
