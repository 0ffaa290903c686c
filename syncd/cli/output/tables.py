"""Rows as a table: fitted to a terminal, or one line to a row for a pipe."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from syncd.cli.console import Styled, plain


def table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None) -> Iterator[str]:
    if not rows:
        return
    names = list(columns or rows[0])
    cells = [[_cell(row[name]) for name in names] for row in rows]
    if sys.stdout.isatty():
        yield _fitted(names, cells)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(names, *cells, strict=True)]
    for line in (names, *cells):
        yield "  ".join(
            cell.ljust(width) for cell, width in zip(line, widths, strict=True)
        ).rstrip()


def _cell(value: object) -> str:
    return "" if value is None else plain(" ".join(str(value).strip().splitlines()))


def _fitted(names: list[str], cells: list[list[str]]) -> Styled:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="bold")
    for number, name in enumerate(names):
        grid.add_column(Text(plain(name)), overflow="fold", no_wrap=number == 0 and len(names) > 1)
    for line in cells:
        grid.add_row(*map(Text, line))
    console = Console(width=shutil.get_terminal_size().columns, force_terminal=True)
    with console.capture() as captured:
        console.print(grid)
    return Styled(captured.get().rstrip("\n"))
