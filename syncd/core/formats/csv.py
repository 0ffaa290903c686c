"""Reads CSV as people and their spreadsheets save it."""

import contextlib
import csv
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest
from json import detect_encoding
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import free_name
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode

MAX_ROWS = 50_000
MAX_COLUMNS = 1_000
MAX_CELLS = 2_000_000

_MAX_KEY_LENGTH = 200
_ROWS_TO_SEARCH = 30
_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_QUOTING_HINT = (
    'put a cell that holds a separator, a quote or a line break in "quotes", '
    "and double the quotes inside it"
)


class Row(NamedTuple):
    fields: dict[str, Any]
    line: int | None


class Table(NamedTuple):
    rows: list[Row]  # A row with an error is left out.
    problems: list[Problem]


class _RawRow(NamedTuple):
    line: int
    cells: list[str]


def normalize_key(heading: str) -> str:
    """Turn `Expected Output`, `expected-output` or `expectedOutput` into `expected_output`."""
    heading = unicodedata.normalize("NFKC", heading)
    heading = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", heading)
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def read_table(
    content: bytes,
    headings: Collection[str] = (),
    limit: int = MAX_FILE_BYTES,
    *,
    trim_unquoted: bool = False,
) -> Table:
    """Read each cell as text, exactly as saved, under its normalized heading. Raises Unreadable.

    `headings` are keys that the table is likely to have. They tell its header from a title.
    With `trim_unquoted`, only a quoted cell with some text keeps the spaces at its ends.
    """
    text, problems = _decode_table(content, limit)
    separator, header_line = _find_header(text, headings)
    all_rows = _split_rows(text, separator, trim_unquoted=trim_unquoted)
    raw_rows = (row for row in all_rows if row.line >= header_line)
    header = next(raw_rows, _RawRow(1, []))
    body = list(islice(raw_rows, MAX_ROWS + 1))
    _require_small(header, body)

    keys = _name_columns(header.cells)
    rows = []
    for line, cells in body:
        if len(cells) > len(keys):
            message = (
                f"this row has {len(cells)} cells, "
                f"and the header on line {header_line} has {len(keys)}"
            )
            hint = f"add a heading, or {_QUOTING_HINT}"
            problems.append(Problem(Code.SCHEMA, message, hint, place=Place(line)))
        elif cells != header.cells:
            rows.append(Row(dict(zip_longest(keys, cells, fillvalue="")), line))
    return Table(rows, problems)


def too_many_rows(line: int) -> Unreadable:
    message = f"the file has more than {MAX_ROWS:,} rows"
    return Unreadable(Problem(Code.TOO_LARGE, message, MAKE_SMALLER, place=Place(line)))


def _require_small(header: _RawRow, body: list[_RawRow]) -> None:
    if len(body) > MAX_ROWS:
        raise too_many_rows(body[-1].line)
    # Short rows are filled out, so a small file can be a large table.
    columns = len(header.cells)
    if columns > MAX_COLUMNS or columns * len(body) > MAX_CELLS:
        message = f"the table has more than {MAX_COLUMNS:,} columns, or {MAX_CELLS:,} cells"
        hint = "remove the columns that are not needed"
        raise Unreadable(Problem(Code.TOO_LARGE, message, hint, place=Place(header.line)))


def _decode_table(content: bytes, limit: int) -> tuple[str, list[Problem]]:
    """Return the text, and a warning if a spreadsheet seems to have saved it as Windows-1252."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        message = "this is a workbook, not CSV"
        raise Unreadable(Problem(Code.SCHEMA, message, "save it as CSV UTF-8", place=Place(1)))
    try:
        # A line break inside a cell is part of its text.
        return decode(content, keep_line_ends=True, limit=limit), []
    except Unreadable as error:
        if error.problem.code == Code.TOO_LARGE or _is_partly_unicode(content):
            raise
        warning = error.problem._replace(
            code=Code.LIKELY_MISTAKE,
            message="this is not UTF-8, so it was read as Windows-1252",
            severity="warning",
        )
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode("cp1252"), [warning]
        raise


def _is_partly_unicode(content: bytes) -> bool:
    """Return whether bytes that do not decode are damaged, rather than in a legacy encoding."""
    return detect_encoding(content) != "utf-8" or not content.decode("utf-8", "ignore").isascii()


def _split_rows(
    text: str, separator: str, *, strict: bool = True, trim_unquoted: bool = False
) -> Iterator[_RawRow]:
    """Yield the rows that hold something, without the empty cells at their ends."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    row_lines: list[str] = []

    def feed_lines() -> Iterator[str]:
        # StringIO would copy the whole text, at four bytes to a character.
        for match in _LINE.finditer(text):
            row_lines.append(match[0])
            yield match[0]

    reader = csv.reader(feed_lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if trim_unquoted:
                _trim_unquoted(cells, "".join(row_lines))
            row_lines.clear()
            while cells and not cells[-1].strip():
                cells.pop()
            # A table that was copied from a chat may still be in its code fence.
            is_fence = len(cells) == 1 and re.fullmatch(r"```\w*", cells[0])
            if cells and not is_fence:
                yield _RawRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        message = "a quoted cell in this row is not closed where it ends"
        raise Unreadable(Problem(Code.SCHEMA, message, _QUOTING_HINT, place=Place(line))) from None


def _trim_unquoted(cells: list[str], written: str) -> None:
    """Trim cells in place. `csv` does not say which were quoted, so this follows the row's text."""
    position = 0
    for index, cell in enumerate(cells):
        while written.startswith(" ", position):
            position += 1
        is_quoted = written.startswith('"', position)
        position += len(cell) + 1
        if is_quoted:
            position += cell.count('"') + 2
        if not is_quoted or cell.isspace():
            cells[index] = cell.strip()


def _find_header(text: str, headings: Collection[str]) -> tuple[str, int]:
    """Return the table's separator, and the line of its header."""
    declaration = re.match(r'"?sep=([,;\t|])"?\s*?[\r\n]', text)  # Excel's own first line.
    separators = declaration[1] if declaration else _SEPARATORS
    first_row = 1 if declaration else 0
    ranks = {}
    for separator in separators:
        rows = list(islice(_split_rows(text, separator, strict=False), first_row, _ROWS_TO_SEARCH))
        for row in rows:
            ranks[separator, row.line] = _rank_as_header(row, rows, headings)
    return max(ranks, key=ranks.__getitem__, default=(",", 1))


def _rank_as_header(
    row: _RawRow, rows: list[_RawRow], headings: Collection[str]
) -> tuple[int, ...]:
    """Rank highest the row with the most known headings, or else the first that is no title."""
    known_headings = sum(normalize_key(cell) in headings for cell in row.cells[:MAX_COLUMNS])
    has_several_cells = sum(1 for cell in row.cells if cell.strip()) > 1
    rows_that_fit = 0
    if not known_headings:
        rows_that_fit = sum(1 < len(other.cells) <= len(row.cells) for other in rows)
    return known_headings, has_several_cells, rows_that_fit, -row.line, len(row.cells)


def _name_columns(headings: list[str]) -> list[str]:
    """Give each column a key. A heading that comes again is numbered, so no column is lost."""
    keys: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        key = normalize_key(heading)[:_MAX_KEY_LENGTH] or f"column_{number}"
        keys[free_name(key, keys)] = None
    return list(keys)
