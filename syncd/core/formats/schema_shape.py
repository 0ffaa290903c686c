"""Where a schema wants text, so that the YAML reader can keep the spelling of `1.10` or `007`."""

from __future__ import annotations

from typing import Any


class Shape:
    """Whether a value should be text, and the shapes of the values inside it."""

    __slots__ = ("items", "keys", "others", "wants_text")

    def __init__(self, *, wants_text: bool = False) -> None:
        self.wants_text = wants_text
        self.keys: dict[str, Shape] = {}  # Of a map's known keys.
        self.others = self  # Of a map's other keys.
        self.items = self  # Of a list's items.


FREE = Shape()
ALL_TEXT = Shape(wants_text=True)


def build_shape(schema: dict[str, Any]) -> Shape:
    definitions = schema.get("$defs", {})
    # Definitions refer to each other, so all exist before any is filled in.
    by_reference = {f"#/$defs/{name}": Shape() for name in definitions}

    def fill(shape: Shape, node: dict[str, Any]) -> Shape:
        shape.wants_text = _wants_text(node)
        shape.keys = {key: visit(child) for key, child in node.get("properties", {}).items()}
        shape.others = visit(node.get("additionalProperties"))
        shape.items = visit(node.get("items"))
        return shape

    def visit(node: object) -> Shape:
        if not isinstance(node, dict):
            return FREE
        if "$ref" in node:
            return by_reference[node["$ref"]]
        return fill(Shape(), node)

    for name, definition in definitions.items():
        fill(by_reference[f"#/$defs/{name}"], definition)
    return visit(schema)


def list_types(node: dict[str, Any]) -> list[str]:
    """List the types that one node of a schema allows."""
    types = node.get("type", [])
    return [types] if isinstance(types, str) else types


def _wants_text(node: dict[str, Any]) -> bool:
    types = set(list_types(node))
    return "string" in types and types.isdisjoint(("boolean", "integer", "number"))
