from collections.abc import Iterator
from typing import Any

import click

from syncd.base.replies.core import Shown
from syncd.base.wording import clipped, some
from syncd.cli.console import (
    Console,
    joined,
    paint,
    project_option,
    scalar,
    with_console,
    worktree_option,
)
from syncd.cli.output.tables import table
from syncd.core.definitions.state import Unquoted
from syncd.core.formats.scalars import read_plain
from syncd.core.render.phrases import minute, person

_LONGEST_DESCRIPTION = 120


def _rows(
    console: Console, rows: list[Any], nothing: str, columns: list[str] | None = None
) -> None:
    def shortened(row: Any) -> Any:
        return row | {"description": clipped(row["description"], _LONGEST_DESCRIPTION)}

    console.emit(
        rows, lambda rows: table(list(map(shortened, rows)), columns) if columns else table(rows)
    )
    if not rows and not console.as_json:
        console.tell(nothing)


@click.command("list")
@click.argument("kind")
@worktree_option
@with_console
def list_command(console: Console, kind: str, worktree: bool) -> None:
    """List directives, paths, chains, helpers, suites, automations, projects or walks."""
    rows = console.ask("list", kind=kind, worktree=worktree)
    columns = None
    if rows and "next_firing" in rows[0]:
        columns = ["name", "status", "next_firing", "description"]
        if not console.as_json and (lacking := [row["name"] for row in rows if row["missing"]]):
            console.warn(f"{some(lacking, 5)} cannot fire as things stand; `syncd status` says why")
    elif rows and "file" in rows[0]:
        columns = ["name", "description"]
    _rows(console, rows, "There are none.", columns)


@click.command("find")
@click.argument("text", nargs=-1, required=True)
@click.option("--kind", metavar="KIND", help="Only directives, paths, helpers or suites.")
@click.option("--limit", type=int, default=20, show_default=True, help="The most matches to show.")
@click.option("--offset", type=int, default=0, help="How many matches to pass over first.")
@worktree_option
@with_console
def find_command(console: Console, text: tuple[str, ...], **arguments: object) -> None:
    """Search names, keywords, descriptions and instructions."""
    rows = console.ask("find", text=" ".join(text), **arguments)
    _rows(console, rows, "Nothing matches.", ["name", "kind", "description"])


@click.command("show")
@click.argument("name")
@click.option(
    "--file", metavar="FILE", help="Print this file of a skill, named from the skill's folder."
)
@project_option
@worktree_option
@with_console
def show_command(console: Console, **arguments: object) -> None:
    """Show one definition, and what uses it.

    NAME may be KIND:NAME, as in helper:set_lights, or evaluation:ID.
    If the project's walk or this worktree's claim uses the skill, --file
    gives the version that it is pinned to.
    """
    console.emit(console.ask("show", **arguments), _render_shown)


def _render_shown(shown: Shown) -> Iterator[str]:
    from syncd.core.formats.yaml.write import as_yaml

    if shown["kind"] == "evaluation":
        from syncd.cli.output.gates import render_judged

        yield from render_judged(shown)
        return
    if "content" in shown:
        yield shown["content"].removesuffix("\n")
        return
    yield paint(
        f"# {shown['kind']} {shown['name']}, from {shown['file'] or 'the records'}", dim=True
    )
    if shown["used_by"]:
        yield paint(f"# used by {some(shown['used_by'], 12)}", dim=True)
    yield as_yaml(shown["definition"]).removesuffix("\n")


@click.command("log")
@click.argument("name")
@click.option("--limit", type=int, default=50, show_default=True, help="The most entries to show.")
@with_console
def log_command(console: Console, **arguments: object) -> None:
    """Show the commits that changed a definition, or a project's records.

    NAME may be KIND:NAME, as in path:fix_bug or project:my-project, or CHAIN/CONTRACT. The newest comes first.
    """

    def render(events: list[Any]) -> Iterator[str]:
        for event in events:
            short = event["id"][:10] if len(event["id"]) >= 40 else event["id"]
            yield joined(
                paint(short, fg="yellow"),
                f"  {minute(event['time'])} UTC  {person(event['author'])}  {event['summary']}",
            )

    console.emit(console.ask("log", **arguments), render)


@click.command("sql")
@click.argument("query")
@click.argument("parameters", nargs=-1)
@click.option(
    "--limit", type=int, default=10_000, show_default=True, help="The most rows to return."
)
@click.option("--offset", type=int, default=0, help="How many rows to pass over first.")
@click.option(
    "--timeout",
    type=float,
    default=10,
    show_default=True,
    help="Seconds before the query is stopped.",
)
@worktree_option
@with_console
def sql_command(console: Console, parameters: tuple[str, ...], **arguments: object) -> None:
    """Run a read-only SQL query on the definitions and the records.

    PARAMETERS fill the query's `?` marks, in order; each is a YAML scalar.
    """
    values = [
        read_plain(value) if isinstance(value, Unquoted) else value
        for value in map(scalar, parameters)
    ]
    _rows(console, console.ask("sql", parameters=values, **arguments), "No rows.")
