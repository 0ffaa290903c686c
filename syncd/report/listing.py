"""A diff or a file as numbered rows, so that a page can show any stretch of a huge one."""

import re
from collections.abc import Iterator
from itertools import count, repeat
from typing import Literal, NamedTuple

ROWS_IN_A_PAGE = 1_000

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})(?:,\d+)? @@")
_BARE_HUNK = "@@"  # A diff of definitions has no headings and no line numbers.
_FILE_HEADING = "diff --git "
# The file's heading has said all that these do.
_NOISE = ("index ", "--- ", "+++ ", "similarity index ", "new file mode ", "deleted file mode ")
_LONGEST_ROW = 1_000
_ROWS_IN_A_PREVIEW = 300

Kind = Literal["file", "hunk", "added", "removed", "same"]


class Row(NamedTuple):
    kind: Kind
    text: str
    old: int | None = None
    new: int | None = None


class Listing:
    """The rows of a text. A very long line goes on in rows that have no number."""

    def __init__(self, text: str, *, is_diff: bool) -> None:
        self.is_diff = is_diff
        self.preview = slice(_ROWS_IN_A_PREVIEW)
        lines = text.removesuffix("\n").split("\n") if text else []
        rows = _read_diff(lines) if is_diff else _number_lines(lines)
        self.rows: list[Row] = []
        for row in rows:
            if len(row.text) > _LONGEST_ROW:
                self.rows += _split_row(row)
            else:
                self.rows.append(row)
        self.is_numbered = any(row.old or row.new for row in self.rows)


def _number_lines(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        yield Row("same", line, None, number)


def _read_diff(lines: list[str]) -> Iterator[Row]:
    old: Iterator[int | None] = repeat(None)  # The numbers of the lines to come.
    new: Iterator[int | None] = repeat(None)
    is_in_hunk = True
    for line in lines:
        hunk = _HUNK.match(line) if line.startswith("@@") else None
        if line.startswith(_FILE_HEADING):
            is_in_hunk = False
            yield Row("file", _name_file(line))
        elif hunk:
            is_in_hunk = True
            old = count(int(hunk[1]))
            new = count(int(hunk[2]))
            yield Row("hunk", line)
        elif line == _BARE_HUNK:
            yield Row("hunk", "⋯")
        elif not is_in_hunk or line.startswith("\\"):
            if not line.startswith(_NOISE):
                yield Row("hunk", line)
        elif line.startswith("+"):
            yield Row("added", line[1:], None, next(new))
        elif line.startswith("-"):
            yield Row("removed", line[1:], next(old))
        else:
            yield Row("same", line[1:], next(old), next(new))


def _name_file(heading: str) -> str:
    """Return the name in `diff --git a/NAME b/NAME`, or both names if they differ."""
    names = heading.removeprefix(_FILE_HEADING)
    name = names[len("a/") : len(names) // 2]
    return name if names == f"a/{name} b/{name}" else names


def _split_row(row: Row) -> Iterator[Row]:
    yield row._replace(text=row.text[:_LONGEST_ROW])
    for start in range(_LONGEST_ROW, len(row.text), _LONGEST_ROW):
        yield Row(row.kind, row.text[start : start + _LONGEST_ROW])
