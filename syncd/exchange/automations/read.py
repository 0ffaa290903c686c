"""Finds the directives in a source, without judging what they say."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.formats.csv import normalize_key, read_table
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.schema import load_shape
from syncd.core.formats.schema_shape import Shape
from syncd.core.formats.text import decode, decode_loosely
from syncd.core.formats.yaml.read import locate_values, read_yaml
from syncd.exchange.account import DESCRIBES_THE_FILE, Account
from syncd.exchange.automations.fields import HEADINGS
from syncd.exchange.problems import Unconvertible

FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}

_LIST_KEYS = ("directives", "user_directives", "automations")
_DEFINITION_KEYS = ("description", "trigger", "action", "skill")
_HELPER_KEYS = ("run", "implementation_status", "return_type")
_YAML_OPENING = re.compile(r"(?>(?:\s*#.*\n)*)\s*(?:[\[{]|---|- |[\w-]+:(?:\s|$))")
_CSV_HEADER = re.compile(
    r'^"?name"?[,;\t]|[,;\t]"?description"?(?:[,;\t]|$)', re.IGNORECASE | re.MULTILINE
)
_JSON_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_SURROGATE_PAIR = re.compile(
    r"(?<!\\)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE | re.ASCII
)


class Entry(NamedTuple):
    """A directive or a helper, as a source has it."""

    file: str
    line: int | None
    kind: str
    fields: dict[str, Any]
    # The key that it stands under, or the stem of a file that holds it alone.
    implied_name: str | None = None
    is_row: bool = False


class _Candidate(NamedTuple):
    """A value that stands where an entry should."""

    pointer: tuple[str | int, ...]
    kind: str
    value: Any
    implied_name: str | None = None


class _Contents(NamedTuple):
    entries: list[Entry]
    problems: list[Problem]
    other_keys: Sequence[str] = ()  # those that lie beside its lists of entries


def detect_format(content: bytes) -> str:
    """Return the format of text that has no file name. JSON is read as the YAML that it is."""
    text = decode_loosely(content)
    opening = _YAML_OPENING.match(text)
    if not opening:
        return "csv"
    is_json = opening[0].endswith(("{", "["))
    return "yaml" if is_json or not _CSV_HEADER.search(text) else "csv"


def read_entries(
    file: str,
    stem: str | None,
    content: bytes,
    file_format: str,
    account: Account,
    warn: Callable[[str], None],
) -> list[Entry]:
    try:
        if file_format == "csv":
            contents = _read_rows(file, content)
        else:
            contents = _read_documents(file, stem, content)
    except Unreadable as error:
        contents = _Contents([], [error.problem])
    for problem in contents.problems:
        if problem.severity == "warning":
            warn(f"{file}: {problem.message}")
        else:
            line = f"line {problem.place[0]}" if problem.place else None
            refusal = Unconvertible(problem.message, problem.hint)
            account.problems.append(refusal.to_problem(file, line))
    for key in contents.other_keys:
        account.add_unread(file, DESCRIBES_THE_FILE, key)
    return contents.entries


def _read_rows(file: str, content: bytes) -> _Contents:
    rows, problems = read_table(content, HEADINGS)
    if rows and not any(HEADINGS.get(key) == "name" for key in rows[0].fields):
        hint = "put a row of headings above the directives, such as: name,description,time"
        raise Unreadable(Problem(Code.SCHEMA, "no column is headed `name`", hint))
    entries = [Entry(file, row.line, "directive", row.fields, is_row=True) for row in rows]
    return _Contents(entries, problems)


def _read_documents(file: str, stem: str | None, content: bytes) -> _Contents:
    text = decode(content)
    uncommented = _JSON_COMMENT.sub("", text)
    if uncommented.lstrip().startswith(("{", "[")):
        text = _convert_json_to_yaml(uncommented)
    document, problems = read_yaml(text, _build_shape())
    if problems:
        return _Contents([], problems)  # Either value of a repeated key may be the one meant.

    spots = locate_values(text)
    entries = []
    for pointer, kind, value, implied_name in _find_candidates(document, stem):
        spot = spots.get(pointer)
        place = (spot.key or spot.value) if spot else None
        if isinstance(value, dict):
            entries.append(Entry(file, place.line if place else None, kind, value, implied_name))
        else:
            hint = "give it a name and a description"
            problems.append(Problem(Code.SCHEMA, f"this is not a {kind}", hint, place=place))
    return _Contents(entries, problems, _list_other_keys(document))


def _list_other_keys(document: Any) -> list[str]:
    if not isinstance(document, dict):
        return []
    others = [key for key in document if normalize_key(key) not in _LIST_KEYS]
    if len(others) == len(document):
        return []  # It is one definition, or a map of them.
    return [key for key in others if key != "helpers"]


def _convert_json_to_yaml(text: str) -> str:
    """Mend what keeps JSON from being YAML: tabs that indent, and characters escaped in halves."""
    text = _SURROGATE_PAIR.sub(
        lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"), text
    )
    return _INDENT.sub(lambda indent: " " * len(indent[0]), text)


def _find_candidates(document: Any, stem: str | None) -> Iterator[_Candidate]:
    if not isinstance(document, dict):
        yield from _list_members(document, (), "directive")
        return
    list_keys = [key for key in document if normalize_key(key) in _LIST_KEYS]
    if list_keys:
        for key in list_keys:
            yield from _list_members(document[key], (key,), "directive")
        yield from _list_members(document.get("helpers"), ("helpers",), "helper")
    elif _is_one_definition(document):
        kind = "helper" if _is_helper(document) else "directive"
        yield _Candidate((), kind, document, stem)
    elif all(isinstance(value, dict) and "description" in value for value in document.values()):
        yield from _list_members(document, (), "directive")


def _is_one_definition(document: dict[str, Any]) -> bool:
    if isinstance(document.get("name"), str):
        return True
    return any(HEADINGS.get(normalize_key(key)) in _DEFINITION_KEYS for key in document)


def _is_helper(document: dict[str, Any]) -> bool:
    if "trigger" in document:
        return False
    lists_parameters = isinstance(document.get("parameters"), list)
    return lists_parameters or any(key in document for key in _HELPER_KEYS)


def _list_members(group: Any, pointer: tuple[str, ...], kind: str) -> Iterator[_Candidate]:
    if isinstance(group, dict):
        for name, value in group.items():
            yield _Candidate((*pointer, name), kind, value, name)
    elif isinstance(group, list):
        for index, value in enumerate(group):
            yield _Candidate((*pointer, index), kind, value)


def _build_shape() -> Shape:
    """Return a shape with a directive wherever one may stand.

    With it, a name such as 007 and a version such as 1.10 keep their spelling.
    """
    keys = load_shape("directive").keys
    text = keys["description"]
    directive = Shape()
    directive.keys = keys | {"name": text, "time": text}

    group = Shape()
    group.items = directive
    group.others = directive

    top = Shape()
    top.items = directive
    top.keys = directive.keys | dict.fromkeys(_LIST_KEYS, group)
    return top
