"""One file's bytes to a document that has been held against its schema."""

from typing import Any

from syncd.core.formats import schema as schemas
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml


def read_document(kind: str, content: bytes) -> tuple[Any, list[Problem]]:
    try:
        document, problems = read_yaml(decode(content), schemas.shape(kind))
    except Unreadable as error:
        return None, [error.problem]
    return document, problems + schemas.schema_problems(kind, document)


def select(
    value: Any, route: str, pointer: tuple[str | int, ...] = ()
) -> list[tuple[tuple[str | int, ...], Any]]:
    """The values along a route such as `steps.*.branches.*.when`.

    What has the wrong shape is passed over, so a file with schema errors still shows all its other errors.
    """
    part, _, rest = route.partition(".")
    if isinstance(value, dict):
        if part not in value:
            return []
        return (
            select(value[part], rest, (*pointer, part))
            if rest
            else [((*pointer, part), value[part])]
        )
    if part != "*" or not isinstance(value, list):
        return []
    if rest:
        return [
            found
            for place, child in enumerate(value)
            for found in select(child, rest, (*pointer, place))
        ]
    return [((*pointer, place), child) for place, child in enumerate(value)]


def select_text(value: Any, route: str) -> list[tuple[tuple[str | int, ...], str]]:
    return [(pointer, found) for pointer, found in select(value, route) if isinstance(found, str)]
