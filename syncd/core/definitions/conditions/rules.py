"""What is wrong with a condition, beyond its schema."""

import re
from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.core.definitions.conditions.model import Comparison, iter_comparisons
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

MAX_COMPARISONS = 2_000

_OPERATOR_NAMES = {">=": "ge", "<=": "le", "!=": "ne", "==": "eq", ">": "gt", "<": "lt"}
_COMPARISON_AS_TEXT = re.compile(rf"(?P<sign>{'|'.join(_OPERATOR_NAMES)}) ?(?P<number>-?[\d.]+)")


def check_condition(written: object, pointer: Pointer) -> Iterator[Problem]:
    try:
        comparisons = list(iter_comparisons(parse_condition(written)))
    except ConditionError as error:
        yield describe_condition_error(error, pointer)
        return
    if len(comparisons) > MAX_COMPARISONS:
        message = f"the condition has more than {MAX_COMPARISONS:,} comparisons"
        yield Problem(Code.TOO_LARGE, message, "to allow many values of one key, use `in`", pointer)
        return
    for comparison in comparisons:
        if comparison.operator == "==":
            yield from _check_equality(comparison, pointer)


def describe_condition_error(error: ConditionError, pointer: Pointer) -> Problem:
    """Turn the error of the condition at `pointer` into a problem."""
    pointer = (*pointer, *error.pointer)
    return Problem(Code.SCHEMA, error.message, error.hint, pointer, within=error.span)


def _check_equality(comparison: Comparison, pointer: Pointer) -> Iterator[Problem]:
    """Warn of `count: "> 3"`, which compares with that very text."""
    match = _COMPARISON_AS_TEXT.fullmatch(str(comparison.literals[0]))
    if match:
        key = comparison.key
        operator = _OPERATOR_NAMES[match["sign"]]
        message = f"this asks whether {key} is the text '{match[0]}'"
        hint = f"to compare numbers, write {key}: {{{operator}: {match['number']}}}"
        yield Problem(Code.LIKELY_MISTAKE, message, hint, (*pointer, key), severity="warning")
