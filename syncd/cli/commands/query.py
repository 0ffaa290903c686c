"""The commands that ask about definitions and records: list, find, show, log and sql.

The daemon answers them, so their time is that of their imports: each loads only what it needs.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from syncd.base.waits import listening_for_waits
from syncd.base.wording import clipped, some
from syncd.cli.console import Console
from syncd.cli.options import (
    complete_files,
    complete_names,
    complete_words,
    project_option,
    with_console,
    worktree_option,
)
from syncd.cli.output.style import concat, paint
from syncd.cli.output.tables import render_table
from syncd.cli.values import omit_unset
from syncd.operations import registry

if TYPE_CHECKING:
    from syncd.base.replies.core import Event, Match, Shown, Value

_LONGEST_DESCRIPTION = 120

_DEFINITION_KINDS = ("directive", "helper", "path", "suite")

_complete_definitions = complete_names(*_DEFINITION_KINDS)
_complete_list_kinds = complete_words(
    "directives", "paths", "chains", "helpers", "suites", "automations", "projects", "walks"
)


@click.command("list")
@click.argument("kind", shell_complete=_complete_list_kinds)
@worktree_option
@with_console
def list_command(console: Console, kind: str, worktree: bool) -> None:
    """List the definitions of one kind, or the projects or walks.

    The kinds are directives, paths, chains, helpers, suites and automations.
    """
    rows = console.ask(registry.list, kind=kind, worktree=worktree)
    # KIND has several spellings, so the rows' keys tell what they are.
    if rows and "next_firing" in rows[0]:
        stuck = [row["name"] for row in rows if row["missing"]]
        if stuck and not console.as_json:
            console.warn(f"{some(stuck, 5)} cannot fire as things stand; `syncd status` says why")
        console.emit(rows, partial(_render_with_descriptions, ["name", "status", "next_firing"]))
    elif rows and "file" in rows[0]:
        console.emit(rows, partial(_render_with_descriptions, ["name"]))
    else:
        console.emit(rows, render_table)
    if not rows:
        console.remark("There are none.")


@click.command("find")
@click.argument("text", nargs=-1)
@click.option(
    "--file",
    metavar="PATH",
    shell_complete=complete_files,
    help="Only the directives that apply to this file, which need not exist.",
)
@click.option(
    "--kind",
    metavar="KIND",
    shell_complete=complete_words("directives", "paths", "helpers", "suites"),
    help="Only directives, paths, helpers or suites.",
)
@click.option("--limit", type=int, default=20, show_default=True, help="The most matches to show.")
@click.option("--offset", type=int, help="How many matches to pass over first.")
@worktree_option
@with_console
def find_command(console: Console, text: tuple[str, ...], **arguments: Any) -> None:
    """Search the definitions by words, or list what applies to a file."""
    if arguments["file"]:
        arguments["file"] = os.path.join(os.path.realpath(console.folder), arguments["file"])
    with listening_for_waits(console.warn):
        matches = console.ask(registry.find, text=" ".join(text), **omit_unset(arguments))
    console.emit(matches, _render_found)
    if not matches:
        console.remark("Nothing matches.")


@click.command("show")
@click.argument("name", shell_complete=complete_names(*_DEFINITION_KINDS, "case"))
@click.option(
    "--file",
    metavar="FILE",
    shell_complete=complete_files,
    help="Print this file of a skill, named from the skill's folder.",
)
@project_option
@worktree_option
@with_console
def show_command(console: Console, **arguments: Any) -> None:
    """Show a definition and what uses it, or a case's results.

    A case is SUITE/CASE, or SUITE/CASE@ITERATION.
    NAME may be KIND:NAME, as in helper:set_lights, evaluation:ID or transcript:ID.
    If the project's walk or this worktree's claim uses the skill, --file
    gives the version that it is pinned to.
    """
    # No definition has a slash in its name, and a run is not answered from HEAD.
    call = console.call if "/" in arguments["name"] else console.ask
    console.emit(call(registry.show, **arguments), _render_shown)


@click.command("log")
@click.argument("name", shell_complete=_complete_definitions)
@click.option("--limit", type=int, default=50, show_default=True, help="The most entries to show.")
@with_console
def log_command(console: Console, name: str, limit: int) -> None:
    """Show a definition's commits, or a project's records.

    NAME may be KIND:NAME, as in path:fix_bug or project:my-project, or CHAIN/CONTRACT. The newest
    comes first.
    """
    console.emit(console.ask(registry.log, name=name, limit=limit), _render_log)


@click.command("sql")
@click.argument("query")
@click.argument("parameters", nargs=-1)
@click.option(
    "--limit", type=int, default=10_000, show_default=True, help="The most rows to return."
)
@click.option("--offset", type=int, help="How many rows to pass over first.")
@click.option(
    "--timeout",
    type=float,
    default=10,
    show_default=True,
    help="Seconds before the query is stopped.",
)
@worktree_option
@with_console
def sql_command(console: Console, parameters: tuple[str, ...], **arguments: Any) -> None:
    """Run a read-only SQL query on the definitions and the records.

    PARAMETERS fill the query's `?` marks, in order; each is a YAML scalar.
    """
    values = [_parse_parameter(text) for text in parameters]
    rows = console.ask(registry.sql, parameters=values, **omit_unset(arguments))
    console.emit(rows, render_table)
    if not rows:
        console.remark("No rows.")


def _parse_parameter(text: str) -> Value | None:
    from syncd.core.definitions.state import Unquoted
    from syncd.core.definitions.typed_values import parse_scalar
    from syncd.core.formats.scalars import read_plain

    scalar = parse_scalar(text)
    return read_plain(scalar) if isinstance(scalar, Unquoted) else scalar


def _render_with_descriptions(
    columns: list[str], rows: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    rows = [
        {**row, "description": clipped(row["description"], _LONGEST_DESCRIPTION)} for row in rows
    ]
    return render_table(rows, [*columns, "description"])


def _render_found(matches: list[Match]) -> Iterator[str]:
    rows = [dict(match) for match in matches]
    for row in rows:
        if row.get("manual_only"):
            row["kind"] = f"{row['kind']}, manual only"
    return _render_with_descriptions(["name", "kind"], rows)


def _render_shown(shown: Shown) -> Iterator[str]:
    if shown["kind"] == "evaluation":
        from syncd.cli.output.gates import render_evaluation_record

        yield from render_evaluation_record(shown)
    elif shown["kind"] == "run":
        from syncd.cli.output.eval_run import render_run

        yield from render_run(shown)
    elif "content" in shown:
        yield shown["content"].removesuffix("\n")
    else:
        from syncd.core.formats.yaml.write import format_yaml

        source = shown["file"] or "the records"
        yield paint(f"# {shown['kind']} {shown['name']}, from {source}", dim=True)
        if shown["used_by"]:
            yield paint(f"# used by {some(shown['used_by'], 12)}", dim=True)
        yield format_yaml(shown["definition"]).removesuffix("\n")


def _render_log(events: list[Event]) -> Iterator[str]:
    from syncd.core.render.phrases import author_name, format_minute

    for event in events:
        is_commit = len(event["id"]) >= 40
        label = event["id"][:10] if is_commit else event["id"]
        minute = format_minute(event["time"])
        details = f"{minute} UTC  {author_name(event['author'])}  {event['summary']}"
        yield concat(paint(label, fg="yellow"), f"  {details}")
