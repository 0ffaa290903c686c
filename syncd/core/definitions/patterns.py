"""What is wrong with a regular expression, a JSON Schema or a file pattern, found before it can cost much."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.layout import matcher
from syncd.core.formats.problems import Pointer, Problem

MAX_REGEX_LENGTH = 50_000
MAX_REGEX_UNROLLED = 200_000
MAX_SCHEMA_VALUES = 5_000
MAX_WILDCARDS = 6

_PARTS = re.compile(
    r"\\.|\[\^?\]?(?>(?:\[:\w+:\]|\\.|[^]\\])*)\]?|\(\?#[^)]*+\)?|\{0*+(\d*+)(?:,\d*+)?\}|.",
    re.DOTALL,
)
_VERBOSE = re.compile(r"\(\?[a-zA-Z0-9]*x")
_IGNORED_IF_VERBOSE = re.compile(r"(\\.|\[(?>(?:\\.|[^]\\])*)\]?)|\s+|#[^\n]*", re.DOTALL)


def regex_problems(pattern: str, pointer: Pointer) -> Iterator[Problem]:
    import regex

    if len(pattern) > MAX_REGEX_LENGTH:
        message = f"this regular expression is longer than {MAX_REGEX_LENGTH:,} characters"
        yield Problem(Code.TOO_LARGE, message, "split it over several assertions", pointer)
    elif _unrolls_too_far(pattern) or (
        _VERBOSE.search(pattern) and _unrolls_too_far(_IGNORED_IF_VERBOSE.sub(r"\1", pattern))
    ):
        message = f"the repeats in this regular expression multiply to more than {MAX_REGEX_UNROLLED:,} parts"
        yield Problem(
            Code.TOO_LARGE, message, "use smaller counts, and fewer repeats inside repeats", pointer
        )
    else:
        try:
            regex.compile(pattern)
        except Exception as error:  # Its parser lets many kinds out.
            hint = "mend it, and put it in single quotes; for plain text, use `contains`"
            yield Problem(Code.SCHEMA, f"this is not a regular expression: {error}", hint, pointer)


def _unrolls_too_far(pattern: str) -> bool:
    """The engine compiles `a{1000}` to a thousand copies, and `a+` to two, with no time limit."""
    total = last = 0
    opened = []
    for part in _PARTS.finditer(pattern):
        if part[0] == "(":
            opened.append(total)
        elif part[0] == ")" and opened:
            last = total - opened.pop()
        elif part[0] == "+" or part[1] is not None:
            copies = 1 if part[0] == "+" else int(part[1][:10] or 0)
            total, last = total + last * copies, last * (copies + 1)
        else:
            total, last = total + 1, 1
        if total > MAX_REGEX_UNROLLED:
            return True
    return False


def json_schema_problems(schema: dict[str, Any], pointer: Pointer) -> Iterator[Problem]:
    import jsonschema

    if any(islice(_each_value(schema), MAX_SCHEMA_VALUES, None)):
        message = f"this JSON Schema has more than {MAX_SCHEMA_VALUES:,} values"
        yield Problem(
            Code.TOO_LARGE,
            message,
            "split it over several assertions, or test with a `command`",
            pointer,
        )
        return
    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        message = f"this is not a JSON Schema: {clipped(error.message, 200)}"
        yield Problem(
            Code.SCHEMA, message, "write it as in draft 2020-12", (*pointer, *error.absolute_path)
        )
    except (RecursionError, OverflowError, ValueError):
        message = "a `pattern` in this JSON Schema nests too deep, counts too high, or has flags that clash"
        yield Problem(Code.SCHEMA, message, "simplify it", pointer)


def _each_value(value: object) -> Iterator[bool]:
    yield True
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _each_value(inner)


def file_pattern_problems(pattern: str, pointer: Pointer) -> Iterator[Problem]:
    shown = clipped(pattern, 60)
    # Matching backtracks, so each wildcard multiplies the time by the length of the name.
    if len(re.findall(r"\*+", pattern)) > MAX_WILDCARDS:
        message = f"`{shown}` has more than {MAX_WILDCARDS} wildcards"
        yield Problem(Code.TOO_LARGE, message, "use fewer *, or several patterns", pointer)
        return
    try:
        matcher([pattern])
    except (ValueError, re.error):
        hint = "patterns are as in .gitignore, with / between folders"
        yield Problem(Code.SCHEMA, f"`{shown}` is not a valid pattern", hint, pointer)
