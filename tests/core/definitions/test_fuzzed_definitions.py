"""Whatever the parsers of definitions are given, they answer with a value or a placed error."""

import json

import pytest
from hypothesis import given

from syncd.core.definitions.conditions.model import explain_failure
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from tests.fuzzing import edited_texts, nested_values
from tests.memory import check

DIRECTIVE = """\
description: &a A
metadata:
  a: &b {k: [1, *a]}
  c: {<<: *b}
requires_state: {n: {gt: 1}}
"""
TABLE = """\
prompt,assertions,state
x,"regex: a+
- Is kind",{a: 1}
y,"[{""contains"": ""a""}]",
"""
CONDITION = "a > 1 and not (b in ['x', 2.5] or exists(c))"


def suite_with_table(table):
    suite = b"subject: {command: [cat]}\ncases_file: c.csv\n"
    return {"evals/s.yaml": suite, "c.csv": table.encode()}


def suite_with_assertion(assertion):
    suite = {
        "subject": {"command": ["cat"]},
        "cases": [{"id": "a", "prompt": "x", "assertions": [assertion]}],
    }
    return {"evals/s.yaml": json.dumps(suite).encode()}


def assert_placed(diagnostics, text):
    for diagnostic in diagnostics:
        assert 1 <= diagnostic["line"] <= text.count("\n") + 1
        assert diagnostic["message"]
        assert diagnostic["hint"]


@given(edited_texts(DIRECTIVE))
def test_any_yaml_is_served_or_has_placed_errors(text):
    assert_placed(check({"directives/a.yaml": text.encode()}), text)


@given(edited_texts(TABLE))
def test_any_table_of_cases_is_served_or_has_placed_errors(text):
    assert_placed(check(suite_with_table(text)), text)


@given(edited_texts(CONDITION) | nested_values("all", "any", "not", "a", "gt", "in"))
def test_any_condition_is_refused_or_explains_itself(written):
    try:
        condition = parse_condition(written)
    except ConditionError as error:
        assert error.message
        assert error.hint
    else:
        assert condition.holds({"a": 2}) == (explain_failure(condition, {"a": 2}) == [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".syncd.yaml": b"format: 1\nignore: ['[z-a]']"}, "not a valid pattern"),
        (
            suite_with_assertion({"json_schema": {"pattern": "a{99999999999999999999}"}}),
            "counts too high",
        ),
        (
            suite_with_assertion({"json_schema": {"pattern": "(" * 5000 + ")" * 5000}}),
            "nests too deep",
        ),
        (suite_with_table('prompt,expected,state\nx,y,"{a: &a 1, b: *a}"'), "alias"),
    ],
)
def test_what_libraries_choke_on_is_a_diagnostic(files, cause):
    [diagnostic] = check(files)
    assert cause in diagnostic["message"]


@pytest.mark.parametrize(
    "pattern", [r"(?:[0-9a-f]{2}){32}" * 4, r"^(\w+\s*){1,100000}$", r"\({999}\){999}"]
)
def test_large_counts_that_do_not_multiply_are_allowed(pattern):
    assert check(suite_with_assertion({"regex": pattern})) == []
