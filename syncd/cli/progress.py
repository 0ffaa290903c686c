"""Shows a running eval's progress on stderr: a bar, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from syncd.cli.console import Console
from syncd.evals.events import Event, Listener, Progress, Waiting

if TYPE_CHECKING:
    import rich.progress


class _Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._bar: rich.progress.Progress | None = None

    def show(self, event: Event) -> None:
        match event:
            case Waiting():
                self._console.tell(f"Waiting for another eval of {event.suite} in this clone.")
            case Progress() if sys.stderr.isatty():
                self._move_bar(event)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()

    def _move_bar(self, progress: Progress) -> None:
        if self._bar is None:
            self._bar = _start_bar()
            self._bar.add_task(progress.suite, total=progress.total)
        (task,) = self._bar.task_ids
        self._bar.update(
            task, description=progress.suite, completed=progress.done, total=progress.total
        )


@contextmanager
def show_progress(console: Console) -> Iterator[Listener]:
    display = _Display(console)
    try:
        yield display.show
    finally:
        display.close()


def _start_bar() -> "rich.progress.Progress":
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    )
    bar.start()
    return bar
