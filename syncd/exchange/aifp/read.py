"""Finds the records in AIFP's files.

A file holds lists under `directives`, `flows` and `helpers`, or a bare list, or one record alone.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.base.replies.imports import ImportProblem
from syncd.exchange.account import DESCRIBES_THE_FILE, Account
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.sources import SourceFile, Sources, read_json

# The keys by which each kind of record is recognised.
_KEYS_BY_KIND = {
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
    """A directive, a flow or a helper, as AIFP has it."""

    kind: str
    file: str
    label: str  # by which a person finds it in the file
    fields: dict[str, Any]


class _Section(NamedTuple):
    kind: str
    items: Any
    is_mixed: bool = False  # In a bare list, each item may be of another kind.


def read_records(sources: Sources, account: Account) -> list[Record]:
    """Return all the records. One that is there twice, as in a copy of a file, counts once."""
    records: dict[tuple[str, str], Record] = {}
    for file in sources.list_files(".json"):
        try:
            for record in _read_file(file, account):
                content = json.dumps(record.fields, sort_keys=True)
                records.setdefault((record.kind, content), record)
        except Unconvertible as error:
            account.problems.append(error.to_problem(file.path))
    return list(records.values())


def require_writable(value: object, depth: int = 0) -> None:
    """Raise Unconvertible for a value that a YAML file cannot hold."""
    if depth > _MAX_DEPTH:
        raise Unconvertible(f"its values nest more than {_MAX_DEPTH} deep", "flatten them")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            require_writable(item, depth + 1)
    elif isinstance(value, str):
        surrogate = _SURROGATE.search(value)
        if surrogate:
            message = f"it holds \\u{ord(surrogate[0]):x}, which is half of a character"
            raise Unconvertible(message, "remove or complete that")


def _read_file(file: SourceFile, account: Account) -> Iterator[Record]:
    value, repeated_keys = read_json(file.path)
    sections = _find_sections(value)
    if not sections:
        message = "it holds no AIFP directives, flows or helpers"
        if file.is_named:
            hint = "give a list of records, or lists under `directives`, `flows` or `helpers`"
            raise Unconvertible(message, hint)
        account.add_unread(file.path, message)
        return
    account.mark_read([file.path])
    account.problems += [error.to_problem(file.path) for error in repeated_keys]
    for key in _list_other_keys(value):
        account.add_unread(file.path, DESCRIBES_THE_FILE, key)
    for section in sections:
        yield from _read_section(file.path, section, account.problems)


def _list_other_keys(value: Any) -> list[str]:
    """List the keys that lie beside a file's lists of records."""
    lists = [f"{kind}s" for kind in _KEYS_BY_KIND]
    if not isinstance(value, dict) or all(value.get(key) is None for key in lists):
        return []
    return [key for key in value if key not in lists]


def _read_section(file: str, section: _Section, problems: list[ImportProblem]) -> Iterator[Record]:
    if not isinstance(section.items, list):
        error = Unconvertible(f"`{section.kind}s` is not a list", "put its records in [ ]")
        problems.append(error.to_problem(file))
        return
    for number, item in enumerate(section.items, 1):
        kind = section.kind
        if section.is_mixed:
            kind = _recognise_kind(item) or kind
        label = _label_record(kind, number, item)
        try:
            yield Record(kind, file, label, _read_fields(item))
        except Unconvertible as error:
            problems.append(error.to_problem(file, label))


def _find_sections(value: Any) -> list[_Section]:
    if isinstance(value, list):
        kind = _recognise_list(value)
        return [_Section(kind, value, is_mixed=True)] if kind else []
    if not isinstance(value, dict):
        return []
    sections = [
        _Section(kind, value[f"{kind}s"])
        for kind in _KEYS_BY_KIND
        if value.get(f"{kind}s") is not None
    ]
    if sections:
        return sections
    kind = _recognise_kind(value)
    return [_Section(kind, [value])] if kind else []


def _recognise_list(items: list[Any]) -> str | None:
    for item in items:
        kind = _recognise_kind(item)
        if kind:
            return kind
    if any(isinstance(item, dict) and "name" in item and "description" in item for item in items):
        return "directive"
    return None


def _recognise_kind(item: object) -> str | None:
    if not isinstance(item, dict):
        return None
    return next((kind for kind, keys in _KEYS_BY_KIND.items() if not keys.isdisjoint(item)), None)


def _label_record(kind: str, number: int, item: object) -> str:
    """Return a label such as `flow 3 (plan -> build)`."""
    label = f"{kind} {number}"
    if not isinstance(item, dict):
        return label
    keys = ("from_directive", "to_directive") if kind == "flow" else ("name",)
    names = " -> ".join(_show_name(item.get(key)) for key in keys)
    has_a_name = bool(names.strip("? ->"))
    return f"{label} ({names})" if has_a_name else label


def _show_name(name: object) -> str:
    return quote(name).strip("`") if isinstance(name, str) else "?"


def _read_fields(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise Unconvertible("it is not an object", "write it as {...}, or remove it")
    require_writable(item)
    return item
