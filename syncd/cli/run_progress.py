"""Shows a run's progress on stderr.

A terminal has one live line for what the agents are doing. A log gets a line for each thing.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from syncd.agents.driver.events import Acted, Began, Ended, Event, Listener, Warned
from syncd.base.wording import clipped, one_line, some
from syncd.cli.console import Console
from syncd.cli.output.style import bold, concat, escape, paint
from syncd.core.render.phrases import format_duration
from syncd.core.render.trajectories import format_cost

_CLEAR_LINE = "\r\x1b[K"
_USUAL_WIDTH = 80
_QUIET_SECONDS = 60  # Some CI services end a job that prints nothing.
_COLOURS = {"success": "green", "failure": "red"}


class _Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._began: dict[str, float] = {}  # By step.
        self._activity = ""
        self._last_line = time.monotonic()

    def show(self, event: Event) -> None:
        match event:
            case Began():
                self._began[event.step] = time.monotonic()
                self._tell(concat(bold(event.step), f": begun by {event.actor}"))
            case Acted() if self._is_live:
                self._activity = event.summary
            case Acted():
                self._tell(f"{event.step}:   {event.summary}")
            case Ended():
                self._began.pop(event.conversation["step"], None)
                self._activity = ""
                self._tell(_describe_end(event))
            case Warned():
                self.clear()
                self._console.warn(event.warning)
        self._show_life()

    def clear(self) -> None:
        self._draw("")

    def _tell(self, line: str) -> None:
        self.clear()
        self._console.tell(line)
        self._last_line = time.monotonic()

    def _show_life(self) -> None:
        now = time.monotonic()
        steps = [f"{step} {format_duration(now - began)}" for step, began in self._began.items()]
        if steps and self._is_live:
            self._draw(f"{some(steps, 3)}  {self._activity}")
        elif steps and now - self._last_line > _QUIET_SECONDS:
            self._tell(f"still at work: {some(steps)}")

    def _draw(self, line: str) -> None:
        if self._is_live:
            with suppress(OSError):  # The terminal may be gone, and the run goes on.
                width = os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_WIDTH
                sys.stderr.write(_CLEAR_LINE + clipped(escape(one_line(line)), width - 1))
                sys.stderr.flush()


@contextmanager
def show_run_progress(console: Console) -> Iterator[Listener]:
    display = _Display(console)
    try:
        yield display.show
    finally:
        display.clear()


def _describe_end(event: Ended) -> str:
    conversation = event.conversation
    facts = [format_duration(conversation["seconds"])]
    if conversation["cost"] is not None:
        facts.append(format_cost(conversation["cost"], is_estimate=conversation["cost_estimated"]))
    facts.append(f"transcript:{conversation['transcript']}")
    result = paint(event.result, fg=_COLOURS.get(conversation["outcome"] or "", "yellow"))
    return concat(bold(conversation["step"]), ": ", result, f" ({', '.join(facts)})")
