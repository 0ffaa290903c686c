"""Checks regular expressions, JSON Schemas and file patterns, before they can cost much."""

import re
from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.documents import Document, select_text
from syncd.core.definitions.instructions.globs import (
    convert_glob,
    has_too_many_patterns,
    too_many_patterns,
)
from syncd.core.definitions.layout import compile_file_patterns
from syncd.core.definitions.scopes import (
    MAX_PATTERN_LENGTH,
    MAX_WILDCARDS,
    has_too_many_wildcards,
)
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

MAX_REGEX_LENGTH = 50_000
MAX_REGEX_UNROLLED = 200_000
MAX_SCHEMA_VALUES = 5_000

_REGEX_PART = re.compile(
    r"\\."  # An escape.
    r"|\[\^?\]?(?>(?:\[:\w+:\]|\\.|[^]\\])*)\]?"  # A set of characters.
    r"|\(\?#[^)]*+\)?"  # A comment.
    r"|\{0*+(?P<count>\d*+)(?:,\d*+)?\}"  # A repeat, and its least count.
    r"|.",
    re.DOTALL,
)
_VERBOSE_FLAG = re.compile(r"\(\?[a-zA-Z0-9]*x")
_IGNORED_IF_VERBOSE = re.compile(r"(?P<kept>\\.|\[(?>(?:\\.|[^]\\])*)\]?)|\s+|#[^\n]*", re.DOTALL)


def check_regex(pattern: str, pointer: Pointer) -> Iterator[Problem]:
    import regex

    if len(pattern) > MAX_REGEX_LENGTH:
        message = f"this regular expression is longer than {MAX_REGEX_LENGTH:,} characters"
        yield Problem(Code.TOO_LARGE, message, "split it over several assertions", pointer)
    elif _unrolls_too_far(pattern) or _unrolls_too_far_if_verbose(pattern):
        message = (
            "the repeats in this regular expression multiply to more than "
            f"{MAX_REGEX_UNROLLED:,} parts"
        )
        hint = "use smaller counts, and fewer repeats inside repeats"
        yield Problem(Code.TOO_LARGE, message, hint, pointer)
    else:
        try:
            regex.compile(pattern)
        except Exception as error:  # Its parser raises many kinds.
            hint = "mend it, and put it in single quotes; for plain text, use `contains`"
            yield Problem(Code.SCHEMA, f"this is not a regular expression: {error}", hint, pointer)


def check_json_schema(schema: dict[str, Any], pointer: Pointer) -> Iterator[Problem]:
    import jsonschema

    if _count_values(schema) > MAX_SCHEMA_VALUES:
        message = f"this JSON Schema has more than {MAX_SCHEMA_VALUES:,} values"
        hint = "split it over several assertions, or test with a `command`"
        yield Problem(Code.TOO_LARGE, message, hint, pointer)
        return
    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        message = f"this is not a JSON Schema: {clipped(error.message, 200)}"
        hint = "write it as in draft 2020-12"
        yield Problem(Code.SCHEMA, message, hint, (*pointer, *error.absolute_path))
    except (RecursionError, OverflowError, ValueError):
        message = (
            "a `pattern` in this JSON Schema nests too deep, counts too high, "
            "or has flags that clash"
        )
        yield Problem(Code.SCHEMA, message, "simplify it", pointer)


def check_file_pattern(pattern: str, pointer: Pointer) -> Iterator[Problem]:
    shown = clipped(pattern, 60)
    if len(pattern) > MAX_PATTERN_LENGTH:
        message = f"`{shown}` is longer than {MAX_PATTERN_LENGTH:,} characters"
        yield Problem(Code.TOO_LARGE, message, "give each pattern its own item in a list", pointer)
        return
    if has_too_many_wildcards(pattern):
        message = f"`{shown}` has more than {MAX_WILDCARDS} wildcards"
        yield Problem(Code.TOO_LARGE, message, "use fewer *, or several patterns", pointer)
        return
    try:
        compile_file_patterns([pattern])
    except (ValueError, re.error):
        hint = "patterns are as in .gitignore, with / between folders"
        yield Problem(Code.SCHEMA, f"`{shown}` is not a valid pattern", hint, pointer)


def check_globs(document: Document, key: str) -> Iterator[Problem]:
    """Check a list of file patterns that may have choices."""
    globs = select_text(document, f"{key}.*")
    if has_too_many_patterns(glob for _, glob in globs):
        yield too_many_patterns((key,))
        return
    for pointer, glob in globs:
        yield from check_glob(glob, pointer)


def check_glob(glob: str, pointer: Pointer) -> list[Problem]:
    """Check a file pattern that may have choices, such as `*.{ts,tsx}`."""
    for pattern in convert_glob(glob):
        problems = list(check_file_pattern(pattern, pointer))
        if problems:
            return problems
    return []


def _unrolls_too_far(pattern: str) -> bool:
    """Return whether compiling would make too many copies of a pattern's parts.

    The engine compiles `a{1000}` to a thousand copies, and `a+` to two, with no time limit.
    """
    total = 0
    last_size = 0  # Of the part or group that a repeat would copy.
    group_starts = []
    for part in _REGEX_PART.finditer(pattern):
        if part[0] == "(":
            group_starts.append(total)
        elif part[0] == ")" and group_starts:
            last_size = total - group_starts.pop()
        elif part[0] == "+" or part["count"] is not None:
            copies = 1 if part[0] == "+" else int(part["count"][:10] or 0)
            total += last_size * copies
            last_size *= copies + 1
        else:
            total += 1
            last_size = 1
        if total > MAX_REGEX_UNROLLED:
            return True
    return False


def _unrolls_too_far_if_verbose(pattern: str) -> bool:
    """Like `_unrolls_too_far`, without the spaces and comments that can hide a repeat."""
    if not _VERBOSE_FLAG.search(pattern):
        return False
    return _unrolls_too_far(_IGNORED_IF_VERBOSE.sub(r"\g<kept>", pattern))


def _count_values(value: object) -> int:
    if isinstance(value, dict):
        return 1 + sum(map(_count_values, value.values()))
    if isinstance(value, list):
        return 1 + sum(map(_count_values, value))
    return 1
