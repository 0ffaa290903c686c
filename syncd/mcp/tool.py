"""How a tool is declared, and how it is listed to a client."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mcp import types

from syncd.mcp.schemas import Schema, schema_of
from syncd.operations.registry import OPERATIONS


@dataclass(frozen=True)
class Tool:
    """The operation of the same name, as an agent calls it."""

    name: str
    description: str
    parameters: Mapping[str, Schema]
    returns: Any  # the operation's return type
    required: tuple[str, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)  # arguments that the agent has no say in
    page: str | None = (
        None  # the field for a result that is a list; the operation takes `limit` and `offset`
    )
    is_destructive: bool = False
    is_idempotent: bool = False
    is_open_world: bool = False

    @property
    def has_options(self) -> bool:
        return "options" in getattr(self.returns, "__annotations__", ())

    def listed(self) -> types.Tool:
        is_read = OPERATIONS[self.name].is_read
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=self._input_schema(),
            output_schema=self._output_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=is_read,
                destructive_hint=self.is_destructive,
                idempotent_hint=is_read or self.is_idempotent,
                open_world_hint=self.is_open_world,
            ),
        )

    def _input_schema(self) -> Schema:
        required = {"required": list(self.required)} if self.required else {}
        return {
            "type": "object",
            "properties": dict(self.parameters),
            **required,
            "additionalProperties": False,
        }

    def _output_schema(self) -> Schema:
        schema = schema_of(self.returns)
        if self.page:
            fields = {self.page: schema, "next_offset": schema_of(int | None)}
            schema = {"type": "object", "properties": fields, "required": list(fields)}
        elif self.has_options:
            schema["properties"]["next_offset"] = schema_of(int)
        schema["properties"]["warnings"] = schema_of(list[str])
        return schema
