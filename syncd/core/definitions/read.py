"""Reads one file's bytes into a document, and holds that against its schema."""

from typing import Any

from syncd.core.formats.problems import MAKE_SMALLER, Problem, Unreadable
from syncd.core.formats.schema import check_schema, load_shape
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml

_SPLIT_HINT = (
    "shorten it, or move a suite's cases to a `cases_file`; "
    "if this file is not syncd's, list it under `ignore` in .syncd.yaml"
)


def read_value(kind: str, content: bytes) -> tuple[Any, list[Problem]]:
    """Return the file's value and its duplicate keys, with no validation. Raises Unreadable."""
    return read_yaml(decode(content), load_shape(kind))


def read_document(kind: str, content: bytes) -> tuple[Any, list[Problem]]:
    """Return the file's value, or None if it cannot be read, and its problems."""
    try:
        document, problems = read_value(kind, content)
    except Unreadable as error:
        hint = _SPLIT_HINT if error.problem.hint == MAKE_SMALLER else error.problem.hint
        return None, [error.problem._replace(hint=hint)]
    return document, problems + check_schema(kind, document)
