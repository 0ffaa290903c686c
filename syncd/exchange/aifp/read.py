"""Finds the records in AIFP's files: lists under `directives`, `flows` and `helpers`, bare lists, or one alone."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from syncd.base.replies.imports import ImportProblem
from syncd.exchange.drafts import shown
from syncd.exchange.sources import SourceFile, Sources, Unconvertible, read_json

_MARKS = {
    "flow": {"from_directive", "to_directive"},
    "directive": {
        "workflow",
        "md_file_path",
        "parent_directive",
        "intent_keywords_json",
        "intent_keywords",
    },
    "helper": {"purpose", "used_by_directives", "is_tool", "is_sub_helper", "target_database"},
}
# Short of the YAML reader's limit, since a value ends up a few levels down in its file.
_MAX_DEPTH = 50
_SURROGATE = re.compile("[\ud800-\udfff]")


class Record(NamedTuple):
    kind: str
    file: str
    label: str  # by which a person finds it in the file
    fields: dict[str, Any]


def read_records(
    sources: Sources, problems: list[ImportProblem], warn: Callable[[str], None]
) -> list[Record]:
    """A record that is there twice, as in a copy of a file, counts once."""
    records: dict[tuple[str, str], Record] = {}
    for file in sources.files(".json"):
        try:
            for record in _records_in(file, problems, warn):
                records.setdefault((record.kind, json.dumps(record.fields, sort_keys=True)), record)
        except Unconvertible as error:
            problems.append(error.problem(file.path))
    return list(records.values())


def _records_in(
    file: SourceFile, problems: list[ImportProblem], warn: Callable[[str], None]
) -> Iterator[Record]:
    value, repeats = read_json(file.path)
    sections = _sections(value)
    if not sections:
        message = "it holds no AIFP directives, flows or helpers"
        if file.is_named:
            raise Unconvertible(
                message, "give a list of records, or lists under `directives`, `flows` or `helpers`"
            )
        warn(f"passed over {file.path}: {message}")
        return
    problems += (repeat.problem(file.path) for repeat in repeats)
    for kind, items in sections:
        if not isinstance(items, list):
            problems.append(
                Unconvertible(f"`{kind}s` is not a list", "put its records in [ ]").problem(
                    file.path
                )
            )
            continue
        for number, item in enumerate(items, 1):
            own_kind = (_kind_of(item) or kind) if items is value else kind
            label = _label(own_kind, number, item)
            try:
                yield Record(own_kind, file.path, label, _as_record(item))
            except Unconvertible as error:
                problems.append(error.problem(file.path, label))


def _sections(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, list):
        kind = next(filter(None, map(_kind_of, value)), None)
        is_described = any(
            isinstance(item, dict) and {"name", "description"} <= item.keys() for item in value
        )
        return [(kind or "directive", value)] if kind or is_described else []
    if not isinstance(value, dict):
        return []
    listed = [(kind, value[f"{kind}s"]) for kind in _MARKS if value.get(f"{kind}s") is not None]
    return listed or ([(kind, [value])] if (kind := _kind_of(value)) else [])


def _kind_of(item: object) -> str | None:
    keys = item.keys() if isinstance(item, dict) else ()
    return next((kind for kind, marks in _MARKS.items() if not marks.isdisjoint(keys)), None)


def _label(kind: str, number: int, item: object) -> str:
    keys = ("from_directive", "to_directive") if kind == "flow" else ("name",)
    names = [item.get(key) for key in keys] if isinstance(item, dict) else []
    known = " -> ".join(shown(name).strip("`") if isinstance(name, str) else "?" for name in names)
    return f"{kind} {number} ({known})" if known.strip("? ->") else f"{kind} {number}"


def _as_record(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise Unconvertible("it is not an object", "write it as {...}, or remove it")
    require_writable(item)
    return item


def require_writable(value: object, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise Unconvertible(f"its values nest more than {_MAX_DEPTH} deep", "flatten them")
    if isinstance(value, str) and (half := _SURROGATE.search(value)):
        raise Unconvertible(
            f"it holds \\u{ord(half[0]):x}, which is half of a character", "remove or complete that"
        )
    if isinstance(value, dict | list):
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            require_writable(child, depth + 1)
