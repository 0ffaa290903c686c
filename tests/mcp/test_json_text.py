"""Arguments that a client sends as JSON text."""

import json

import pytest

from syncd.base.errors import UsageError
from syncd.mcp.arguments import read_arguments
from syncd.mcp.tools import TOOLS
from tests.walks.building import define


@pytest.mark.parametrize(
    ("tool", "texts", "others"),
    [
        ("set_state", {}, {"set": {"a": "1", "b": 1}, "unset": ["c"]}),
        ("next", {}, {"confidence": 0.5, "offset": 20}),
        ("claim", {"chain": "c"}, {"lease": 60, "release": True, "sync": False}),
        ("sql", {"query": "select ?, ?"}, {"parameters": ["[1]", None], "limit": 5}),
        ("propose", {"message": "M"}, {"files": {"a.yaml": '{"b": 1}', "c.yaml": None}}),
        ("start", {}, {"set": None}),
    ],
)
def test_json_text_is_read_by_the_parameters_type(tool, texts, others):
    expected = read_arguments(TOOLS[tool], texts | others)
    for _times in range(2):
        others = {name: json.dumps(value) for name, value in others.items()}
        assert read_arguments(TOOLS[tool], texts | others) == expected


@pytest.mark.parametrize("text", ["null", "12", '{"a": 1}', '"quoted"'])
def test_a_parameter_that_takes_text_keeps_it(text):
    assert read_arguments(TOOLS["done"], {"step": text, "note": text})["note"] == text
    assert read_arguments(TOOLS["failures"], {"suite": "s", "iteration": text})["iteration"] == text


@pytest.mark.parametrize("text", ["", "a=1", '{"a": 1', "[1]", '{"a": NaN}', '{"a": 1e999}'])
def test_text_that_is_not_the_right_json_is_refused(text):
    with pytest.raises(UsageError, match="`set` must be an object"):
        read_arguments(TOOLS["set_state"], {"set": text})


def test_json_that_is_nested_without_end_is_refused():
    with pytest.raises(UsageError, match="`unset` must be a list"):
        read_arguments(TOOLS["set_state"], {"unset": "[" * 100_000})


def test_a_step_is_finished_with_a_report_in_json_text(repo, agent):
    define(repo, {"steps": ["a", "b"]}, a={"reports_state": {"n": "count"}})
    agent.call("start", path="p")
    assert agent.call("done", step="a", set='{"n": 2}')["state"] == {"n": 2}
