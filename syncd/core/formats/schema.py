"""The JSON Schemas, which define each format."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from syncd.base.bundled import bundled
from syncd.core.formats.problems import Problem
from syncd.core.formats.schema_shape import Shape, shape_of

_SHARED = "common.schema.json"


@cache
def schema(name: str) -> dict[str, Any]:
    """A schema with the shared definitions folded in, so that no validator has a file to fetch.

    `FILE#NAME` is one of a file's definitions.
    """

    def read(file: str) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(
            (bundled("schemas") / file).read_text("utf-8").replace(_SHARED + "#", "#")
        )
        return document

    stem, _, part = name.partition("#")
    own = read(f"{stem}.schema.json")
    definitions = read(_SHARED)["$defs"] | own.get("$defs", {})
    return (definitions[part] if part else own) | {"$defs": definitions}


@cache
def shape(name: str) -> Shape:
    return shape_of(schema(name))


def is_valid(name: str, document: object) -> bool:
    """A quick answer. It is trusted only when it is yes; jsonschema decides and words every error."""
    try:
        return bool(_quick_validator(name).is_valid(document))
    except ValueError:
        return False


def schema_errors(name: str, document: object) -> Iterable[Any]:
    errors: Iterable[Any] = _thorough_validator(name).iter_errors(document)
    return errors


def schema_problems(name: str, document: object) -> list[Problem]:
    if is_valid(name, document):
        return []
    from syncd.core.formats.schema_messages import problems_from

    return problems_from(schema_errors(name, document), name)


@cache
def _quick_validator(name: str) -> Any:
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator(schema(name))


@cache
def _thorough_validator(name: str) -> Any:
    import jsonschema

    return jsonschema.Draft202012Validator(schema(name))
