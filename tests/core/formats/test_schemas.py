import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.definitions.parse import parse_definition
from syncd.core.formats.schema import check_schema, is_valid, iter_schema_errors, load_schema
from syncd.core.formats.yaml.write import format_yaml

KINDS = ["directive", "path", "helper"]
SOUND = {
    "directive": {
        "description": "d",
        "level": 1,
        "interactions": [{"directive": "a", "when": {"n": {"gt": 1}, "any": ["x"]}}],
        "reports_state": {"a": "count", "b": {"type": [1, "x"], "default": 1}},
        "produces_state": {"k": 1},
        "helpers": ["h", {"name": "h"}],
        "requirements": [{"id": "R", "parent_id": "S"}, {"id": "S"}],
        "acceptance_criteria": [{"id": "A", "description": "d", "requirement_ids": ["R"]}],
    },
    "path": {
        "confidence": 0.5,
        "steps": ["a", {"directive": "b", "branches": [{"when": "x", "next": "a"}]}],
    },
    "helper": {
        "description": "d",
        "parameters": [{"name": "p"}],
        "run": {"http": {"service": "s"}, "timeout": 1},
    },
}
JUNK = st.sampled_from(
    [None, True, 0, 1.0, -1.5, 10**30, "", "a", "A b", "not", [], [[]], ["a"], {}, {"a": None}]
)


def spoil(draw, value):
    """Return a copy of a value with one part of it removed, or replaced by junk."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 9)):
        copy = type(value)(value)
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        if draw(st.integers(0, 9)):
            copy[key] = spoil(draw, value[key])
        else:
            del copy[key]
        return copy
    return draw(JUNK)


@pytest.mark.parametrize("name", [*KINDS, "config", "record"])
def test_each_schema_is_valid_json_schema(name):
    validator = jsonschema.Draft202012Validator(jsonschema.Draft202012Validator.META_SCHEMA)
    assert validator.is_valid(load_schema(name))


@settings(max_examples=500)
@given(st.sampled_from(KINDS), st.data())
def test_both_validators_agree(kind, data):
    document = spoil(data.draw, SOUND[kind])
    has_errors = bool(list(iter_schema_errors(kind, document)))
    assert is_valid(kind, document) != has_errors
    assert bool(check_schema(kind, document)) == has_errors


@settings(max_examples=500)
@given(st.sampled_from(KINDS), st.data())
def test_every_problem_gets_words(kind, data):
    document = spoil(data.draw, SOUND[kind])
    summary, _ = parse_definition(kind, format_yaml(document).encode())
    assert all(problem.message and problem.hint for problem in summary.problems)
