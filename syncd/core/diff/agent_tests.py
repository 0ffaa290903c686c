"""Tells when one assertion about an agent asks all that another does."""

from typing import Any

from syncd.core.definitions.scopes import Scope
from syncd.core.definitions.suites.assertions import Assertion, get_assertion_kind
from syncd.core.definitions.suites.tool_tests import ToolTest, read_tool_test
from syncd.core.diff.file_search import find_file


def is_as_strict(new: Assertion, old: Assertion) -> bool:
    """Return whether all that passes `new` surely passes `old`. False for other kinds."""
    kind = get_assertion_kind(new)
    if kind != get_assertion_kind(old):
        return False
    if kind == "not":
        return is_as_strict(old[kind], new[kind])
    if kind in ("max_cost", "max_steps"):
        return bool(new[kind] <= old[kind])
    if kind == "changes_only":
        return find_file(Scope(new[kind]), [Scope(old[kind])]) is None
    if kind == "tool_used":
        return _is_count_as_strict(read_tool_test(new[kind]), read_tool_test(old[kind]))
    if kind == "tool_order":
        return _is_order_as_strict(new[kind], old[kind])
    return False


def _is_count_as_strict(new: ToolTest, old: ToolTest) -> bool:
    keeps_least = old.least == 0 or (_is_among_calls(new, old) and new.least >= old.least)
    if old.most is None:
        return keeps_least
    return (
        keeps_least and _is_among_calls(old, new) and new.most is not None and new.most <= old.most
    )


def _is_order_as_strict(new: list[Any], old: list[Any]) -> bool:
    remaining = map(read_tool_test, new)  # Each search uses it up as far as its match.
    return all(
        any(_is_among_calls(test, wanted) for test in remaining)
        for wanted in map(read_tool_test, old)
    )


def _is_among_calls(inner: ToolTest, outer: ToolTest) -> bool:
    """Return whether each call that `inner` counts is one that `outer` does."""
    return inner.name == outer.name and outer.matching in (None, inner.matching)
