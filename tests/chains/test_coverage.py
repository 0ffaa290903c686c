import pytest

from tests.chains.building import chain, checked, contract, deliver, verify


def summarise(row):
    return row["requirement"], row["contract"], row["verdict"], row["verified"]


@pytest.fixture
def accepted(under_way):
    """A person has accepted the contract that failed."""
    under_way.syncd("resolve", "c/b", "--accept", "--reason", "Fine for @team")
    return under_way


def test_coverage_traces_each_requirement_to_its_verdict(under_way):
    coverage = under_way.syncd("coverage", "c")
    assert coverage["met"] == []
    assert [summarise(row) for row in coverage["rows"]] == [
        ("R1", "a", "passed", None),
        ("R2", "b", "failed", None),
        ("R3", "b", "not evaluated", None),
    ]


def test_accepted_work_meets_its_requirements_as_overridden(accepted):
    assert accepted.syncd("coverage", "c", "--verify")["met"] == ["R1", "R2", "R3"]
    assert accepted.syncd("coverage", "c")["rows"][1]["verdict"] == "overridden"


def test_the_markdown_gives_the_reason_for_an_override_without_mentioning_anyone(accepted):
    markdown = accepted.run("coverage", "c", "--format", "markdown").out
    assert "| overridden | Test accepted it: Fine for @\u2060team |" in markdown


def test_verifying_reads_head_rather_than_the_work_tree(accepted):
    accepted.commit({"a": None})
    accepted.write({"a": "Not committed"})
    coverage = accepted.syncd("coverage", "c", "--verify", code=1)
    assert coverage["met"] == ["R2", "R3"]
    assert summarise(coverage["rows"][0]) == ("R1", "a", "passed", "failed")


@pytest.fixture
def renamed(repo):
    """The file that passed the gate as `a.py` is `alpha.py` at HEAD."""
    repo.commit(chain(checked("a", {"contains": "def alpha"})))
    deliver(repo, "c/a", {"a.py": "def alpha(): ...\n"})
    repo.git("mv", "a.py", "alpha.py")
    repo.commit()
    return repo


def test_verifying_follows_a_renamed_file(renamed):
    assert verify(renamed) == ["passed"]


def test_verifying_names_a_deleted_file(renamed):
    renamed.commit({"alpha.py": None})
    [row] = renamed.syncd("coverage", "c", "--verify", code=1)["rows"]
    assert row["verified"] == "failed"
    assert row["evidence"].endswith("HEAD lacks what was judged: a.py")


def test_verifying_a_chain_runs_the_checks_of_those_that_it_spawned(repo):
    repo.commit(
        chain({"id": "top", "chain": "mid"})
        | chain({"id": "m", "chain": "leaf"}, name="mid")
        | chain(contract("x"), contract("y"), name="leaf")
    )
    repo.syncd("claim", "c")
    deliver(repo, "leaf/x")
    deliver(repo, "leaf/y")
    assert verify(repo) == ["passed"]
    repo.commit({"x": None})
    [row] = repo.syncd("coverage", "c", "--verify", code=1)["rows"]
    assert row["verified"] == "failed"
    assert row["evidence"].startswith("At HEAD: mid/m: leaf/x made: ")
