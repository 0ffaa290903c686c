"""What `next` and `done` do, once their arguments are parsed."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from syncd.base.assignment import read_assignment
from syncd.cli.console import Console
from syncd.cli.output.walks import render_position, render_standing
from syncd.cli.values import omit_unset, parse_pairs
from syncd.operations import registry

if TYPE_CHECKING:
    from syncd.base.replies.core import Position


def run_next(console: Console, *, worktree: bool = False, **arguments: Any) -> None:
    if not worktree:
        console.look_for_uncommitted_early()
    position = console.ask(registry.next, worktree=worktree, **arguments)
    emit_position(console, position, arguments.get("project"))


def run_done(console: Console, *, pairs: tuple[str, ...] = (), **arguments: Any) -> None:
    position = console.call(registry.done, set=parse_pairs(pairs), **omit_unset(arguments))
    emit_position(console, position, arguments.get("project"))
    previous = position["previous"]
    if previous and previous["evaluation"]:
        console.fail_if(previous["evaluation"]["passed"] is False)


def emit_position(console: Console, position: Position, project: str | None) -> None:
    assignment = read_assignment(console.location)
    if assignment and position["project"] == assignment.project and not position["directive"]:
        console.emit(position, render_standing)  # Any advice would be about another's visit.
    else:
        console.emit(position, partial(render_position, names_project=project is not None))
