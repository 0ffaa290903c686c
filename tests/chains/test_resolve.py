"""What only a person may decide about a contract."""

from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.mcp.arguments import read_arguments
from syncd.mcp.call import Caller, Request
from syncd.mcp.progress import Progress
from syncd.mcp.tools import TOOLS
from syncd.mcp.worktrees import Choice
from tests.chains.building import MANUAL, chain, contract, criterion, deliver, gated, statuses


@pytest.fixture
def agent(repo):
    """Call a tool as an agent does."""
    location = locate(str(repo.path))

    def call(name, **arguments):
        tool = TOOLS[name]
        request = Request(tool, read_arguments(tool, arguments), None, Choice(location))
        return caller.call(request, Progress())

    with closing(Caller(location)) as caller:
        yield call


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
    with pytest.raises(syncd.Refusal, match="only a person"):
        agent("start", path="c", refresh=True)
    assert statuses(repo) == {"a": "waiting"}
    assert "a no longer waits for a person" in repo.run("start", "c", "--refresh").err


def test_an_agent_has_no_tool_to_resolve():
    assert "resolve" not in TOOLS


def test_an_agents_tools_cannot_accept_its_own_escalation(repo, agent):
    repo.commit(chain(contract("a"), max_retries=0))
    agent("claim", chain="c")
    assert agent("done", step="c/a")["status"] == "escalated"
    repo.commit({"a": "Made"} | chain(contract("a"), evaluation_enabled=False))

    assert agent("start", path="c", refresh=True)["status"] == "escalated"
    assert agent("start", path="c", reason="Afresh")["status"] == "escalated"
    assert agent("claim", chain="c", agent="another")["status"] == "escalated"
    for tool, arguments in (
        ("claim", {"chain": "c/a"}),
        ("claim", {"chain": "c/a", "release": True}),
        ("done", {"step": "c/a"}),
        ("set_state", {"set": {"passed": True}, "project": "c"}),
    ):
        with pytest.raises(syncd.Refusal):
            agent(tool, **arguments)
    assert statuses(repo) == {"a": "escalated"}
