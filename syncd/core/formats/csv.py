"""Reads CSV as people and their spreadsheets save it."""

import contextlib
import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import free_name
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode

MAX_ROWS = 50_000
MAX_COLUMNS = 1_000
MAX_CELLS = 2_000_000

_LONGEST_KEY = 200
_SEPARATORS = ",;\t|"
_ROWS_TO_SEARCH = 30
_QUOTING = 'put a cell that holds a separator, a quote or a line break in "quotes", and double the quotes inside it'


class Row(NamedTuple):
    fields: dict[str, Any]
    line: int | None


class Table(NamedTuple):
    rows: list[Row]
    problems: list[Problem]  # a row with an error is not among the rows


def as_key(heading: str) -> str:
    """`Expected Output`, `expected-output` and `expectedOutput` are all `expected_output`."""
    heading = unicodedata.normalize("NFKC", heading)
    return "_".join(
        re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", heading).lower())
    )


def read_table(content: bytes, headings: Collection[str] = ()) -> Table:
    """Cells are text, exactly as saved, under `as_key` of their heading. Raises Unreadable.

    `headings` are keys that the table is likely to have, by which its header is told from a title above it.
    """
    text, problems = _text_of(content)
    separator, start = _find_header(text, headings)
    header, *body = list(
        islice((row for row in _rows(text, separator) if row[0] >= start), MAX_ROWS + 2)
    ) or [(1, [])]
    _require_small(header, body)
    keys = _keys(header[1])
    rows = []
    for line, cells in body:
        if len(cells) > len(keys):
            message = (
                f"this row has {len(cells)} cells, and the header on line {start} has {len(keys)}"
            )
            problems.append(
                Problem(Code.SCHEMA, message, f"add a heading, or {_QUOTING}", place=(line, 1, 0))
            )
        elif cells != header[1]:
            rows.append(Row(dict(zip_longest(keys, cells, fillvalue="")), line))
    return Table(rows, problems)


def too_many_rows(line: int) -> Unreadable:
    return Unreadable(
        Problem(
            Code.TOO_LARGE,
            f"the file has more than {MAX_ROWS:,} rows",
            "split it",
            place=(line, 1, 0),
        )
    )


def _require_small(header: tuple[int, list[str]], body: list[tuple[int, list[str]]]) -> None:
    line, headings = header
    if len(body) > MAX_ROWS:
        raise too_many_rows(body[-1][0])
    # Short rows are filled out, so a small file can be a large table.
    if len(headings) > MAX_COLUMNS or len(headings) * len(body) > MAX_CELLS:
        message = f"the table has more than {MAX_COLUMNS:,} columns, or {MAX_CELLS:,} cells"
        raise Unreadable(
            Problem(
                Code.TOO_LARGE,
                message,
                "remove the columns that are not needed",
                place=(line, 1, 0),
            )
        )


def _text_of(content: bytes) -> tuple[str, list[Problem]]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Unreadable(
            Problem(
                Code.SCHEMA, "this is a workbook, not CSV", "save it as CSV UTF-8", place=(1, 1, 0)
            )
        )
    encoding = json.detect_encoding(content)
    try:
        decode(content)
    except Unreadable as error:
        # Text that is partly UTF-8 is damaged, and not in another encoding.
        if (
            len(content) > MAX_FILE_BYTES
            or encoding != "utf-8"
            or not content.decode("utf-8", "ignore").isascii()
        ):
            raise
        message = "this is not UTF-8, so it was read as Windows-1252"
        guess = error.problem._replace(code="likely-mistake", message=message, severity="warning")
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode("cp1252"), [guess]
        raise
    # `decode` would change the line breaks inside cells.
    return content.decode(encoding, "replace").lstrip("\ufeff"), []


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Those that hold something, with the line that each starts on, and without the empty cells at their ends."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            # A table that was copied from a chat may still be in its code fence.
            if cells and not (len(cells) == 1 and re.fullmatch(r"```\w*", cells[0])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        message = "a quoted cell in this row is not closed where it ends"
        raise Unreadable(Problem(Code.SCHEMA, message, _QUOTING, place=(line, 1, 0))) from None


def _find_header(text: str, headings: Collection[str]) -> tuple[str, int]:
    """The separator and the line: of the row with the most known headings, or else of the first that is no title."""
    stated = re.match(r'"?sep=([,;\t|])"?\s*?[\r\n]', text)
    candidates = []
    for separator in stated.group(1) if stated else _SEPARATORS:
        rows = list(islice(_rows(text, separator, strict=False), bool(stated), _ROWS_TO_SEARCH))
        for line, cells in rows:
            known = sum(as_key(cell) in headings for cell in cells[:MAX_COLUMNS])
            is_wide = sum(bool(cell.strip()) for cell in cells) > 1
            fitting = sum(len(cells) >= len(other) > 1 for _, other in rows)
            candidates.append(
                ((known, is_wide, 0 if known else fitting, -line, len(cells)), separator, line)
            )
    _, separator, line = max(candidates, key=lambda one: one[0], default=((), ",", 1))
    return separator, line


def _keys(header: list[str]) -> list[str]:
    """A heading that comes again is numbered, so that neither column is lost."""
    keys: dict[str, None] = {}
    for position, heading in enumerate(header, 1):
        key = as_key(heading)[:_LONGEST_KEY] or f"column_{position}"
        keys[free_name(key, keys)] = None
    return list(keys)
