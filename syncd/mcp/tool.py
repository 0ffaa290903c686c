"""How a tool is declared, and how it is listed to a client."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from keyword import iskeyword
from typing import Any

from mcp import types

from syncd.mcp.schemas import Schema, describe_type
from syncd.operations.operation import Operation


@dataclass(frozen=True)
class Parameter:
    """What an agent is told of a parameter. Its type and default are the operation's if None."""

    description: str | None = None
    type: Any = None
    default: Any = None
    minimum: int | None = None
    maximum: int | None = None


@dataclass(frozen=True)
class Tool:
    """An operation as an agent calls it, with only the parameters that are listed in `offers`."""

    operation: Operation[..., Any]
    description: str
    offers: Mapping[str, Parameter]
    # For a reply that is a list, the field that holds one page of it.
    page: str | None = None
    # Whether the operation takes `as_agent`, which holds it to walks/agent_limits.py.
    has_agent_limits: bool = False
    is_destructive: bool = False
    is_idempotent: bool = False
    is_open_world: bool = False

    @property
    def name(self) -> str:
        return self.operation.name

    @cached_property
    def parameters(self) -> dict[str, Schema]:
        return {name: self._describe_parameter(name) for name in self.offers}

    @cached_property
    def required(self) -> list[str]:
        declared = self._signature.parameters.values()
        return [parameter.name for parameter in declared if parameter.default is parameter.empty]

    @cached_property
    def has_options(self) -> bool:
        return "options" in getattr(self._signature.return_annotation, "__annotations__", ())

    def describe(self) -> types.Tool:
        is_read = self.operation.is_read
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=self._describe_input(),
            output_schema=self._describe_output(),
            annotations=types.ToolAnnotations(
                read_only_hint=is_read,
                destructive_hint=self.is_destructive,
                idempotent_hint=is_read or self.is_idempotent,
                open_world_hint=self.is_open_world,
            ),
        )

    @cached_property
    def _signature(self) -> inspect.Signature:
        return self.operation.read_signature()

    def _describe_parameter(self, name: str) -> Schema:
        offered = self.offers[name]
        declared = self._signature.parameters.get(spell_in_python(name))
        annotation = offered.type
        default = offered.default
        if declared is not None:
            annotation = annotation or declared.annotation
            # Leaving out a flag, a list or an offset needs no explaining.
            if default is None and declared.default and name not in self.required:
                default = declared.default
        details = {
            "description": offered.description,
            "minimum": offered.minimum,
            "maximum": offered.maximum,
            "default": default,
        }
        given = {key: value for key, value in details.items() if value is not None}
        return _without_null(describe_type(annotation)) | given

    def _describe_input(self) -> Schema:
        schema: Schema = {"type": "object", "properties": self.parameters}
        if self.required:
            schema["required"] = self.required
        return schema | {"additionalProperties": False}

    def _describe_output(self) -> Schema:
        schema = describe_type(self._signature.return_annotation)
        if self.page:
            fields = {self.page: schema, "next_offset": describe_type(int | None)}
            schema = {"type": "object", "properties": fields, "required": list(fields)}
        elif self.has_options:
            schema["properties"]["next_offset"] = describe_type(int)
        schema["properties"]["warnings"] = describe_type(list[str])
        return schema


def spell_in_python(parameter: str) -> str:
    return f"{parameter}_" if iskeyword(parameter) else parameter


def _without_null(schema: Schema) -> Schema:
    """Drop null from a parameter's types, as an agent leaves the parameter out instead."""
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice != {"type": "null"}]
    return choices[0] if len(choices) == 1 else {"anyOf": choices}
