"""Parses a condition in either spelling, as it stands in a document."""

from collections.abc import Callable
from typing import Any

from syncd.core.definitions.conditions.model import (
    ALWAYS,
    NEVER,
    Comparison,
    Condition,
    Not,
    all_of,
    any_of,
)
from syncd.core.definitions.conditions.parse_text import MAX_DEPTH, ConditionError, parse_text
from syncd.core.definitions.state import KEY_RULE, is_key, is_number, is_value

_ORDERINGS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def parse_condition(written: object, depth: int = 0) -> Condition:
    if isinstance(written, bool):
        return ALWAYS if written else NEVER
    if isinstance(written, str):
        return parse_text(written)
    if not isinstance(written, dict):
        raise ConditionError(
            "a condition is a map or text", "write {tests.green: true}, or tests.green == true"
        )
    if depth > MAX_DEPTH:
        raise ConditionError(f"the condition nests more than {MAX_DEPTH} deep", "flatten it")
    return all_of([_under(key, _entry, key, value, depth + 1) for key, value in written.items()])


def _under(part: str | int, parse: Callable[..., Condition], *arguments: Any) -> Condition:
    try:
        return parse(*arguments)
    except ConditionError as error:
        error.pointer = (part, *error.pointer)
        raise


def _entry(key: str, value: object, depth: int) -> Condition:
    if key == "not":
        return Not(parse_condition(value, depth))
    if key in ("all", "any"):
        if not isinstance(value, list):
            raise ConditionError(
                f"`{key}` takes a list of conditions", f"write {key}: [{{a: 1}}, {{b: 2}}]"
            )
        parts = [_under(number, parse_condition, part, depth) for number, part in enumerate(value)]
        return all_of(parts) if key == "all" else any_of(parts)
    if not is_key(key):
        raise ConditionError(f"`{key}` is not a state key", KEY_RULE)
    if isinstance(value, dict) and value:
        return all_of(
            [_under(name, _comparison, key, name, operand) for name, operand in value.items()]
        )
    return _comparison(key, "eq", value)


def _comparison(key: str, name: str, operand: Any) -> Condition:
    if name in ("eq", "ne") and is_value(operand):
        equal = Comparison(key, "==", (operand,))
        return equal if name == "eq" else Not(equal)
    if name in _ORDERINGS and is_number(operand):
        return Comparison(key, _ORDERINGS[name], (operand,))
    if name == "in" and isinstance(operand, list) and all(map(is_value, operand)):
        return Comparison(key, "in", tuple(operand))
    if name == "exists" and isinstance(operand, bool):
        return Comparison(key, "exists") if operand else Not(Comparison(key, "exists"))
    raise ConditionError(
        f"`{key}` cannot be compared by `{name}` with this value",
        "eq and ne take a value; lt, le, gt and ge a number; in a list; exists true or false",
    )
