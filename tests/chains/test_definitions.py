"""Checking, planning, covering, drawing and reviewing chains."""

import json
import random
import re

import pytest

from tests.chains.building import chain, criterion, deliver, specification
from tests.repos import public_data

SPEC = specification(
    {"R1": {"priority": "must"}, "R2": {"parent_id": "R1"}, "R3": {}},
    [criterion("A1", {"file_exists": "a"}, "R1"), criterion("A2", None, "R2")],
)
A, B = (
    {"id": "a", "requirement_ids": ["R1"]},
    {"id": "b", "requirement_ids": ["R2", "R3"], "depends_on": ["a"]},
)


@pytest.mark.parametrize(
    ("contracts", "expected"),
    [
        ([A, B], []),
        (
            [A | {"depends_on": ["x"]}, B, {"id": "x", "depends_on": ["b"]}],
            [("cycle", "error", "a -> x -> b -> a")],
        ),
        ([A, B | {"depends_on": ["z"]}], [("unknown-reference", "error", "no contract `z`")]),
        (
            [A, B | {"requirement_ids": ["R2", "R4"]}],
            [("unknown-reference", "error", "no requirement `R4`")],
        ),
        ([A, B | {"criteria": ["A9"]}], [("unknown-reference", "error", "no criterion `A9`")]),
        ([A, B, A], [("duplicate-name", "error", "a contract `a`")]),
        (
            [A, B | {"requirement_ids": ["R2"]}],
            [("uncovered-requirement", "warning", "requirement R3")],
        ),
        ([B | {"depends_on": []}], [("uncovered-requirement", "error", "criterion A1")]),
        ([A, B | {"criteria": []}], [("uncovered-requirement", "warning", "criterion A2")]),
        (
            [{"id": "b", "requirement_ids": ["R3"]}],
            [("uncovered-requirement", "error", "R1"), ("uncovered-requirement", "warning", "R2")],
        ),
        ([A, B, {"id": "s", "chain": "c"}], [("cycle", "error", "c -> c")]),
        ([A, B, {"id": "s", "chain": "p"}], [("unknown-reference", "error", "`p` is not a chain")]),
    ],
)
def test_check_finds_what_is_wrong_with_a_chain(repo, contracts, expected):
    repo.write(
        SPEC
        | chain(*contracts, specification="spec")
        | {"directives/d.yaml": "description: D\n", "paths/p.yaml": "steps: [d]\n"}
    )
    found = repo.diagnostics()
    assert [(one["code"], one["severity"]) for one in found] == [one[:2] for one in expected]
    assert all(words in one["message"] for one, (*_, words) in zip(found, expected, strict=True))


def random_specification(chance):
    names = [f"R{number}" for number in range(chance.randint(1, 6))]
    requirements = {
        name: {"priority": "must", "title": chance.choice(["Same", "end", "\u65b0", name])}
        | ({"parent_id": chance.choice(names[:place])} if place and chance.random() < 0.5 else {})
        for place, name in enumerate(names)
    }
    criteria = [
        criterion(
            f"A{number}",
            requirement_ids=chance.sample(names, chance.randint(0, min(3, len(names)))),
        )
        for number in range(4)
    ]
    return names, specification(requirements, criteria)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_plan_writes_passes_check_and_gives_each_criterion_one_owner(repo, server, seed):
    chance = random.Random(seed)
    names, files = random_specification(chance)
    ids = ["One thing", "two", "two", "end", "../x", "R0"]
    groups = [
        {
            "id": name,
            "requirement_ids": chance.sample([*names, "R9"], 1),
            "depends_on": chance.sample([*ids, "nobody"], 2),
        }
        for name in chance.sample(ids, 4)
    ]
    server.answer = lambda _: json.dumps({"contracts": groups})
    repo.write(files)
    for name, options in (("plain", []), ("asked", ["--model", "subject"])):
        repo.syncd("plan", "spec", "--name", name, *options)
        owned = repo.column(
            "select acceptance_criteria from chain_contract_definitions where chain_id = ?",
            name,
            "--worktree",
        )
        assert sorted(one["id"] for listed in owned for one in json.loads(listed)) == [
            "A0",
            "A1",
            "A2",
            "A3",
        ]
    assert [one for one in repo.diagnostics() if "has no criteria" not in one["message"]] == []


def test_plan_follows_a_models_grouping_and_never_overwrites_or_writes_nonsense(repo, server):
    repo.write(SPEC)
    server.answer = lambda _: "I would rather not."
    assert repo.refused("plan", "spec", "--model", "subject")["code"] == "bad-plan"
    groups = [
        {"id": "rest", "requirement_ids": ["R3"], "depends_on": ["core"]},
        {"id": "core", "requirement_ids": ["R1", "R2"]},
    ]
    server.answer = lambda _: json.dumps({"contracts": groups})
    assert repo.syncd("plan", "spec", "--model", "subject")["contracts"] == ["core", "rest"]
    assert repo.refused("plan", "spec")["code"] == "already-there"


@pytest.fixture
def under_way(repo):
    repo.commit(SPEC | chain(A, B, specification="spec"))
    repo.git("checkout", "-qb", "topic")
    deliver(repo, "c/a")
    deliver(repo, "c/b", {"b": "@team <b>|"}, code=1)
    return repo


def test_coverage_traces_each_requirement_to_its_evidence_and_verifies_at_head(under_way):
    def rows(*options, code=0):
        found = under_way.syncd("coverage", "c", *options, code=code)
        return found["met"], [
            (one["requirement"], one["contract"], one["verdict"], one["verified"])
            for one in found["rows"]
        ]

    assert rows() == (
        [],
        [
            ("R1", "a", "passed", None),
            ("R2", "b", "failed", None),
            ("R3", "b", "not evaluated", None),
        ],
    )
    under_way.syncd("resolve", "c/b", "--accept", "--reason", "Fine for @team")
    assert (rows("--verify")[0], rows()[1][1][2]) == (["R1", "R2", "R3"], "overridden")
    assert (
        "| overridden | Test accepted it: Fine for @\u2060team |"
        in under_way.run("coverage", "c", "--format", "markdown").out
    )
    under_way.commit({"a": None})
    under_way.write({"a": "Not committed"})
    met, found = rows("--verify", code=1)
    assert (met, found[0]) == (["R2", "R3"], ("R1", "a", "passed", "failed"))


def test_a_chain_is_in_graph_status_log_and_report(under_way):
    assert (
        under_way.run("graph", "c").out
        == "c\n\n✓ a  passed\n    gate: A1\n✗ b  failed\n    after a\n    gate: A2\n"
    )
    assert re.findall(r"\w+ --> \w+", under_way.run("graph", "c", "--format", "mermaid").out) == [
        "start --> s1",
        "s2 --> finish",
        "s1 --> s2",
    ]
    assert (
        "c: active; 1 of 2 passed, 1 ready\n    b has failed, and is ready for rework"
        in under_way.run("status").out
    )
    assert [one["summary"].split()[0] for one in under_way.syncd("log", "c/b")] == [
        "evaluate",
        "submit",
        "claim",
    ]
    under_way.syncd("report", "--html", "out.html")
    assert "c meets 0 of 3 requirements of spec." in (under_way.path / "out.html").read_text()


def test_review_shows_gates_and_counts_their_weakening(under_way):
    under_way.syncd("resolve", "c/b", "--accept", "--reason", "Fine")
    easier = specification(
        {"R1": {}, "R2": {"parent_id": "R1"}, "R3": {}},
        [criterion("A2", None, "R2", description="Anything")],
    )
    under_way.commit(
        easier
        | chain(A | {"evaluation_enabled": False}, B, specification="spec", pass_threshold=0.5)
    )
    found = under_way.syncd("review", "main")
    assert sorted(one["text"] for one in found["weakened"]) == [
        "contract a: its gate is turned off",
        'criterion A1 is removed: "It has A1"',
        "criterion A2: description changed",
        "pass_threshold is now 0.5, not 0.8",
        "requirement R1: priority is now should, not must",
    ]
    assert [(one["step"], one["passed"]) for one in found["gates"]] == [("a", True), ("b", False)]
    assert [one["what"] for one in found["overrides"]] == ["accepted c/b"]
    assert "```mermaid" in under_way.run("review", "main", "--format", "markdown").out


def test_every_published_column_is_there(under_way):
    [file] = public_data("../background").glob("000*")
    parts = re.findall(
        r"(?:CREATE TABLE IF NOT EXISTS|ALTER TABLE) (\w+)(.*?);\n", file.read_text(), re.DOTALL
    )
    for table, text in parts:
        columns = re.findall(r"^(?:ADD COLUMN IF NOT EXISTS )?([a-z_]+) [A-Z]", text, re.MULTILINE)
        assert under_way.syncd("sql", f"select {', '.join(columns)} from {table}"), table
    assert len(parts) == 6


def test_a_criterion_that_only_a_spawning_contract_could_own_is_sent_to_the_spawned_chain(repo):
    spawning = chain({"id": "b", "chain": "sub", "requirement_ids": ["R1"]}, specification="spec")
    specified = specification({"R1": {}}, [criterion("A1", {"file_exists": "a"}, "R1")])
    repo.write(spawning | specified | chain({"id": "s"}, name="sub"))
    [found] = repo.syncd("check")["diagnostics"]
    assert "move A1 into sub" in found["hint"]
