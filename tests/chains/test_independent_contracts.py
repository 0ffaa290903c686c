import pytest

from tests.chains.building import chain, contract, deliver

CHECK = contract("check", "code", independent_of=["code"])


@pytest.fixture
def coded(repo, be):
    repo.commit(chain(contract("code"), CHECK, contract("docs")))
    be("ann")
    deliver(repo, "c/code")
    return repo


def test_the_coder_cannot_claim_the_check(coded):
    assert coded.refused("claim", "c/check")["code"] == "same-agent"


def test_another_name_for_the_claim_changes_nothing(coded):
    assert coded.refused("claim", "c/check", "--agent", "bob")["code"] == "same-agent"


def test_a_claim_passes_over_the_check(coded):
    assert coded.syncd("claim", "c")["step"] == "docs"


def test_the_coder_waits_when_only_the_check_is_left(coded):
    deliver(coded, "c/docs")
    reply = coded.syncd("claim", "c")
    assert reply["status"] == "waiting"
    assert "another agent must do check" in reply["why"]


def test_another_agent_may_check(coded, be):
    be("bob")
    assert deliver(coded, "c/check")["contract"]["status"] == "passed"


def test_the_holder_sees_the_rule(coded, be):
    be("bob")
    assert coded.syncd("claim", "c")["directive"]["independent_of"] == ["code"]


def test_the_coder_cannot_hand_in_the_check_of_another(coded, be):
    be("bob")
    coded.syncd("claim", "c/check")
    be("ann")
    assert coded.refused("done", "c/check", "--agent", "bob")["code"] == "same-agent"


def test_a_holder_who_has_since_coded_is_refused_whoever_hands_in(repo, be):
    repo.commit(chain(contract("code"), contract("check", independent_of=["code"])))
    be("ann")
    repo.syncd("claim", "c/check")
    deliver(repo, "c/code")
    be("bob")
    assert repo.refused("done", "c/check", "--agent", "ann")["code"] == "same-agent"


def test_an_earlier_holder_counts(repo, be):
    repo.commit(chain(contract("code"), CHECK))
    be("ann")
    repo.syncd("claim", "c/code")
    repo.syncd("claim", "c/code", "--release")
    be("bob")
    deliver(repo, "c/code")
    be("ann")
    assert repo.refused("claim", "c/check")["code"] == "same-agent"


def test_work_in_a_spawned_chain_counts(repo):
    repo.commit(chain({"id": "code", "chain": "sub"}, CHECK) | chain(contract("part"), name="sub"))
    repo.syncd("start", "c")
    deliver(repo, "sub/part")
    assert repo.refused("claim", "c/check")["code"] == "same-agent"


def test_a_spawned_chain_is_held_to_the_rule(repo):
    check = {"id": "check", "chain": "sub", "depends_on": ["code"], "independent_of": ["code"]}
    repo.commit(chain(contract("code"), check) | chain(contract("part"), name="sub"))
    deliver(repo, "c/code")
    assert repo.refused("claim", "sub/part")["code"] == "same-agent"


def test_check_reports_an_unknown_contract(repo):
    repo.commit(chain(contract("check", independent_of=["code"])))
    [found] = repo.syncd("check", code=1)["diagnostics"]
    assert found["code"] == "unknown-reference"


def test_dropping_the_rule_is_a_weakening(repo):
    repo.commit(chain(contract("code"), CHECK))
    repo.commit(chain(contract("code"), contract("check", "code")))
    [weakening] = repo.syncd("review", "HEAD~1")["weakened"]
    assert "independent of code" in weakening["text"]
