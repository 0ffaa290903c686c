"""What only a person may decide about a contract."""

import pytest

from syncd.mcp.tools import TOOLS
from tests.chains.building import MANUAL, chain, contract, criterion, deliver, gated, statuses
from tests.mcp.clients import agent_in


@pytest.fixture
def agent(repo):
    with agent_in(repo) as agent:
        yield agent


@pytest.mark.parametrize(
    ("decision", "status", "failures", "passed"),
    [("accept", "passed", 0, 1), ("reject", "failed", 1, 0), ("retry", "failed", 0, None)],
)
def test_a_manual_criterion_waits_for_a_person(repo, decision, status, failures, passed):
    repo.commit(chain(gated(criterion("made", {"file_exists": "a"}, weight=99), MANUAL)))
    assert deliver(repo, "c/a", {}, code=1)["contract"]["status"] == "failed"
    repo.syncd("resolve", "c/a", "--retry", "--reason", "Make it")
    assert deliver(repo, "c/a")["status"] == "waiting"
    assert repo.syncd("claim", "c")["status"] == "waiting"

    decided = repo.syncd("resolve", "c/a", f"--{decision}", "--reason", "I read it")["contract"]
    assert decided["status"] == status
    assert decided["failures"] == failures
    query = "select passed from contract_evaluations where evaluation_number = 2"
    assert repo.column(query) == [passed]


def test_resolving_a_contract_refuses_a_report_that_would_be_lost(repo):
    repo.commit(chain(contract("a")))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    refusal = repo.refused("resolve", "c/a", "--accept", "--reason", "Fine", "--set", "x=1")
    assert refusal["code"] == "bad-report"
    assert statuses(repo) == {"a": "failed"}


@pytest.mark.parametrize("decision", ["--accept", "--retry", "--reject"])
def test_accepting_failed_work_says_so_under_its_evaluation(repo, decision):
    repo.commit(chain(contract("a", max_retries=0)))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    assert "accepted" not in repo.run("next", "--project", "c").out
    ran = repo.run("resolve", "c/a", decision, "--reason", "Fine")
    assert ran.code == 0
    assert ("A person accepted the work" in ran.out) == (decision == "--accept")


def test_an_agent_cannot_end_a_wait_by_refreshing_from_a_laxer_chain(repo, agent):
    repo.commit(chain(gated(MANUAL)))
    deliver(repo, "c/a")
    repo.commit(chain(gated(MANUAL), evaluation_enabled=False))
    assert "only a person" in agent.refused("start", path="c", refresh=True)["message"]
    assert statuses(repo) == {"a": "waiting"}
    assert "a no longer waits for a person" in repo.run("start", "c", "--refresh").err


def test_an_agent_has_no_tool_to_resolve():
    assert "resolve" not in TOOLS


def test_an_agents_tools_cannot_accept_its_own_escalation(repo, agent):
    repo.commit(chain(contract("a"), max_retries=0))
    agent.call("claim", chain="c")
    assert agent.call("done", step="c/a")["status"] == "escalated"
    repo.commit({"a": "Made"} | chain(contract("a"), evaluation_enabled=False))

    assert agent.call("start", path="c", refresh=True)["status"] == "escalated"
    assert agent.call("start", path="c", reason="Afresh")["status"] == "escalated"
    assert agent.call("claim", chain="c", agent="another")["status"] == "escalated"
    for tool, arguments in (
        ("claim", {"chain": "c/a"}),
        ("claim", {"chain": "c/a", "release": True}),
        ("done", {"step": "c/a"}),
        ("set_state", {"set": {"passed": True}, "project": "c"}),
    ):
        assert agent.refused(tool, **arguments)["code"] not in ("internal", "bad-arguments")
    assert statuses(repo) == {"a": "escalated"}
