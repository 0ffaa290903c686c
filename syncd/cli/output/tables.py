"""Renders rows as a table: fitted to a terminal, or one line to a row for a pipe."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from syncd.cli.output.style import Styled, escape

_MOST_PADDING = 60


def render_table(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None
) -> Iterator[str]:
    """Render the `columns` of each row, or else all of them."""
    if not rows:
        return
    header = list(columns or rows[0])
    body = [[_format_cell(row[name]) for name in header] for row in rows]
    if sys.stdout.isatty():
        yield _fit_to_terminal(header, body)
    else:
        yield from _align([header, *body])


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    return escape(" ".join(str(value).strip().splitlines()))


def _align(rows: list[list[str]]) -> Iterator[str]:
    widths = [min(max(map(len, column)), _MOST_PADDING) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _fit_to_terminal(header: list[str], body: list[list[str]]) -> Styled:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for number, name in enumerate(header):
        is_key = number == 0 and len(header) > 1
        table.add_column(Text(escape(name)), overflow="fold", no_wrap=is_key)
    for row in body:
        table.add_row(*map(Text, row))
    console = Console(width=shutil.get_terminal_size().columns, force_terminal=True)
    with console.capture() as capture:
        console.print(table)
    return Styled(capture.get().rstrip("\n"))
