"""A list of records, from CSV, JSON or JSON Lines."""

from collections.abc import Collection, Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.formats.csv import MAX_ROWS, Row, Table, as_key, read_table, too_many_rows
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode

TABLES = (".csv", ".tsv")
JSON_LINES = (".jsonl", ".ndjson")

_LISTS = (
    "evals",
    "cases",
    "test_cases",
    "tests",
    "evaluations",
    "eval_cases",
    "scenarios",
    "examples",
)


def read_rows(file: str, content: bytes, headings: Collection[str]) -> list[Row]:
    """`headings` are names that the records are likely to have, by which they are told from what surrounds them.

    Raises Unreadable unless every record can be read.
    """
    rows, problems = read_records(file, content, headings, JsonReader())
    if fault := next((problem for problem in problems if problem.severity == "error"), None):
        raise Unreadable(fault)
    # Where records share a line, it cannot tell them apart.
    return (
        rows
        if len({row.line for row in rows}) == len(rows)
        else [Row(row.fields, None) for row in rows]
    )


def read_records(file: str, content: bytes, headings: Collection[str], reader: JsonReader) -> Table:
    """Those that can be read, and the problems with the rest."""
    name = file.lower()
    if name.endswith(TABLES):
        rows, problems = read_table(content, headings)
        return Table(
            [Row({key: _tidy(cell) for key, cell in row.fields.items()}, row.line) for row in rows],
            problems,
        )
    if not name.endswith((".json", *JSON_LINES)):
        hint = "save it as .csv, .tsv, .json or .jsonl"
        raise Unreadable(
            Problem(Code.SCHEMA, "this kind of file cannot be read", hint, place=(1, 1, 0))
        )
    text, problems, rows = decode(content), [], []
    if name.endswith(JSON_LINES) and not text.lstrip().startswith("["):
        items = list(_lines(text, reader, problems))
    else:
        items = [
            (item, reader.line_of(item))
            for item in _listed(reader.read(text), headings, reader, problems)
        ]
    if len(items) > MAX_ROWS:
        raise too_many_rows(items[MAX_ROWS][1] or 1)
    for number, (item, line) in enumerate(items, 1):
        if isinstance(item, dict):
            rows.append(Row(item, line))
        else:
            place = (line or (rows[-1].line if rows else None) or 1, 1, 0)
            hint = 'write it as {"name": "value", ...}'
            problems.append(
                Problem(
                    Code.SCHEMA, f"item {number} of the list is not an object", hint, place=place
                )
            )
    return Table(rows, problems + reader.problems)


def _tidy(cell: str) -> str:
    """Git may change a file's line ends, and that must not change what it says."""
    return cell.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").strip()


def _lines(
    text: str, reader: JsonReader, problems: list[Problem]
) -> Iterator[tuple[Any, int | None]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > MAX_ROWS:
        raise too_many_rows(lines[MAX_ROWS][0])
    for number, line in lines:
        try:
            yield reader.read(line, number), number
        except Unreadable as error:
            problems.append(error.problem._replace(hint="write one whole JSON object on each line"))


def _listed(
    value: Any, headings: Collection[str], reader: JsonReader, problems: list[Problem]
) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = dict(_lists_in(value, headings))
    usual = [path for path in lists if as_key(path[-1]) in _LISTS]
    if not usual and _is_record(value, headings):
        return [value]
    for path in lists if usual else ():
        if path not in usual:
            message, hint = (
                f"the list `{'.'.join(path)}` is not read",
                f"move its items to `{usual[0][-1]}`",
            )
            place = (reader.line_of(lists[path][0]) or 1, 1, 0)
            problems.append(Problem(Code.NOT_READ, message, hint, place=place, severity="warning"))
    if lists:
        return [item for path in usual or lists for item in lists[path]]
    return next(
        (
            one
            for one in value.values()
            if isinstance(one, list) and one and isinstance(one[0], dict)
        ),
        [],
    )


def _lists_in(
    value: dict[str, Any], headings: Collection[str]
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list) and any(_is_record(item, headings) for item in inner):
            yield (key,), inner
        elif (
            isinstance(inner, dict)
            and as_key(key) in _LISTS
            and any(_is_record(x, headings) for x in inner.values())
        ):
            for name, item in inner.items():
                if isinstance(item, dict):
                    item.setdefault("id", name)
            yield (key,), list(inner.values())
        elif isinstance(inner, dict):
            yield from (((key, *path), items) for path, items in _lists_in(inner, headings))


def _is_record(value: object, headings: Collection[str]) -> bool:
    return isinstance(value, dict) and any(as_key(key) in headings for key in value)
