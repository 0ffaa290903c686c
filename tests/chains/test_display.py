"""How other commands show a chain: graph, status, log, report, review and sql."""

import re

import pytest

from tests.chains.building import A, B, chain, contract, criterion, deliver, specification
from tests.repos import public_data


def test_graph_shows_each_contracts_status(under_way):
    expected = "c\n\n✓ a  passed\n    gate: A1\n✗ b  failed\n    after a\n    gate: A2\n"
    assert under_way.run("graph", "c").out == expected


def test_mermaid_draws_the_dependencies(under_way):
    diagram = under_way.run("graph", "c", "--format", "mermaid").out
    assert re.findall(r"\w+ --> \w+", diagram) == ["start --> s1", "s2 --> finish", "s1 --> s2"]


def test_status_names_the_contract_that_failed(under_way):
    expected = "c: active; 1 of 2 passed, 1 ready\n    b has failed, and is ready for rework"
    assert expected in under_way.run("status").out


def test_status_says_how_many_contracts_under_way_it_leaves_out(repo):
    repo.commit(chain(*(contract(f"a{number}") for number in range(11))))
    for number in range(11):
        repo.syncd("claim", "c", "--agent", f"agent{number}")
    assert "\n    and 1 more; --json lists them all\n" in repo.run("status").out


def test_the_log_lists_a_contracts_events_newest_first(under_way):
    events = [event["summary"].split()[0] for event in under_way.syncd("log", "c/b")]
    assert events == ["evaluate", "submit", "claim"]


def test_the_log_says_who_claimed_for_rework(repo):
    repo.commit(chain(contract("a")))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    repo.syncd("claim", "c", "--agent", "second")
    summaries = [event["summary"] for event in repo.syncd("log", "project:c")]
    second, first = [summary for summary in summaries if summary.startswith("claim")]
    assert second == "claim a by second, for rework"
    assert "rework" not in first


def test_the_report_has_the_chains_coverage(under_way):
    under_way.syncd("report", "--html", "out.html")
    assert "c meets 0 of 3 requirements of spec." in (under_way.path / "out.html").read_text()


@pytest.fixture
def weakened(under_way):
    """A person accepted the contract that failed, and then the chain was made easier."""
    under_way.syncd("resolve", "c/b", "--accept", "--reason", "Fine")
    easier_specification = specification(
        {"R1": {}, "R2": {"parent_id": "R1"}, "R3": {}},
        [criterion("A2", None, "R2", description="Anything")],
    )
    ungated = A | {"evaluation_enabled": False}
    easier_chain = chain(ungated, B, specification="spec", pass_threshold=0.5)
    under_way.commit(easier_specification | easier_chain)
    return under_way


def test_review_lists_each_weakening_of_a_gate(weakened):
    review = weakened.syncd("review", "main")
    assert sorted(weakening["text"] for weakening in review["weakened"]) == [
        "contract a: its gate is turned off",
        'criterion A1 is removed: "It has A1"',
        "criterion A2: description changed",
        "pass_threshold is now 0.5, not 0.8",
        "requirement R1: priority is now should, not must",
    ]


def test_review_shows_what_became_of_each_gate(weakened):
    review = weakened.syncd("review", "main")
    assert [(gate["step"], gate["passed"]) for gate in review["gates"]] == [
        ("a", True),
        ("b", False),
    ]
    assert [override["what"] for override in review["overrides"]] == ["accepted c/b"]


def test_review_draws_a_changed_chain(weakened):
    assert "```mermaid" in weakened.run("review", "main", "--format", "markdown").out


def test_every_published_column_is_there(under_way):
    [file] = public_data("../background").glob("000*")
    statement = r"(?:CREATE TABLE IF NOT EXISTS|ALTER TABLE) (\w+)(.*?);\n"
    tables = re.findall(statement, file.read_text(), re.DOTALL)
    for table, text in tables:
        columns = re.findall(r"^(?:ADD COLUMN IF NOT EXISTS )?([a-z_]+) [A-Z]", text, re.MULTILINE)
        assert under_way.syncd("sql", f"select {', '.join(columns)} from {table}"), table
    assert len(tables) == 6
