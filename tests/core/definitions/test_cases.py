import csv
import io
import json

import pytest
import regex

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases.rows import read_rows
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.core.formats.problems import Unreadable

CASE = {"id": "1", "prompt": "Hi", "assertions": ["Greets"]}
OWN = [
    "Greets",
    {"not": {"contains": "a, b"}},
    {"command": ["true"], "exit_code": 1, "description": "Runs"},
]


def read(file, content):
    """Return the cases and the problems of a file that holds a text, or a value as JSON."""
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    summary, cases = parse_cases(file, text.encode(), is_path=False)
    return cases, summary.problems


def read_sound(file, content):
    cases, problems = read(file, content)
    assert problems == []
    return cases


def read_assertions(*written):
    [case] = read_sound("a.json", [CASE | {"assertions": list(written)}])
    return case["assertions"]


def format_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        {
            "skill_name": "a",
            "evals": [{"id": 1, "prompt": "Hi", "files": [], "expectations": ["Greets"]}],
        },
        [{"question": "Hi", "expected_behavior": ["Greets"]}],
        {"id": 1.0, "query": "Hi", "expected_behavior": "Greets"},
        {
            "description": "About the file",
            "testCases": [{"userMessage": "Hi", "checks": [{"name": "g", "text": "Greets"}]}],
        },
        {
            "suite": {
                "ours": [
                    {
                        "input": [{"role": "user", "content": "Hi"}],
                        "rubric": [{"description": "Greets"}],
                    }
                ]
            }
        },
        {"cases": {"1": {"prompt": "Hi", "assert": [{"type": "llm-rubric", "value": "Greets"}]}}},
    ],
)
def test_dialects_give_the_same_case(content):
    assert read_sound("evals.json", content) == [CASE]


def test_a_name_is_the_id_of_a_case_that_has_none():
    cases = read_sound("a.json", [{"name": "first", "prompt": "a", "ground_truth": 4}])
    assert cases == [
        {"id": "first", "prompt": "a", "expected_output": "4", "metadata": {"name": "first"}}
    ]


def test_a_case_with_no_name_has_its_number_as_its_id():
    _, second = read_sound("a.json", [CASE | {"id": "first"}, {"prompt": "b", "expected": "c"}])
    assert second == {"id": "2", "prompt": "b", "expected_output": "c"}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.json", json.dumps([CASE | {"assertions": OWN}])),
        ("a.yaml", json.dumps([CASE | {"assertions": OWN}])),
        ("a.jsonl", "\n" + json.dumps(CASE | {"assertions": OWN}) + "\n\n"),
        ("a.csv", format_csv(["id", "prompt", "assertions"], [1, "Hi", json.dumps(OWN)])),
        (
            "a.csv",
            format_csv(
                ["Prompt", "Assertions"],
                ["Hi", f"- Greets\r\nnot: {{contains: 'a, b'}}\n{json.dumps(OWN[2])}"],
            ),
        ),
        (
            "a.csv",
            format_csv(
                ["prompt", "Assertion 1", "not contains", "assertion"],
                ["Hi", "Greets", "a, b", json.dumps(OWN[2])],
            ),
        ),
    ],
)
def test_syncds_own_assertions_work_in_every_format(file, content):
    assert read_sound(file, content) == [CASE | {"assertions": OWN}]


def test_a_cell_keeps_its_assertions_as_written():
    cell = "regex: [a-z]+ #1\nNote: is polite\ncontains: 007"
    [case] = read_sound("a.csv", format_csv(["prompt", "assertions"], ["Hi", cell]))
    assert case["assertions"] == [{"regex": "[a-z]+ #1"}, "Note: is polite", {"contains": "007"}]


@pytest.mark.parametrize(
    ("field", "cell", "value"),
    [("files", "a.md; b c.md", ["a.md", "b c.md"]), ("state", "n: 1", {"n": 1})],
)
def test_a_cell_can_hold_a_list_or_a_map(field, cell, value):
    [case] = read_sound(
        "a.csv", format_csv(["prompt", "assertions", field], ["Hi", "Greets", cell])
    )
    assert case[field] == value


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            {"text": "T", "type": "contains_pattern", "pattern": "a+"},
            [{"regex": "a+", "description": "T"}],
        ),
        (
            {"name": "N", "type": "not_contains", "value": "a"},
            [{"not": {"contains": "a"}, "description": "N"}],
        ),
        ({"type": "not-icontains", "value": 3}, [{"not": {"icontains": "3"}}]),
        ({"type": "contains", "value": "a", "case_sensitive": False}, [{"icontains": "a"}]),
        ({"type": "contains", "value": "a", "expected": False}, [{"not": {"contains": "a"}}]),
        ({"type": "containsAll", "values": ["a", "b"]}, [{"contains": "a"}, {"contains": "b"}]),
        (
            {"type": "contains_none", "terms": ["a", "b"]},
            [{"not": {"contains": "a"}}, {"not": {"contains": "b"}}],
        ),
        ({"pattern": "a", "flags": "i", "id": 2}, [{"regex": "(?i)a"}]),
        ({"not_contains": "a"}, [{"not": {"contains": "a"}}]),
        ({"type": "file_exists", "path": "a.md"}, [{"file_exists": "a.md"}]),
        ({"type": "is_json", "expected": False}, [{"not": {"json_schema": True}}]),
        ({"type": "is-json"}, [{"json_schema": True}]),
        ({"type": "quality", "text": "Is kind"}, ["Is kind"]),
        ({"type": "must_not", "text": "Swear"}, ["The response must not: Swear"]),
    ],
)
def test_typed_assertions_become_syncds(written, expected):
    assert read_assertions(written) == expected


def test_any_of_several_texts_is_one_pattern_that_matches_each():
    written = {"type": "icontains-any", "value": ["a.b", "C"]}
    [assertion] = read_assertions(written)
    assert regex.search(assertion["regex"], "A.b")
    assert regex.search(assertion["regex"], "c")
    assert not regex.search(assertion["regex"], "axb")


@pytest.mark.parametrize("is_grouped", [False, True])
def test_every_list_of_demands_counts(is_grouped):
    demands = {
        "must": ["Greets"],
        "must_not": ["Swear"],
        "should_mention": ["tea"],
        "must_not_contain": ["WIP"],
    }
    fields = {"assertions": demands} if is_grouped else demands
    [case] = read_sound("a.json", {"prompt": "Hi"} | fields)
    expected = ["Greets", "The response must not: Swear", "The response must mention: tea"]
    assert case["assertions"] == [*expected, {"not": {"contains": "WIP"}}]


def test_a_test_with_no_exact_equal_goes_to_the_judge_with_a_warning():
    written = {"text": "Sets the port", "type": "contains", "value": "80", "file": "a.conf"}
    [case], [problem] = read("a.json", [CASE | {"assertions": [written]}])
    assert case["assertions"] == [
        'Sets the port {"type": "contains", "value": "80", "file": "a.conf"}'
    ]
    assert problem.code == Code.LIKELY_MISTAKE
    assert problem.severity == "warning"
    assert problem.place.line == 6


@pytest.mark.parametrize(
    "key", ["asertions", "context", "includes", "keywords", "banned_words", "should_trigger"]
)
def test_a_key_that_may_matter_is_named_once(key):
    _, [problem] = read("a.json", [CASE | {key: "x"}, CASE | {"id": "2", key: "y"}])
    assert problem.code == Code.NOT_READ
    assert problem.severity == "warning"
    assert key in problem.message


def test_a_rubric_of_named_sentences_is_one_assertion_each():
    [case] = read_sound(
        "a.json", {"prompt": "Hi", "rubric": {"tone": "Is kind", "length": "Is short"}}
    )
    assert case["assertions"] == ["tone: Is kind", "length: Is short"]


def test_a_second_list_of_cases_is_named():
    cases, [problem] = read("a.json", {"triggers": [{"query": "a"}], "evals": [CASE]})
    assert cases == [CASE]
    assert "`triggers (1 case)` is not read" in problem.message


@pytest.mark.parametrize("key", ["notes", "Difficulty", "_mine", "meta_team", "ticket_id"])
def test_a_label_gets_no_warning(key):
    [case] = read_sound("a.json", {"version": 1, "evals": [CASE | {key: "x"}]})
    assert case["metadata"] == {key: "x"}


def test_a_key_that_looks_like_a_test_stays_metadata_until_it_is_renamed():
    [case], [problem] = read("a.json", [CASE | {"exclude": ["WIP"]}])
    assert case == CASE | {"metadata": {"exclude": ["WIP"]}}
    assert "`not_contains`" in problem.hint


@pytest.mark.parametrize(
    ("content", "field"),
    [
        ({"defaults": {"assert": ["Is kind"]}, "tests": [CASE]}, "defaults"),
        ({"suite": {"system_prompt": "Be kind", "cases": [CASE]}}, "suite.system_prompt"),
        ([CASE | {"assertions": [{"text": "Greets", "weight": 2}]}], "assertions.weight"),
        ({"evals": [CASE], "b": [{"query": "Hi", "should_trigger": "often"}]}, "b (1 case)"),
        ({"a": [CASE], "trigger_evals": {"yes": ["a"], "no": ["b"]}}, "trigger_evals (2 cases)"),
    ],
)
def test_a_field_with_no_effect_is_named_wherever_it_lies(content, field):
    cases, [problem] = read("a.json", content)
    assert cases == [CASE]
    assert f"`{field}`" in problem.message


def test_a_quoted_cell_keeps_the_spaces_at_its_ends():
    [case] = read_sound("a.csv", 'id,prompt,contains\n" a ", "  say ""x""\n  y"," cat "\n')
    assert case == {"id": "a", "prompt": '  say "x"\n  y', "assertions": [{"contains": " cat "}]}


def test_a_cell_without_quotes_is_trimmed():
    [case] = read_sound("a.csv", 'id , prompt , contains\n"1",  5" nail ,cat \n')
    assert case == {"id": "1", "prompt": '5" nail', "assertions": [{"contains": "cat"}]}


@pytest.mark.parametrize(
    ("file", "content", "line", "cause"),
    [
        ("a.json", '[\n{"prompt": "a",}]', 2, "not JSON"),
        ("a.json", "```json\n[]\n```", 1, "code fence"),
        ("a.json", "", 1, "empty"),
        ("a.json", '{"evals": []}', 1, "no cases"),
        ("a.json", "[" * 5000, 1, "nest"),
        ("a.json", '[\n{"prompt": "\\ud83d"}]', 2, "half of a character"),
        ("a.json", '[\n{"prompt": "}", "checks": ["a"], "checks": ["b"]}]', 2, "twice"),
        ("a.json", [CASE, CASE], 9, "already a case"),
        ("a.json", [CASE, "Hi"], 2, "item 2"),
        (
            "a.json",
            [CASE | {"assertions": ["a", {"type": "javascript", "value": "x"}]}],
            7,
            "cannot be read",
        ),
        (
            "a.json",
            [CASE | {"assertions": ["a", {"type": "regex", "value": "("}]}],
            7,
            "regular expression",
        ),
        ("a.jsonl", json.dumps(CASE) + "\n\n{oops\n", 3, "not JSON"),
        ("a.csv", "id,prompt,expected\n1,a,b\n2,,c\n", 3, "needs `prompt`"),
        ("a.csv", format_csv(["prompt", "assertions"], ["a", '["b", "c"']), 2, "not closed"),
        ("a.txt", "Hi", 1, "kind of file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_an_error_on_its_line(file, content, line, cause):
    _, problems = read(file, content)
    [error] = [problem for problem in problems if problem.severity == "error"]
    assert error.place.line == line
    assert cause in error.message


@pytest.mark.parametrize(
    ("file", "content", "line"),
    [
        ("a.csv", "Labels\nOutput;Label\nHi;pass\n", 3),
        ("a.json", '{"tags": [{"a": 1}], "tuples": [\n{"output": "Hi", "label": "pass"}]}', 2),
        ("a.jsonl", '{"output": "Hi", "label": "pass"}\n', 1),
    ],
)
def test_rows_are_read_from_every_format(file, content, line):
    [row] = read_rows(file, content.encode(), ["label"])
    assert row.fields == {"output": "Hi", "label": "pass"}
    assert row.line == line


def test_rows_are_refused_if_one_cannot_be_read():
    with pytest.raises(Unreadable, match="not JSON"):
        read_rows("a.jsonl", b'{"label": "pass"}\n{\n', ["label"])
