"""JSON Schemas for the tools' parameters and replies."""

from typing import Any, Literal, get_args, get_origin

import msgspec

Schema = dict[str, Any]


def describe_type(annotation: Any) -> Schema:
    schema = msgspec.json.schema(annotation)
    if get_origin(annotation) is Literal:
        # msgspec sorts the choices, and the usual one should come first.
        schema["enum"] = list(get_args(annotation))
    return _simplify(schema, schema.pop("$defs", {}))


def _simplify(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """Keep to what every model's tool format takes, and to what is worth an agent's context."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    simple = {key: value for key, value in schema.items() if key not in ("title", "description")}
    if "enum" in simple:
        simple["type"] = "string"
    for key in ("items", "additionalProperties"):
        if key in simple:
            simple[key] = _simplify(simple[key], definitions)
    if "properties" in simple:
        fields = simple["properties"]
        simple["properties"] = {name: _simplify(fields[name], definitions) for name in fields}
    if "anyOf" in simple:
        choices = [_simplify(choice, definitions) for choice in simple["anyOf"]]
        if {"type": "number"} in choices:
            choices = [choice for choice in choices if choice != {"type": "integer"}]
        simple["anyOf"] = choices
    return simple
