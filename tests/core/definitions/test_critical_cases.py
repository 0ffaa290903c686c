"""`critical` in files of cases."""

import json

import pytest

from syncd.core.definitions.chains.rules import check_gate_assertion
from syncd.core.definitions.suites.assertions import hash_case, is_critical, list_assertions
from syncd.core.definitions.suites.cases.rules import parse_cases

ASKED = {"id": "a", "prompt": "Hi", "assertions": ["Greets"]}


def read(file, text):
    summary, [case] = parse_cases(file, text.encode(), is_path=False)
    assert summary.problems == []
    return case


def read_json(fields):
    return read("c.jsonl", json.dumps(ASKED | fields))


@pytest.mark.parametrize(("cell", "value"), [("true", True), ("TRUE", True), ("False", False)])
def test_a_cell_may_hold_a_boolean(cell, value):
    assert (
        read("c.csv", f"id,prompt,assertions,Critical\na,Hi,Greets,{cell}\n")["critical"] is value
    )


@pytest.mark.parametrize("value", ["high", 1, ["x"]])
def test_what_is_no_boolean_stays_metadata(value):
    assert read_json({"critical": value}) == ASKED | {"metadata": {"critical": value}}


def test_a_cell_that_is_no_boolean_stays_metadata():
    case = read("c.csv", "id,prompt,assertions,critical\na,Hi,Greets,P1\n")
    assert case == ASKED | {"metadata": {"critical": "P1"}}


@pytest.mark.parametrize("key", ["assertions", "must_not", "must_mention"])
@pytest.mark.parametrize(
    "written",
    [{"contains": "x"}, {"text": "Is kind"}, {"type": "contains_all", "value": ["x", "y"]}],
)
def test_marking_an_assertion_changes_nothing_that_it_tests(key, written):
    plain = read_json({"assertions": None, key: [written]})
    marked = read_json({"assertions": None, key: [written | {"critical": True}]})
    assert all(map(is_critical, list_assertions(marked)))
    assert hash_case(marked) == hash_case(plain)


def test_a_grade_on_an_assertion_has_no_effect():
    case = read_json({"assertions": [{"contains": "x", "critical": "high"}]})
    assert case["assertions"] == [{"contains": "x"}]


def test_a_gates_check_cannot_be_critical():
    [problem] = check_gate_assertion({"contains": "x", "critical": True}, ())
    assert problem.pointer == ("critical",)


def test_a_boolean_in_quotes_stays_metadata():
    content = json.dumps(ASKED | {"critical": "true"}).encode()
    _, [case] = parse_cases("c.jsonl", content, is_path=False)
    assert case == ASKED | {"metadata": {"critical": "true"}}
