import pytest

from tests.chains.building import PLAIN_PATH, chain, contract, deliver, specification


@pytest.fixture
def claim(repo):
    """The reply to `x`, who has claimed `c/a` for ten minutes. `b` depends on `a`."""
    repo.commit(chain(contract("a"), contract("b", "a")))
    return repo.syncd("claim", "c", "--agent", "x", "--lease", "10m")


@pytest.fixture
def other(repo, claim):
    return repo.worktree("other")


def test_a_claim_takes_the_first_ready_contract(claim):
    assert claim["project"] == "c"
    assert claim["step"] == "a"
    assert claim["ready"] == []


def test_another_worktree_cannot_claim_it_even_under_the_same_name(other):
    assert other.refused("claim", "c/a", "--agent", "x")["code"] == "already-claimed"


def test_a_contract_cannot_be_claimed_before_its_dependency_passes(other):
    assert other.refused("claim", "c/b")["code"] == "not-ready"


def test_claiming_again_renews_the_lease_of_the_same_visit(repo, claim, other, wait):
    wait(500)
    assert repo.syncd("claim", "c", "--agent", "x", "--lease", "600")["visit"] == claim["visit"]
    wait(500)
    assert other.syncd("claim", "c")["status"] == "waiting"
    wait(101)
    assert other.syncd("claim", "c")["step"] == "a"


def test_only_the_holder_can_hand_the_work_in(other):
    assert other.refused("done", "c/a")["code"] == "not-claimed"


def test_an_expired_claim_is_lost_once_another_takes_it_over(repo, other, wait):
    wait(601)
    other.syncd("claim", "c")
    assert repo.refused("done", "c/a")["code"] == "not-claimed"


def test_neither_expiry_nor_release_counts_as_a_failure(repo, other, wait):
    wait(601)
    other.syncd("claim", "c")
    assert other.syncd("claim", "c", "--release")["ready"] == ["a"]
    assert repo.syncd("claim", "c")["contract"]["failures"] == 0


def test_a_path_with_steps_cannot_be_claimed(repo):
    repo.commit(PLAIN_PATH)
    assert repo.refused("claim", "p")["code"] == "not-a-chain"


def test_a_claim_names_the_commits_that_it_builds_on(repo):
    repo.commit(chain(contract("a"), contract("b", "a")))
    other = repo.worktree("other")
    commit = deliver(repo, "c/a")["contract"]["commit"]
    builds_on = other.syncd("claim", "c")["contract"]["builds_on"]
    assert builds_on == [{"contract": "a", "commit": commit, "present": False, "fetched": True}]
    other.git("merge", "-q", commit)
    assert other.syncd("claim", "c")["contract"]["builds_on"][0]["present"]


def with_dependency(status):
    dependency = {"id": "D", "name": "OAuth app", "status": status, "required_by": ["R"]}
    return specification({"R": {}}, external_dependencies=[dependency])


@pytest.fixture
def early_claim(repo):
    """The reply to a claim on a contract whose external dependency is pending."""
    needy = contract("a", requirement_ids=["R"])
    repo.commit(with_dependency("pending") | chain(needy, specification="spec"))
    return repo.syncd("claim", "c")


def test_a_contract_waits_for_its_external_dependency(early_claim):
    assert early_claim["status"] == "waiting"
    assert "a waits for OAuth app (D), which is pending" in early_claim["why"]


def test_a_dependency_that_becomes_available_at_head_needs_no_refresh(repo, early_claim):
    repo.commit(with_dependency("available"))
    reply = repo.syncd("claim", "c")
    assert reply["step"] == "a"
    assert reply["outdated"] is False
