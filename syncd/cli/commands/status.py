from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import click

from syncd.base.replies.chains import ChainSummary
from syncd.base.replies.core import Conflict, Overview, WalkSummary
from syncd.base.replies.evals import SuiteStanding
from syncd.base.replies.triggers import Automation
from syncd.base.wording import counted, one_line, some
from syncd.cli.console import Console, joined, paint, project_option, with_console, worktree_option
from syncd.cli.output.walks import COLOURS
from syncd.core.render.phrases import minute, more, person

_MOST_LISTED = 10
_DAYS_LISTED = 14  # Nothing ends a conflict, and an old one must not ask for work for ever.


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
    at = (
        f"{index['commit'][:10]} ({index['branch'] or 'detached'})"
        if index["commit"]
        else "no commit yet"
    )
    yield f"Index:    {counts} at {at}"
    if index["errors"]:
        left_out = f"; not served: {some(index['left_out'], 5)}" if index["left_out"] else ""
        yield paint(f"          {counted(index['errors'], 'error')}{left_out}", fg="red")
    unsent = f", some not on {overview['sharing']['remote']} yet; `syncd sync` sends them"
    yield f"Records:  {index['records']:,}" + unsent * overview["sharing"]["unsent"]
    yield "Daemon:   " + (
        f"running as process {daemon.get('pid')}" if daemon["running"] else "not running"
    )
    if (last := daemon.get("last_sync")) and last["error"]:
        yield paint(f"          its last sync failed: {last['error']}", fg="yellow")
    yield f"Project:  {overview['project']}"
    yield from _render_stale(overview["stale"])
    yield from _render_walks(
        "Walks under way", [walk for walk in overview["walks"] if walk["status"] == "active"]
    )
    yield from _render_walks("Waiting for a person", overview["waiting"])
    yield from _render_chains(overview["chains"])
    yield from _render_automations(overview["automations"])
    yield from _render_conflicts(overview["conflicts"])


def _render_stale(stale: list[SuiteStanding]) -> Iterator[str]:
    if stale:
        yield "\nStale suites, which `syncd eval` runs:"
    for suite in stale[:_MOST_LISTED]:
        yield f"  {suite['suite']}: {suite['stale']:,} of {counted(suite['cases'], 'case')}; {suite['why']}"
    yield from more(stale, _MOST_LISTED, "  and {} more; --json lists them all")


def _render_walks(title: str, walks: list[WalkSummary]) -> Iterator[str]:
    if walks:
        yield f"\n{title}:"
    for walk in walks:
        path = "" if walk["path"] == walk["project"] else f"{walk['path']} is "
        status = paint(walk["status"], fg=COLOURS.get(walk["status"]))
        yield joined(
            f"  {walk['project']}: {path}",
            status,
            f" at {walk['step']}",
            " (outdated)" * walk["outdated"],
        )
        if walk["status"] != "active":
            yield f"    {walk['why']}"


def _render_chains(chains: list[ChainSummary]) -> Iterator[str]:
    if chains:
        yield "\nChains:"
    for chain in chains:
        progress = f"{chain['passed']:,} of {chain['total']:,} passed, {chain['ready']:,} ready"
        yield (
            f"  {chain['chain']}: {chain['status']}; {progress}" + " (outdated)" * chain["outdated"]
        )
        yield from (f"    {one['id']} {one['why']}" for one in chain["contracts"][:_MOST_LISTED])
        yield from more(chain["contracts"], _MOST_LISTED, "    and {} more; --json lists them all")


def _render_automations(automations: list[Automation]) -> Iterator[str]:
    shown = sorted(
        automations,
        key=lambda one: (
            one["status"] in ("pending", "paused"),
            one["status"] != "failed" and not one["missing"],
        ),
    )
    yield from ["\nUser directives:"] * bool(shown)
    for one in shown[:_MOST_LISTED]:
        due = f"; next at {one['next_firing'].replace('T', ' ')}" if one["next_firing"] else ""
        yield joined(f"  {one['name']}: ", paint(one["status"], fg=COLOURS.get(one["status"])), due)
        why = (one["why"] or "") if one["status"] in ("failed", "in-progress") else ""
        lines = [why, *(line for line in one["missing"] if line not in why)][:4]
        yield from (f"    {one_line(line, 300)}" for line in lines if line)
    yield from more(shown, _MOST_LISTED, "  and {} more; `syncd list automations` has them all")


def _render_conflicts(conflicts: list[Conflict]) -> Iterator[str]:
    since = (datetime.now(UTC) - timedelta(days=_DAYS_LISTED)).isoformat()
    recent = [one for one in conflicts if one["time"] > since][:_MOST_LISTED]
    if recent:
        yield "\nConflicts, where two clones went on from the same record. These lost; do again what still matters:"
    for one in recent:
        whose = f"{person(one['author'])}, {minute(one['time'])} UTC, {one['record']}"
        yield f"  {one['project']}: {one['summary']} ({whose})"
    if older := len(conflicts) - len(recent):
        yield ("  and " if recent else "\nConflicts: ") + f"{older:,} older; --json lists them all"
