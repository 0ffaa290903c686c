from collections.abc import Iterator
from typing import Any

import click

from syncd.api.automations import Automation
from syncd.api.replies import Overview, Shown, WalkSummary
from syncd.cli.positions import COLOURS
from syncd.cli.shared import Console, joined, paint, project_option, scalar, with_console, worktree_option
from syncd.cli.tables import table
from syncd.model.scalars import read_plain
from syncd.model.state import Unquoted
from syncd.model.wording import clipped, counted, some
from syncd.reports.phrases import minute, more, one_line, person

_MOST_LISTED = 10
_LONGEST_DESCRIPTION = 120


def _rows(console: Console, rows: list[Any], nothing: str, columns: list[str] | None = None) -> None:
    def shortened(row: Any) -> Any:
        return row | {"description": clipped(row["description"], _LONGEST_DESCRIPTION)}

    console.emit(rows, lambda rows: table(list(map(shortened, rows)), columns) if columns else table(rows))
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
@click.option("--file", metavar="FILE", help="Print this file of a skill, named from the skill's folder.")
@project_option
@worktree_option
@with_console
def show_command(console: Console, **arguments: object) -> None:
    """Show one definition, and what uses it.

    NAME may be KIND:NAME, as in helper:set_lights, or evaluation:ID.
    If the project's walk uses the skill, --file gives the version that
    the walk is pinned to.
    """
    console.emit(console.ask("show", **arguments), _render_shown)


def _render_shown(shown: Shown) -> Iterator[str]:
    from syncd.loading.yaml_writing import as_yaml

    if shown["kind"] == "evaluation":
        from syncd.cli.gates import render_judged

        yield from render_judged(shown)
        return
    if "content" in shown:
        yield shown["content"].removesuffix("\n")
        return
    yield paint(f"# {shown['kind']} {shown['name']}, from {shown['file']}", dim=True)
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
@click.option("--limit", type=int, default=10_000, show_default=True, help="The most rows to return.")
@click.option("--offset", type=int, default=0, help="How many rows to pass over first.")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds before the query is stopped.")
@worktree_option
@with_console
def sql_command(console: Console, parameters: tuple[str, ...], **arguments: object) -> None:
    """Run a read-only SQL query on the definitions and the records.

    PARAMETERS fill the query's `?` marks, in order; each is a YAML scalar.
    """
    values = [read_plain(value) if isinstance(value, Unquoted) else value for value in map(scalar, parameters)]
    _rows(console, console.ask("sql", parameters=values, **arguments), "No rows.")


@click.command("status")
@project_option
@worktree_option
@with_console
def status_command(console: Console, **arguments: object) -> None:
    """Show the index, the daemon, walks, and all that waits for a person."""
    console.emit(console.ask("status", **arguments), _render_status)


def _render_status(overview: Overview) -> Iterator[str]:
    index, daemon = overview["index"], overview["daemon"]
    counts = ", ".join(counted(number, kind) for kind, number in index["counts"].items())
    at = f"{index['commit'][:10]} ({index['branch'] or 'detached'})" if index["commit"] else "no commit yet"
    yield f"Index:    {counts} at {at}"
    if index["errors"]:
        left_out = f"; not served: {some(index['left_out'], 5)}" if index["left_out"] else ""
        yield paint(f"          {counted(index['errors'], 'error')}{left_out}", fg="red")
    unsent = f", some not on {overview['sharing']['remote']} yet; `syncd sync` sends them"
    yield f"Records:  {index['records']:,}" + unsent * overview["sharing"]["unsent"]
    yield "Daemon:   " + (f"running as process {daemon.get('pid')}" if daemon["running"] else "not running")
    if (last := daemon.get("last_sync")) and last["error"]:
        yield paint(f"          its last sync failed: {last['error']}", fg="yellow")
    yield f"Project:  {overview['project']}"
    if stale := overview["stale"]:
        yield "\nStale suites, which `syncd eval` runs:"
        for suite in stale[:_MOST_LISTED]:
            yield f"  {suite['suite']}: {suite['stale']:,} of {counted(suite['cases'], 'case')}; {suite['why']}"
        yield from more(stale, _MOST_LISTED, "  and {} more; --json lists them all")
    active = [walk for walk in overview["walks"] if walk["status"] == "active"]
    for title, walks in (("Walks under way", active), ("Waiting for a person", overview["waiting"])):
        if walks:
            yield f"\n{title}:"
            yield from (line for walk in walks for line in _render_walk(walk))
    yield from ["\nChains:"] * bool(overview["chains"])
    for chain in overview["chains"]:
        progress = f"{chain['passed']:,} of {chain['total']:,} passed, {chain['ready']:,} ready"
        yield f"  {chain['chain']}: {chain['status']}; {progress}" + " (outdated)" * chain["outdated"]
        yield from (f"    {one['id']} {one['why']}" for one in chain["contracts"][:_MOST_LISTED])
    yield from _render_automations(overview["automations"])
    if conflicts := overview["conflicts"]:
        yield "\nConflicts, where two clones went on from the same record. These lost; do again what still matters:"
        for one in conflicts[:_MOST_LISTED]:
            whose = f"{person(one['author'])}, {minute(one['time'])} UTC, {one['record']}"
            yield f"  {one['project']}: {one['summary']} ({whose})"
        yield from more(conflicts, _MOST_LISTED, "  and {} older; --json lists them all")


def _render_automations(automations: list[Automation]) -> Iterator[str]:
    shown = sorted(
        automations,
        key=lambda one: (one["status"] in ("pending", "paused"), one["status"] != "failed" and not one["missing"]),
    )
    yield from ["\nUser directives:"] * bool(shown)
    for one in shown[:_MOST_LISTED]:
        due = f"; next at {one['next_firing'].replace('T', ' ')}" if one["next_firing"] else ""
        yield joined(f"  {one['name']}: ", paint(one["status"], fg=COLOURS.get(one["status"])), due)
        why = (one["why"] or "") if one["status"] in ("failed", "in-progress") else ""
        lines = [why, *(line for line in one["missing"] if line not in why)][:4]
        yield from (f"    {one_line(line, 300)}" for line in lines if line)
    yield from more(shown, _MOST_LISTED, "  and {} more; `syncd list automations` has them all")


def _render_walk(walk: WalkSummary) -> Iterator[str]:
    status = paint(walk["status"], fg=COLOURS.get(walk["status"]))
    yield joined(
        f"  {walk['project']}: " + f"{walk['path']} is " * (walk["path"] != walk["project"]),
        status,
        f" at {walk['step']}",
        " (outdated)" * walk["outdated"],
    )
    if walk["status"] != "active":
        yield f"    {walk['why']}"
