"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from syncd.cli.console import Console


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[[str, int | None, int | None], None]]:
    with ExitStack() as stack:
        shown: dict[str, Any] = {}

        def report(name: str, done: int | None, total: int | None) -> None:
            if total is None:
                console.tell(f"Waiting for another eval of {name} in this clone.")
            elif sys.stderr.isatty():
                if not shown:
                    shown["bar"] = stack.enter_context(_bar())
                    shown["task"] = shown["bar"].add_task(name, total=total)
                shown["bar"].update(shown["task"], description=name, completed=done, total=total)

        yield report


def _bar() -> Any:
    from rich import console, progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    )
