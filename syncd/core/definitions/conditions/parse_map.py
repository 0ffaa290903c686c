"""Parses a condition as it stands in a document: a map, a text or a boolean."""

from collections.abc import Callable
from typing import Any

from syncd.core.definitions.conditions.model import (
    ALWAYS,
    NEVER,
    Comparison,
    Condition,
    Not,
    join_with_and,
    join_with_or,
)
from syncd.core.definitions.conditions.parse_text import MAX_DEPTH, ConditionError, parse_text
from syncd.core.definitions.state import KEY_RULE, is_key, is_number, is_value

_ORDERING_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def parse_condition(written: object, depth: int = 0) -> Condition:
    """Parse a condition in either spelling. Raises ConditionError."""
    if isinstance(written, bool):
        return ALWAYS if written else NEVER
    if isinstance(written, str):
        return parse_text(written)
    if not isinstance(written, dict):
        hint = "write {tests.green: true}, or tests.green == true"
        raise ConditionError("a condition is a map or text", hint)
    if depth > MAX_DEPTH:
        raise ConditionError(f"the condition nests more than {MAX_DEPTH} deep", "flatten it")
    parts = [_parse_at(key, _parse_entry, key, value, depth + 1) for key, value in written.items()]
    return join_with_and(parts)


def _parse_at(part: str | int, parse: Callable[..., Condition], *arguments: Any) -> Condition:
    """Call `parse` on what lies under one key or index, which leads the pointer of its error."""
    try:
        return parse(*arguments)
    except ConditionError as error:
        error.pointer = (part, *error.pointer)
        raise


def _parse_entry(key: str, value: object, depth: int) -> Condition:
    if key == "not":
        return Not(parse_condition(value, depth))
    if key == "all":
        return join_with_and(_parse_list(key, value, depth))
    if key == "any":
        return join_with_or(_parse_list(key, value, depth))
    if not is_key(key):
        raise ConditionError(f"`{key}` is not a state key", KEY_RULE)
    if not isinstance(value, dict) or not value:
        return _parse_comparison(key, "eq", value)
    comparisons = [
        _parse_at(operator, _parse_comparison, key, operator, operand)
        for operator, operand in value.items()
    ]
    return join_with_and(comparisons)


def _parse_list(key: str, value: object, depth: int) -> list[Condition]:
    if not isinstance(value, list):
        hint = f"write {key}: [{{a: 1}}, {{b: 2}}]"
        raise ConditionError(f"`{key}` takes a list of conditions", hint)
    return [_parse_at(index, parse_condition, item, depth) for index, item in enumerate(value)]


def _parse_comparison(key: str, operator: str, operand: Any) -> Condition:
    if operator in ("eq", "ne") and is_value(operand):
        equality = Comparison(key, "==", (operand,))
        return equality if operator == "eq" else Not(equality)
    if operator in _ORDERING_SIGNS and is_number(operand):
        return Comparison(key, _ORDERING_SIGNS[operator], (operand,))
    if operator == "in" and isinstance(operand, list) and all(map(is_value, operand)):
        return Comparison(key, "in", tuple(operand))
    if operator == "exists" and isinstance(operand, bool):
        existence = Comparison(key, "exists")
        return existence if operand else Not(existence)
    raise ConditionError(
        f"`{key}` cannot be compared by `{operator}` with this value",
        "eq and ne take a value; lt, le, gt and ge a number; in a list; exists true or false",
    )
