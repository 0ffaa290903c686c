"""Loads the JSON Schemas that define each format, and holds values against them."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from syncd.base.bundled import read_bundled
from syncd.core.formats.problems import Problem
from syncd.core.formats.schema_shape import Shape, build_shape

_COMMON_FILE = "common.schema.json"


@cache
def load_schema(name: str) -> dict[str, Any]:
    """Load a schema, or with `FILE#NAME` one of its definitions.

    The common definitions are folded in, so that no validator has a file to fetch.
    """
    stem, _, part = name.partition("#")
    schema = _read_schema_file(f"{stem}.schema.json")
    definitions = _read_schema_file(_COMMON_FILE)["$defs"] | schema.get("$defs", {})
    if part:
        schema = definitions[part]
    return schema | {"$defs": definitions}


@cache
def load_shape(name: str) -> Shape:
    return build_shape(load_schema(name))


def is_valid(name: str, document: object) -> bool:
    """Validate quickly. Only a yes is trusted: jsonschema decides and words every error."""
    try:
        return bool(_load_quick_validator(name).is_valid(document))
    except ValueError:
        return False


def iter_schema_errors(name: str, document: object) -> Iterable[Any]:
    errors: Iterable[Any] = _load_thorough_validator(name).iter_errors(document)
    return errors


def check_schema(name: str, document: object) -> list[Problem]:
    """Return the ways in which a document breaks the schema `name`."""
    if is_valid(name, document):
        return []
    from syncd.core.formats.schema_messages import describe_errors

    return describe_errors(iter_schema_errors(name, document), name)


def _read_schema_file(file: str) -> dict[str, Any]:
    text = read_bundled(f"schemas/{file}")
    schema: dict[str, Any] = json.loads(text.replace(f"{_COMMON_FILE}#", "#"))
    return schema


@cache
def _load_quick_validator(name: str) -> Any:
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator(load_schema(name))


@cache
def _load_thorough_validator(name: str) -> Any:
    import jsonschema

    return jsonschema.Draft202012Validator(load_schema(name))
