"""Renders how a run ended."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from syncd.base.wording import counted, some
from syncd.cli.output.style import concat, paint
from syncd.cli.output.walks import render_standing
from syncd.core.render.trajectories import format_cost

if TYPE_CHECKING:
    from syncd.base.replies.runs import RunPosition


def render_run(reply: RunPosition, *, names_project: bool) -> Iterator[str]:
    run = reply["run"]
    yield from render_standing(reply, names_project=names_project)

    spent = counted(len(run["conversations"]), "conversation")
    if run["conversations"]:
        is_estimate = any(each["cost_estimated"] for each in run["conversations"])
        spent += f", {format_cost(run['cost'], is_estimate=is_estimate)}"
    if run["ending"] == "completed":
        yield concat("\n", paint("Completed", fg="green", bold=True), f" ({spent}).")
    else:
        yield concat("\n", paint("Stopped", fg="yellow", bold=True), f" ({spent}): {run['why']}")
    if run["branches"]:
        yield f"The work is on {some(run['branches'])}."
    yield concat(paint("next", fg="cyan"), f": {run['hint']}")
