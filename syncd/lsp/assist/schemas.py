"""What the JSON Schemas say of one place in a file."""

from typing import Any, NamedTuple

from syncd.base.replies.value import Value
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.schema import load_schema


class Schema(NamedTuple):
    """One node of a schema, with what it refers to folded in."""

    fields: dict[str, Any]
    definitions: tuple[str, ...] = ()  # the names under `$defs` that it refers to

    @property
    def description(self) -> str:
        return str(self.fields.get("description", ""))

    @property
    def keys(self) -> list[str]:
        return list(self.fields.get("properties", ()))

    @property
    def types(self) -> list[str]:
        types = self.fields.get("type", [])
        return [types] if isinstance(types, str) else list(types)

    @property
    def choices(self) -> list[Value]:
        """The values that it allows, if it names them."""
        if self.types == ["boolean"]:
            return [True, False]
        return list(self.fields.get("enum") or self.fields.get("then", {}).get("enum", ()))

    @property
    def is_condition(self) -> bool:
        return "condition" in self.definitions

    @property
    def has_state_keys(self) -> bool:
        """Whether it is a map whose keys are state keys."""
        names = self.fields.get("propertyNames", {})
        return self.is_condition or names.get("$ref") == "#/$defs/key"

    def list_rivals(self, key: str) -> list[str]:
        """List the keys that may not stand beside `key`."""
        rivals = []
        for rule in self.fields.get("allOf", ()):
            banned = rule.get("not", {})
            is_plain_pair = banned.keys() <= {"type", "required"}
            if is_plain_pair and key in banned.get("required", ()):
                rivals += [other for other in banned["required"] if other != key]
        return rivals


def find_schema(kind: str, pointer: KeyPath) -> Schema:
    """Return the schema of a place. It is empty for a place that the schema does not know."""
    root = load_schema(kind)
    schema = Schema(root)
    for part in pointer:
        fields = schema.fields
        if isinstance(part, int):
            child = fields.get("items")
        else:
            child = fields.get("properties", {}).get(part, fields.get("additionalProperties"))
        schema = _follow_references(child if isinstance(child, dict) else {}, root["$defs"])
    return schema


def _follow_references(fields: dict[str, Any], definitions: dict[str, Any]) -> Schema:
    names = []
    while "$ref" in fields:
        fields = dict(fields)
        names.append(fields.pop("$ref").rpartition("/")[2])
        fields = definitions[names[-1]] | fields
    return Schema(fields, tuple(names))
