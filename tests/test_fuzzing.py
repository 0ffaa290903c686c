"""Whatever our parsers are given, they answer with a value or a placed error."""

import json
from multiprocessing.connection import Client

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.base.canonical import canonical
from syncd.base.location import locate
from syncd.core.definitions.conditions.model import explain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.parse import parse_definition
from syncd.evals.plan import _can_be_graded
from syncd.exchange.automations.convert import convert
from syncd.exchange.automations.read import read_entries
from syncd.grading.json_schemas import verdict
from syncd.operations.registry import OPERATIONS
from tests.memory import check

SIGNS = [
    *"[]{},:'\"\n\t\0#;\\-1²é",
    ": ",
    "- ",
    "&a ",
    "*a",
    "<<: ",
    "!!int ",
    "null",
    "1e999",
    "${",
    '"\\ud800"',
]
CASES = b"subject: {command: [cat]}\ncases_file: c.csv\n"


def edits_of(text):
    def apply(edits):
        edited = text
        for at, length, piece in edits:
            edited = edited[:at] + piece + edited[at + length :]
        return edited

    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 6), st.sampled_from(["", *SIGNS]))
    return st.lists(edit, min_size=1, max_size=4).map(apply)


def values(*words):
    word = st.sampled_from(words)
    leaves = word | st.none() | st.booleans() | st.integers() | st.floats()
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(word, inner),
        max_leaves=6,
    )


def assert_placed(found, text):
    for one in found:
        assert 1 <= one["line"] <= text.count("\n") + 1
        assert one["message"] and one["hint"]


@given(
    edits_of(
        "description: &a A\nmetadata:\n  a: &b {k: [1, *a]}\n  c: {<<: *b}\nrequires_state: {n: {gt: 1}}\n"
    )
)
def test_any_yaml_is_served_or_has_placed_errors(text):
    assert_placed(check({"directives/a.yaml": text.encode()}), text)


@given(
    edits_of(
        'prompt,assertions,state\nx,"regex: a+\n- Is kind",{a: 1}\ny,"[{""contains"": ""a""}]",\n'
    )
)
def test_any_table_of_cases_is_served_or_has_placed_errors(text):
    assert_placed(check({"evals/s.yaml": CASES, "c.csv": text.encode()}), text)


@given(
    edits_of("a > 1 and not (b in ['x', 2.5] or exists(c))")
    | values("all", "any", "not", "a", "gt", "in")
)
def test_any_condition_is_refused_or_explains_itself(written):
    try:
        condition = parse_condition(written)
    except ConditionError as error:
        assert error.message and error.hint
    else:
        assert condition.holds({"a": 2}) == (explain(condition, {"a": 2}) == [])


@given(
    edits_of(
        "name,description,time,days,command,parameters\na,A,9pm,Mon-Fri,go ${room},room=hall; l=[0]\n"
    )
)
def test_any_table_imports_as_valid_definitions_or_problems(text):
    problems = []
    for one in convert(
        read_entries("a.csv", "a", text.encode(), "csv", problems, str), {}, problems
    ):
        assert parse_definition(one.draft.kind, one.draft.render())[0].problems == []
    assert all(one["message"] and one["hint"] for one in json.loads(canonical(problems)))


def test_the_daemon_answers_any_request_and_lives(repo):
    repo.commit({"directives/a.yaml": "description: One\n", "paths/p.yaml": "steps: [a]\n"})
    repo.syncd("daemon", "start")
    before, here = repo.syncd("daemon", "status"), list(locate(str(repo.path)))
    words = values("a", "p", "path", "", "\0", "\ud800", '"', "select 1")

    def request(name):
        code = OPERATIONS[name].load().__code__
        keys = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        arguments = st.fixed_dictionaries(
            {}, optional=dict.fromkeys(keys, st.sampled_from("ap") | words)
        )
        worktree = st.sampled_from([here] * 8 + [[0, *here[1:]], None])
        return st.fixed_dictionaries(
            {"operation": st.just(name), "arguments": arguments, "worktree": worktree}
        )

    reads = st.sampled_from([name for name, one in OPERATIONS.items() if one.is_read]).flatmap(
        request
    )

    with Client(before["socket"]) as connection:

        @settings(max_examples=60)
        @given(
            reads.map(json.dumps)
            | edits_of('{"operation": "stop", "arguments": {}}')
            | st.just("[" * 100_000)
        )
        def ask(raw):
            connection.send_bytes(raw.encode())
            assert connection.poll(60)
            assert (
                len(json.loads(connection.recv_bytes()).keys() & {"result", "error", "declined"})
                == 1
            )

        ask()
        with pytest.raises((OSError, EOFError)):
            connection.send_bytes(b" " * (4 * 2**20 + 1))
            connection.recv_bytes()
    assert repo.syncd("show", "a")["description"] == "One"
    assert repo.syncd("daemon", "status")["pid"] == before["pid"]


def suite_with(assertion):
    suite = {
        "subject": {"command": ["cat"]},
        "cases": [{"id": "a", "prompt": "x", "assertions": [assertion]}],
    }
    return {"evals/s.yaml": json.dumps(suite).encode()}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".syncd.yaml": b"format: 1\nignore: ['[z-a]']"}, "not a valid pattern"),
        (suite_with({"json_schema": {"pattern": "a{99999999999999999999}"}}), "counts too high"),
        (suite_with({"json_schema": {"pattern": "(" * 5000 + ")" * 5000}}), "nests too deep"),
        (
            {"evals/s.yaml": CASES, "c.csv": b'prompt,expected,state\nx,y,"{a: &a 1, b: *a}"'},
            "alias",
        ),
    ],
)
def test_what_libraries_choke_on_is_a_diagnostic(files, said):
    [found] = check(files)
    assert said in found["message"]


@pytest.mark.parametrize(
    "pattern", [r"(?:[0-9a-f]{2}){32}" * 4, r"^(\w+\s*){1,100000}$", r"\({999}\){999}"]
)
def test_large_counts_that_do_not_multiply_are_allowed(pattern):
    assert check(suite_with({"regex": pattern})) == []


@pytest.mark.parametrize(
    ("schema", "output", "passed"),
    [
        ({"pattern": "^é+$"}, '"éé"', True),
        ({"pattern": "^é+$"}, '"e"', False),
        ({"$ref": "#/required", "required": ["a"]}, "{}", None),
        ({"multipleOf": 0.5}, "1e999", None),
        ({"additionalProperties": {"type": "null"}}, '{"\\ud800": 1}', False),
    ],
)
def test_any_schema_gives_a_verdict_or_an_error_that_can_be_recorded(schema, output, passed):
    assert json.loads(canonical(verdict(schema, output)))[0] is passed


@pytest.mark.parametrize(
    "odd",
    [
        {"duration_ms": None},
        {"tokens": "9"},
        {"files": []},
        {"files": {"a": {"base64": "a"}}},
        {"removed": [1]},
    ],
)
def test_a_malformed_transcript_is_not_graded(odd):
    sound = {
        "output": "",
        "duration_ms": 3,
        "tokens": None,
        "files": {"a": {"base64": "AA==", "executable": True}},
    }
    assert _can_be_graded(sound)
    assert not _can_be_graded(sound | odd)
