"""Which keys the schemas have, and which of them a frozen repository uses.

A key is named by its place in a schema. So one that several formats share counts once.
"""

import json
from functools import cache

import yaml

from tests.frozen.thawing import files_in, records_in
from tests.repos import PROJECT

_FOLDERS = {
    "directives/helpers/": "helper",
    "directives/": "directive",
    "paths/": "path",
    "evals/": "suite",
    ".syncd.yaml": "config",
}
_ROOTS = (*_FOLDERS.values(), "record")


def list_record_types():
    """Return the types of record that this release can write."""
    return {*_read_schema("record")["properties"]["type"]["enum"], *_list_logbook_types()}


def list_schema_keys():
    places = [(name,) for name in _ROOTS]
    places += [("logbook", "$defs", name) for name in _read_schema("logbook")["$defs"]]
    keys, seen = set(), set()
    while places:
        place = places.pop()
        if place not in seen:
            seen.add(place)
            schema = _get_schema(place)
            named = [(*place, "properties", key) for key in schema.get("properties", ())]
            keys.update(named)
            places += [*named, *_list_parts(place)]
            places += [(*place, key) for key in ("items", "additionalProperties") if key in schema]
    return {"/".join(map(str, key)) for key in keys}


def list_used_keys(frozen):
    found = (key for place, value in _read_documents(frozen) for key in _find_keys(place, value))
    return {"/".join(map(str, key)) for key in found}


def read_snapshots(frozen):
    return [json.loads(file.read_bytes()) for file in files_in(frozen / "records/blobs").values()]


def _list_logbook_types():
    return [
        name
        for name, schema in _read_schema("logbook")["$defs"].items()
        if {"$ref": "#/$defs/header"} in schema.get("allOf", ())
    ]


def _read_documents(frozen):
    """Yield each definition, record and suite's snapshot, after the place of its schema."""
    for name, file in files_in(frozen / "files").items():
        kinds = [kind for folder, kind in _FOLDERS.items() if name.startswith(folder)]
        if kinds and name.endswith(".yaml"):
            yield (kinds[0],), yaml.safe_load(file.read_bytes())
    logbook_types = _list_logbook_types()
    for record in records_in(frozen / "records"):
        if record["type"] in logbook_types:
            yield ("logbook", "$defs", record["type"]), record
        else:
            yield ("record",), record
    for snapshot in read_snapshots(frozen):
        if snapshot["type"] == "suite":
            yield ("logbook", "$defs", "snapshot"), snapshot


def _find_keys(place, value):
    schema = _get_schema(place)
    for part in _list_parts(place):
        yield from _find_keys(part, value)
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from _find_keys((*place, "items"), item)
    if isinstance(value, dict):
        for key, inner in value.items():
            if key in schema.get("properties", ()):
                yield (*place, "properties", key)
                yield from _find_keys((*place, "properties", key), inner)
            elif "additionalProperties" in schema:
                yield from _find_keys((*place, "additionalProperties"), inner)


def _list_parts(place):
    """Return the places of the other schemas that describe the same value."""
    schema = _get_schema(place)
    parts = [(*place, key) for key in ("then", "else") if key in schema]
    for key in ("allOf", "anyOf", "oneOf"):
        parts += [(*place, key, index) for index in range(len(schema.get(key, ())))]
    if "$ref" in schema:
        file, _, pointer = schema["$ref"].partition("#/")
        parts.append((file.partition(".")[0] or place[0], *pointer.split("/")))
    return parts


def _get_schema(place):
    schema = _read_schema(place[0])
    for key in place[1:]:
        schema = schema[key]
    return schema if isinstance(schema, dict) else {}


@cache
def _read_schema(name):
    return json.loads((PROJECT / f"schemas/{name}.schema.json").read_bytes())
