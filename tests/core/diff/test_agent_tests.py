"""Which changes to the tests of an agent are weakenings."""

import pytest

from tests.core.diff.test_weakenings import is_weaker

STRICT_AND_LAX = [
    ("max_cost: 0.1", "max_cost: 0.2"),
    ("max_steps: 3", "max_steps: 4"),
    ("changes_only: [src/a.py]", "changes_only: [src/]"),
    ("changes_only: []", "changes_only: [a]"),
    ("tool_used: {name: a, min: 2}", "tool_used: a"),
    ("tool_used: {name: a, max: 2}", "tool_used: a"),
    ("tool_used: {name: a, matching: b}", "tool_used: a"),
    ("tool_used: {name: a, max: 0}", "tool_used: {name: a, matching: b, max: 0}"),
    ("not: {tool_used: a}", "not: {tool_used: {name: a, matching: b}}"),
    ("tool_order: [a, b, c]", "tool_order: [a, c]"),
    ("max_steps: 3, critical: true", "max_steps: 4"),
]
UNLIKE = [
    ("skill_used: a", "skill_used: b"),
    ("tool_order: [a, b]", "tool_order: [b, a]"),
    ("tool_used: a", "tool_used: {name: a, max: 0}"),
    ("max_steps: 4, critical: true", "max_steps: 3"),
]


def weakens(old, new):
    suites = [f"cases: [{{id: a, prompt: P, assertions: [{{{test}}}]}}]" for test in (old, new)]
    return is_weaker("suite", *suites)


@pytest.mark.parametrize(("strict", "lax"), STRICT_AND_LAX)
def test_only_the_laxer_assertion_is_a_weakening(strict, lax):
    assert weakens(strict, lax)
    assert not weakens(lax, strict)


@pytest.mark.parametrize(("one", "other"), UNLIKE)
def test_to_ask_something_else_is_a_weakening(one, other):
    assert weakens(one, other)
    assert weakens(other, one)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "should_trigger: true", False),
        ("should_trigger: false", "", True),
        ("should_trigger: true", "should_trigger: false", True),
    ],
)
def test_to_drop_or_flip_should_trigger_is_a_weakening(old, new, expected):
    suites = [f"cases: [{{id: a, prompt: P, {keys}}}]" for keys in (old, new)]
    assert is_weaker("suite", *suites) is expected
