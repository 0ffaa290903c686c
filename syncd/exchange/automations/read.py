"""Finds the directives in a source, without judging what they say."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.replies.imports import ImportProblem
from syncd.core.formats import schema as schemas
from syncd.core.formats.csv import as_key, read_table
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.schema_shape import Shape
from syncd.core.formats.text import decode, decode_loosely
from syncd.core.formats.yaml.read import read_yaml, spots_in
from syncd.exchange.automations.fields import HEADINGS
from syncd.exchange.sources import Unconvertible

FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}
_LISTS = ("directives", "user_directives", "automations")
_OF_A_HELPER = ("run", "implementation_status", "return_type")

_Found = Iterator[
    tuple[tuple[str | int, ...], str, Any, str | None]
]  # pointer, kind, value, implied name


class Entry(NamedTuple):
    file: str
    line: int | None
    kind: str
    fields: dict[str, Any]
    implied_name: str | None = (
        None  # the key that it stands under, or the stem of a file that holds it alone
    )
    is_row: bool = False


def format_of(content: bytes) -> str:
    """For text that has no file name. JSON is read as the YAML that it is."""
    text = decode_loosely(content)
    opening = re.match(r"(?>(?:\s*#.*\n)*)\s*(?:[\[{]|---|- |[\w-]+:(?:\s|$))", text)
    has_header = re.search(
        r'^"?name"?[,;\t]|[,;\t]"?description"?(?:[,;\t]|$)', text, re.IGNORECASE | re.MULTILINE
    )
    return "yaml" if opening and (not has_header or opening[0].endswith(("{", "["))) else "csv"


def read_entries(
    file: str,
    stem: str | None,
    content: bytes,
    form: str,
    problems: list[ImportProblem],
    warn: Callable[[str], None],
) -> list[Entry]:
    try:
        entries, found = _rows(file, content) if form == "csv" else _documents(file, stem, content)
    except Unreadable as error:
        entries, found = [], [error.problem]
    for one in found:
        line = f"line {one.place[0]}" if one.place else None
        if one.severity == "warning":
            warn(f"{file}: {one.message}")
        else:
            problems.append(Unconvertible(one.message, one.hint).problem(file, line))
    return entries


def _rows(file: str, content: bytes) -> tuple[list[Entry], list[Problem]]:
    rows, problems = read_table(content, HEADINGS)
    if rows and not any(HEADINGS.get(key) == "name" for key in rows[0].fields):
        hint = "put a row of headings above the directives, such as: name,description,time"
        raise Unreadable(Problem(Code.SCHEMA, "no column is headed `name`", hint))
    return [Entry(file, row.line, "directive", row.fields, is_row=True) for row in rows], problems


def _documents(file: str, stem: str | None, content: bytes) -> tuple[list[Entry], list[Problem]]:
    text = decode(content)
    uncommented = re.sub(r"(?m)^[ \t]*//.*", "", text)
    if uncommented.lstrip().startswith(("{", "[")):
        text = _as_yaml(uncommented)
    value, problems = read_yaml(text, _shape())
    if problems:
        return [], problems  # Either of two values for a key may be the one that was meant.
    spots = spots_in(text)
    entries = []
    for pointer, kind, fields, name in _find(value, stem):
        place = spots[pointer].key or spots[pointer].value if pointer in spots else None
        if isinstance(fields, dict):
            entries.append(Entry(file, place[0] if place else None, kind, fields, name))
        else:
            problems.append(
                Problem(
                    Code.SCHEMA,
                    f"this is not a {kind}",
                    "give it a name and a description",
                    place=place,
                )
            )
    return entries, problems


def _as_yaml(text: str) -> str:
    """JSON is YAML, but for tabs that indent, and characters that it escapes in two halves."""
    halves = r"(?<!\\)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})"
    whole = re.sub(
        halves, lambda m: bytes.fromhex(m[1] + m[2]).decode("utf-16-be"), text, flags=re.I | re.A
    )
    return re.sub(r"(?m)^[ \t]+", lambda indent: " " * len(indent[0]), whole)


def _find(value: Any, stem: str | None) -> _Found:
    if not isinstance(value, dict):
        yield from _members(value, (), "directive") if isinstance(value, list) else ()
    elif lists := [key for key in value if as_key(key) in _LISTS]:
        for key in lists:
            yield from _members(value[key], (key,), "directive")
        yield from _members(value.get("helpers"), ("helpers",), "helper")
    elif any(
        HEADINGS.get(as_key(key)) in ("description", "trigger", "action", "skill") for key in value
    ) or isinstance(value.get("name"), str):
        is_helper = any(key in value for key in _OF_A_HELPER) or isinstance(
            value.get("parameters"), list
        )
        yield (), "helper" if is_helper and "trigger" not in value else "directive", value, stem
    elif all(isinstance(one, dict) and "description" in one for one in value.values()):
        yield from _members(value, (), "directive")


def _members(value: Any, pointer: tuple[str, ...], kind: str) -> _Found:
    if isinstance(value, dict):
        yield from (((*pointer, name), kind, one, name) for name, one in value.items())
    elif isinstance(value, list):
        for place, one in enumerate(value):
            yield (*pointer, place), kind, one, None


def _shape() -> Shape:
    """So that a name such as 007 and a version such as 1.10 keep their spelling, wherever the directive stands."""
    directive, many, top = Shape(), Shape(), Shape()
    keys = schemas.shape("directive").keys
    directive.keys = keys | {"name": keys["description"], "time": keys["description"]}
    many.items = many.others = top.items = directive
    top.keys = directive.keys | dict.fromkeys(_LISTS, many)
    return top
