"""A table of a format's keys, from its schema."""

import json

from tests.docs.pages import read, table

_WORDS = {"string": "text", "array": "list", "object": "map"}


def key_table(name):
    stem, _, definition = name.partition("#")
    root = json.loads(read(f"schemas/{stem}.schema.json"))
    start = root["$defs"][definition] if definition else root
    return table(("Key", "Type", "Default", "Meaning"), _rows(start, root, "", ()))


def _rows(schema, root, route, followed):
    """A list's items are `[]` in a route, and a key of the writer's choice is `*`."""
    reference = schema.get("$ref", "")
    # The shared definitions have a table or a sentence of their own.
    if reference in followed or (
        reference and (not reference.startswith("#") or "condition" in root["$defs"])
    ):
        return
    if reference:
        schema, followed = _target(reference, root), (*followed, reference)
    for key, child in schema.get("properties", {}).items():
        here = f"{route}.{key}".lstrip(".")
        default = f"`{json.dumps(child['default'])}`" if "default" in child else ""
        is_required = key in schema.get("required", ())
        yield (
            f"`{here}`",
            _type(child, root),
            "required" if is_required else default,
            child["description"],
        )
        yield from _rows(child, root, here, followed)
    for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(keyword), dict):
            yield from _rows(schema[keyword], root, route + suffix, followed)


def _target(reference, root):
    return root["$defs"][reference.rpartition("/")[2]]


def _type(schema, root):
    reference = schema.get("$ref")
    if reference:
        is_own = reference.startswith("#") and "condition" not in root["$defs"]
        return _type(_target(reference, root), root) if is_own else reference.rpartition("/")[2]
    if "enum" in schema:
        return ", ".join(
            f"`{value if isinstance(value, str) else json.dumps(value)}`"
            for value in schema["enum"]
        )
    kinds = schema.get("type", "anything")
    return " or ".join(
        _WORDS.get(kind, kind) for kind in ([kinds] if isinstance(kinds, str) else kinds)
    )
