"""Assertions on an agent and trigger cases, as they are read and checked."""

import json

import pytest

from syncd.core.definitions.parse import parse_definition
from tests.core.definitions.test_cases import CASE, format_csv, read, read_sound
from tests.repos import public_data

WRITTEN = [
    {"tool_used": "shell"},
    {"tool_used": {"name": "shell", "matching": "^git", "min": 1, "max": 2}},
    {"not": {"tool_used": "edit"}},
    {"tool_order": ["read", {"name": "edit", "matching": "a"}]},
    {"skill_used": "tea"},
    {"changes_only": []},
    {"follows": "p"},
    {"max_cost": 0.5},
    {"max_steps": 3},
]


def list_problems(kind, document):
    return parse_definition(kind, json.dumps(document).encode())[0].problems


def list_triggers(content, file="a.json"):
    return [(case["prompt"], case.get("should_trigger")) for case in read_sound(file, content)]


@pytest.mark.parametrize("file", ["a.json", "a.yaml"])
def test_each_assertion_is_read_from_a_file(file):
    [case] = read_sound(file, [CASE | {"assertions": WRITTEN}])
    assert case["assertions"] == WRITTEN


def test_each_assertion_is_read_from_a_cell():
    lines = [f"{key}: {json.dumps(value)}" for item in WRITTEN for key, value in item.items()]
    [case] = read_sound("a.csv", format_csv(["prompt", "assertions"], ["Hi", "\n".join(lines)]))
    assert case["assertions"] == WRITTEN


def test_a_sentence_that_starts_with_follows_stays_a_sentence():
    [case] = read_sound("a.csv", "prompt,assertions\nHi,follows: the house style\n")
    assert case["assertions"] == ["follows: the house style"]


@pytest.mark.parametrize(
    ("assertion", "words"),
    [
        ({"tool_used": {"name": "a", "matching": "("}}, "not a regular expression"),
        ({"not": {"tool_order": [{"name": "a", "matching": "("}]}}, "not a regular expression"),
        ({"tool_used": {"name": "a", "min": 3, "max": 2}}, "never hold"),
        ({"tool_used": {"name": "a", "min": 0}}, "always holds"),
        ({"tool_used": {"matching": "a"}}, "name"),
        ({"changes_only": ["*a*a*a*a*a*a*"]}, "wildcards"),
    ],
)
def test_a_faulty_assertion_is_refused(assertion, words):
    _, [problem] = read("a.json", [CASE | {"assertions": [assertion]}])
    assert words in problem.message


@pytest.mark.parametrize("assertion", WRITTEN)
def test_a_gate_cannot_use_them(assertion):
    criterion = {"id": "c", "description": "D", "check": assertion}
    [problem] = list_problems("directive", {"description": "D", "acceptance_criteria": [criterion]})
    assert "a gate" in problem.message


def test_a_path_subject_cannot_use_them():
    suite = {"subject": {"path": "p"}, "cases": [{"id": "a", "assertions": [{"max_steps": 1}]}]}
    [problem] = list_problems("suite", suite)
    assert "path subject" in problem.message


@pytest.mark.parametrize(
    "content",
    [
        [{"query": "a", "should_trigger": True}, {"query": "b", "should_trigger": False}],
        {"items": [{"query": "a", "expected": "fire"}, {"query": "b", "expected": "no_fire"}]},
        {"version": "1", "should_trigger": ["a", "a"], "should_not_trigger": ["b"]},
        {"should_trigger": {"train": ["a"]}, "should_not_trigger": {"val": [{"query": "b"}]}},
        {"trigger_evals": {"notes": "N", "should_trigger": ["a"], "should_not_trigger": ["b"]}},
    ],
)
def test_each_shape_of_trigger_cases_is_read(content):
    assert list_triggers(content) == [("a", True), ("b", False)]


def test_a_table_of_trigger_cases_is_read():
    table = "Query,Should trigger\na,TRUE\nb,no\n"
    assert list_triggers(table, "a.csv") == [("a", True), ("b", False)]


def test_trigger_cases_come_after_the_others():
    content = {"triggers": [{"id": 1, "query": "a", "should_trigger": True}], "evals": [CASE]}
    assert [case["id"] for case in read_sound("a.json", content)] == ["1", "trigger-1"]


def test_a_listed_prompt_keeps_its_id_when_the_list_grows():
    [alone] = read_sound("a.json", {"should_trigger": ["b"]})
    assert alone in read_sound("a.json", {"should_trigger": ["a", "b"]})


def test_fire_may_be_the_right_answer():
    [case] = read_sound("a.json", [{"query": "What burns?", "expected": "fire"}])
    assert case["expected_output"] == "fire"


def test_published_trigger_cases_are_read_whole():
    files = sorted(public_data("apm-triggers").glob("*.json"))
    cases = [read_sound(file.name, file.read_text()) for file in files]
    assert [{case["should_trigger"] for case in some} for some in cases] == [{True, False}] * 7
