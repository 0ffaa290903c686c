"""Each kind of assertion."""

import pytest

from tests.evals.suites import case, evaluate, python, statuses, suite, verdicts

OUTPUT = '{"name": "Straße", "n": 2}\n'
# Each assertion with its verdict on that output. None is an error.
EXPECTED = [
    ({"equals": OUTPUT.strip()}, True),
    ({"equals": "Straße"}, False),
    ({"contains": "Straße"}, True),
    ({"contains": "straße"}, False),
    ({"icontains": "STRASSE"}, True),
    ({"regex": r"^\{.*\d\}$"}, True),
    ({"regex": "^name"}, False),
    ({"json_schema": {"required": ["n"], "properties": {"n": {"type": "integer"}}}}, True),
    ({"json_schema": {"properties": {"n": {"maximum": 1}}}}, False),
    ({"file_exists": "made/*.txt"}, True),
    ({"file_exists": "absent"}, False),
    ({"file_exists": "../instructions/SKILL.md"}, False),
    ({"command": ["grep", "-q", "name"]}, True),
    ({"command": ["test", "-f", "directives/d.yaml"]}, False),
    ({"command": ["sh", "-c", "exit ${wanted}"], "exit_code": 3}, True),
    ({"command": ["test", "${words}", "=", "a; b"]}, True),
    ({"max_duration_ms": 600_000}, True),
    ({"max_duration_ms": 0}, False),
    ({"not": {"contains": "WIP"}}, True),
    ({"not": {"not": {"contains": "WIP"}}}, False),
    ("It has hello", True),
    ({"max_tokens": 5}, None),
    ({"not": {"max_tokens": 5}}, None),
    ({"not": {"command": ["sleep", "60"], "timeout": 0.1}}, None),
    ({"not": {"command": ["echo", "${absent}"]}}, None),
    ({"not": {"command": ["sh", "-c", "kill -9 $$"]}}, None),
    ({"not": {"json_schema": {"$ref": "elsewhere.json"}}}, None),
]


def test_every_assertion_gives_the_verdict_that_it_should(repo):
    code = "import os; os.mkdir('made'); open('made/x.txt', 'w').write('hello')"
    code += f"; os.write(1, {OUTPUT.encode()!r})"
    assertions = [assertion for assertion, _ in EXPECTED]
    state = {"wanted": 3, "words": "a; b"}
    repo.commit(suite(case("a", *assertions, state=state), subject={"command": python(code)}))
    result = evaluate(repo, code=1)
    assert list(zip(assertions, verdicts(result), strict=True)) == EXPECTED


@pytest.fixture
def mixed_result(repo):
    """Of a case with limits on tokens, one with only an expected output, and one with nothing."""
    limited = case("a", {"max_tokens": 10}, {"max_tokens": 9})
    expecting = {"id": "b", "prompt": "say b", "expected_output": "say"}
    repo.commit(suite(limited, expecting, {"id": "c", "prompt": "c"}))
    return evaluate(repo)


def test_tokens_are_held_to_their_limit(mixed_result):
    assert verdicts(mixed_result) == [True, False]


def test_expected_output_stands_in_for_assertions(mixed_result):
    assert statuses(mixed_result) == {"a": "failed", "b": "passed", "c": "ungraded"}


def test_a_case_that_asserts_nothing_is_in_no_pass_rate(mixed_result):
    assert mixed_result["iteration"]["pass_rate"] == 0.75
    assert mixed_result["iteration"]["case_pass_rate"] == 0.5


def test_the_evidence_of_icontains_shows_the_match_after_letters_that_fold_to_two(repo):
    code = f"import os; os.write(1, {('ß' * 100 + ' Needle').encode()!r})"
    repo.commit(suite(case("a", {"icontains": "needle"}), subject={"command": python(code)}))
    assert "ß Needle" in evaluate(repo)["runs"][0]["assertion_results"][0]["evidence"]
