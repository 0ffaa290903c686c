"""Checks a call's arguments against its tool's schema, and names all that is wrong at once."""

import json
from collections.abc import Iterator, Mapping
from keyword import iskeyword
from typing import Any

from jsonschema import Draft202012Validator

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.wording import clipped, nearest
from syncd.mcp.schemas import Schema
from syncd.mcp.tool import Tool

_MOST_FAULTS = 10
_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "a boolean",
    "null": "null",
    "array": "a list",
    "object": "an object",
}


def settle(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The operation's keyword arguments."""
    # Many models send null for a parameter that they mean to leave out.
    given = {name: value for name, value in arguments.items() if value is not None}
    if faults := list(_faults(tool, given)):
        hint = f"call `{tool.name}` again; it takes {', '.join(tool.parameters)}"
        raise UsageError(Code.BAD_ARGUMENTS, "; ".join(faults[:_MOST_FAULTS]), hint)
    defaults = {
        name: schema["default"] for name, schema in tool.parameters.items() if "default" in schema
    }
    return {
        # To JSON Schema, 5.0 is an integer.
        name + "_" * iskeyword(name): int(value)
        if tool.parameters[name].get("type") == "integer"
        else value
        for name, value in (defaults | given).items()
    } | dict(tool.fixed)


def _faults(tool: Tool, given: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"`{name}` is missing" for name in tool.required if name not in given)
    for name, value in given.items():
        if name not in tool.parameters:
            guess = nearest(name, tool.parameters)
            yield f"there is no parameter `{clipped(name, 60)}`" + (
                f" (did you mean `{guess}`?)" if guess else ""
            )
            continue
        for error in Draft202012Validator(tool.parameters[name]).iter_errors(value):
            where = name + "".join(f"[{clipped(json.dumps(part), 60)}]" for part in error.path)
            assert isinstance(error.schema, dict)
            yield f"`{where}` must be {_wanted(error.schema)}, not {clipped(json.dumps(error.instance), 60)}"


def _wanted(schema: Schema) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_wanted, schema["anyOf"]))
    span = (
        f" from {schema['minimum']:,} to {schema['maximum']:,}"
        if {"minimum", "maximum"} <= schema.keys()
        else ""
    )
    return _TYPE_WORDS.get(schema["type"], str(schema["type"])) + span
