"""What `syncd check` says of a chain."""

import pytest

from tests.chains.building import PLAIN_PATH, SPEC, A, B, chain, criterion, specification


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
    repo.write(SPEC | chain(*contracts, specification="spec") | PLAIN_PATH)
    for diagnostic, (code, severity, words) in zip(repo.diagnostics(), expected, strict=True):
        assert diagnostic["code"] == code
        assert diagnostic["severity"] == severity
        assert words in diagnostic["message"]


def test_a_must_that_nothing_tests_is_a_warning(repo):
    contracts = [{"id": "a", "requirement_ids": ["R1"]}, {"id": "b", "requirement_ids": ["R2"]}]
    repo.write(specification({"R1": {"priority": "must"}, "R2": {}}))
    repo.write(chain(*contracts, specification="spec"))
    [diagnostic] = repo.diagnostics()
    assert diagnostic["severity"] == "warning"
    assert "must requirement R1" in diagnostic["message"]


def test_a_criterion_that_only_a_spawning_contract_could_own_is_sent_to_the_spawned_chain(repo):
    repo.write(specification({"R1": {}}, [criterion("A1", {"file_exists": "a"}, "R1")]))
    repo.write(chain({"id": "b", "chain": "sub", "requirement_ids": ["R1"]}, specification="spec"))
    repo.write(chain({"id": "s"}, name="sub"))
    [diagnostic] = repo.syncd("check")["diagnostics"]
    assert "move A1 into sub" in diagnostic["hint"]
