"""Checks a call's arguments against its tool's schema, and names all that is wrong at once."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from jsonschema import Draft202012Validator

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.wording import clipped, nearest
from syncd.mcp.schemas import Schema
from syncd.mcp.tool import Tool, spell_in_python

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


def read_arguments(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Turn what an agent sent into the operation's keyword arguments."""
    decoded = {name: _decode_text(tool, name, value) for name, value in arguments.items()}
    # Many models send null for a parameter that they mean to leave out.
    given = {name: value for name, value in decoded.items() if value is not None}
    faults = list(_find_faults(tool, given))
    if faults:
        hint = f"call `{tool.name}` again; it takes {', '.join(tool.parameters)}"
        raise UsageError(Code.BAD_ARGUMENTS, "; ".join(faults[:_MOST_FAULTS]), hint)

    keywords: dict[str, Any] = {}
    for name, schema in tool.parameters.items():
        value = given.get(name, schema.get("default"))
        if value is None:
            continue
        if schema.get("type") == "integer":
            value = int(value)  # To JSON Schema, 5.0 is an integer.
        keywords[spell_in_python(name)] = value
    if tool.has_agent_limits:
        keywords["as_agent"] = True
    return keywords


def _decode_text(tool: Tool, name: str, value: Any) -> Any:
    """Read a value that a client has sent as JSON text, unless the parameter can be text."""
    if name not in tool.parameters or _takes_text(tool.parameters[name]):
        return value
    decoded = value
    while isinstance(decoded, str):  # Both the model and its client may have encoded it.
        try:
            decoded = msgspec.json.decode(decoded)
        except (ValueError, RecursionError):
            return value
    return decoded


def _takes_text(schema: Schema) -> bool:
    return any(choice.get("type") == "string" for choice in schema.get("anyOf", [schema]))


def _find_faults(tool: Tool, given: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"`{name}` is missing" for name in tool.required if name not in given)
    for name, value in given.items():
        if name not in tool.parameters:
            fault = f"there is no parameter `{clipped(name, 60)}`"
            guess = nearest(name, tool.parameters)
            yield f"{fault} (did you mean `{guess}`?)" if guess else fault
            continue
        for error in Draft202012Validator(tool.parameters[name]).iter_errors(value):
            where = name + "".join(f"[{clipped(json.dumps(part), 60)}]" for part in error.path)
            assert isinstance(error.schema, dict)
            found = clipped(json.dumps(error.instance), 60)
            yield f"`{where}` must be {_describe_wanted(error.schema)}, not {found}"


def _describe_wanted(schema: Schema) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_describe_wanted, schema["anyOf"]))
    words = _TYPE_WORDS.get(schema["type"], str(schema["type"]))
    if "minimum" in schema and "maximum" in schema:
        return f"{words} from {schema['minimum']:,} to {schema['maximum']:,}"
    return words
