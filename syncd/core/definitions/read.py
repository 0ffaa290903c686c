"""Reads one file's bytes into a document, and holds that against its schema."""

from typing import Any

from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.schema import check_schema, load_shape
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml


def read_document(kind: str, content: bytes) -> tuple[Any, list[Problem]]:
    """Return the file's value, or None if it cannot be read, and its problems."""
    try:
        document, problems = read_yaml(decode(content), load_shape(kind))
    except Unreadable as error:
        return None, [error.problem]
    return document, problems + check_schema(kind, document)
