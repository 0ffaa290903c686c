"""JSON Schemas for the tools. An agent reads them in every conversation, so they hold only what it needs."""

from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

Schema = dict[str, Any]

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string", NoneType: "null"}


def parameter(annotation: Any, description: str | None = None, **keywords: Any) -> Schema:
    return schema_of(annotation) | ({"description": description} if description else {}) | keywords


def schema_of(annotation: Any) -> Schema:
    """Objects are left open, as a reply may gain fields."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return {}
    if is_typeddict(annotation):
        fields = {name: schema_of(kind) for name, kind in get_type_hints(annotation).items()}
        required = [name for name in fields if name in annotation.__required_keys__]
        return {"type": "object", "properties": fields, "required": required}
    if origin is Literal:
        return schema_of(type(arguments[0])) | {"enum": list(arguments)}
    if origin in (Union, UnionType):
        # Some models' tool formats take no list of types.
        return {
            "anyOf": [
                schema_of(one) for one in arguments if not (one is int and float in arguments)
            ]
        }
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1]) or True}
    return {"type": _SCALARS[annotation]}
