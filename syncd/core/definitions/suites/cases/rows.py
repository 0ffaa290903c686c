"""Reads a list of rows, each a map, from CSV, JSON or JSON Lines."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases.aliases import CASE_LISTS
from syncd.core.definitions.suites.cases.unread import UnreadFields
from syncd.core.formats.csv import MAX_ROWS, Row, Table, normalize_key, read_table, too_many_rows
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode, normalize_line_ends

TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *_JSON_LINES_SUFFIXES)
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)

_Lists = dict[tuple[str, ...], list[Any]]  # By the keys that lead to each.


class _Item(NamedTuple):
    """A JSON value that should be a row."""

    value: Any
    line: int | None


def read_rows(file: str, content: bytes, headings: Collection[str]) -> list[Row]:
    """Read every row, or raise Unreadable.

    `headings` are keys that the rows are likely to have. They tell rows from what surrounds them.
    """
    rows, problems = read_sound_rows(file, content, headings, JsonReader(), UnreadFields())
    for problem in problems:
        if problem.severity == "error":
            raise Unreadable(problem)
    if file.lower().endswith(TABLE_SUFFIXES):
        rows = [_map_cells(row, str.strip) for row in rows]
    if len({row.line for row in rows}) < len(rows):
        # A line that rows share cannot tell them apart.
        return [Row(row.fields, None) for row in rows]
    return rows


def read_sound_rows(
    file: str,
    content: bytes,
    headings: Collection[str],
    reader: JsonReader,
    unread: UnreadFields,
    limit: int = MAX_FILE_BYTES,
    take_out: Callable[[Any], None] | None = None,
) -> Table:
    """Return the rows that can be read, and the problems with the rest. Raises Unreadable.

    `take_out` gets the value of a JSON file first, and removes what it reads itself.
    """
    name = file.lower()
    if name.endswith(TABLE_SUFFIXES):
        rows, problems = read_table(content, headings, limit, trim_unquoted=True)
        # git may change a file's line ends, and that must not change what it says.
        return Table([_map_cells(row, normalize_line_ends) for row in rows], problems)
    if not name.endswith(JSON_SUFFIXES):
        message = "this kind of file cannot be read"
        hint = "save it as .csv, .tsv, .json or .jsonl"
        raise Unreadable(Problem(Code.SCHEMA, message, hint, place=Place(1)))

    text = decode(content, limit=limit)
    if name.endswith(_JSON_LINES_SUFFIXES) and not text.lstrip().startswith("["):
        items, problems = _read_json_lines(text, reader)
    else:
        whole = reader.read(text)
        if take_out:
            take_out(whole)
        values = _find_items(whole, headings, reader, unread)
        problems = []
        items = [_Item(value, reader.find_line(value)) for value in values]
    table = _keep_objects(items)
    return Table(table.rows, problems + table.problems + reader.problems)


def _map_cells(row: Row, change: Callable[[str], str]) -> Row:
    return Row({key: change(cell) for key, cell in row.fields.items()}, row.line)


def _keep_objects(items: list[_Item]) -> Table:
    if len(items) > MAX_ROWS:
        raise too_many_rows(items[MAX_ROWS].line or 1)
    rows = []
    problems = []
    last_row_line = None
    for number, (value, line) in enumerate(items, 1):
        if isinstance(value, dict):
            rows.append(Row(value, line))
            last_row_line = line
        else:
            message = f"item {number} of the list is not an object"
            hint = 'write it as {"name": "value", ...}'
            place = Place(line or last_row_line or 1)
            problems.append(Problem(Code.SCHEMA, message, hint, place=place))
    return Table(rows, problems)


def _read_json_lines(text: str, reader: JsonReader) -> tuple[list[_Item], list[Problem]]:
    excess = next(islice(_number_lines(text), MAX_ROWS, None), None)
    if excess:
        raise too_many_rows(excess[0])
    items = []
    problems = []
    for number, line in _number_lines(text):
        try:
            items.append(_Item(reader.read(line, number), number))
        except Unreadable as error:
            if error.problem.hint == MAKE_SMALLER:
                raise
            problems.append(error.problem._replace(hint="write one whole JSON object on each line"))
    return items, problems


def _number_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, without a second copy of a large text."""
    number = 1
    counted_to = 0
    for line in _FILLED_LINE.finditer(text):
        number += text.count("\n", counted_to, line.start())
        counted_to = line.end()
        yield number, line[0]


def _find_items(
    value: Any, headings: Collection[str], reader: JsonReader, unread: UnreadFields
) -> list[Any]:
    """Find the items that a JSON file lists, and note all else that it holds as unread."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    lists = dict(_find_row_lists(value, headings))
    chosen = {keys: rows for keys, rows in lists.items() if normalize_key(keys[-1]) in CASE_LISTS}
    if not chosen and _is_row(value, headings):
        return [value]
    chosen = chosen or _guess_lists(value, lists)
    for keys, rest in _find_rest(value, chosen):
        first = rest[0] if isinstance(rest, list) else rest
        unread.add_file_key(keys, rest, reader.find_line(first) or 1)
    return [item for rows in chosen.values() for item in rows]


def _guess_lists(value: dict[str, Any], row_lists: _Lists) -> _Lists:
    """Choose the lists of a file that has none under a usual name."""
    if row_lists:
        return row_lists
    for key, child in value.items():
        if isinstance(child, list) and child and isinstance(child[0], dict):
            return {(key,): child}
    return {}


def _find_rest(
    value: dict[str, Any], chosen: _Lists, parents: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield each value that lies outside the chosen lists, after the keys that lead to it."""
    around = {keys[: len(parents) + 1] for keys in chosen}
    for key, child in value.items():
        keys = (*parents, key)
        if keys in chosen or child in (None, "", [], {}):
            continue
        if keys in around:
            yield from _find_rest(child, chosen, keys)
        else:
            yield keys, child


def _find_row_lists(
    value: dict[str, Any], headings: Collection[str], parents: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    """Yield each list that has rows, at any depth of maps, after the keys that lead to it."""
    for key, child in value.items():
        keys = (*parents, key)
        if isinstance(child, list):
            if any(_is_row(item, headings) for item in child):
                yield keys, child
        elif isinstance(child, dict):
            is_usual = normalize_key(key) in CASE_LISTS
            if is_usual and any(_is_row(item, headings) for item in child.values()):
                yield keys, _list_rows_by_id(child)
            else:
                yield from _find_row_lists(child, headings, keys)


def _list_rows_by_id(rows: dict[str, Any]) -> list[Any]:
    """List the values of a map from ids to rows, and give each row its id."""
    for row_id, row in rows.items():
        if isinstance(row, dict):
            row.setdefault("id", row_id)
    return list(rows.values())


def _is_row(value: object, headings: Collection[str]) -> bool:
    return isinstance(value, dict) and any(normalize_key(key) in headings for key in value)
