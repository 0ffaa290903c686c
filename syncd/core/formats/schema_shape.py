"""Where a schema wants text, so that the YAML reader can keep the spelling of `1.10` and `007` there."""

from __future__ import annotations

from typing import Any


class Shape:
    __slots__ = ("items", "keys", "others", "wants_text")

    def __init__(self) -> None:
        self.wants_text = False
        self.keys: dict[str, Shape] = {}
        self.others = self
        self.items = self


FREE = Shape()
SPELLINGS = Shape()  # wants text everywhere
SPELLINGS.wants_text = True


def shape_of(schema: dict[str, Any]) -> Shape:
    named = {f"#/$defs/{name}": Shape() for name in schema.get("$defs", {})}

    def fill(shape: Shape, node: dict[str, Any]) -> Shape:
        types = node.get("type", [])
        types = {types} if isinstance(types, str) else set(types)
        shape.wants_text = "string" in types and not types & {"boolean", "integer", "number"}
        shape.keys = {key: visit(child) for key, child in node.get("properties", {}).items()}
        shape.others = visit(node.get("additionalProperties"))
        shape.items = visit(node.get("items"))
        return shape

    def visit(node: object) -> Shape:
        if not isinstance(node, dict):
            return FREE
        return named[node["$ref"]] if "$ref" in node else fill(Shape(), node)

    for reference, shape in named.items():
        fill(shape, schema["$defs"][reference.rpartition("/")[2]])
    return visit(schema)
