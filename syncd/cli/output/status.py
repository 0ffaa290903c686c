"""Renders the overview that `status` gives."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from syncd.base.replies.chains import ChainSummary
from syncd.base.replies.core import Conflict, DaemonStatus, IndexStatus, WalkSummary
from syncd.base.replies.cover import Unwalked
from syncd.base.replies.evals import SuiteStanding
from syncd.base.replies.instructions import ClientLoad
from syncd.base.replies.overview import Overview
from syncd.base.replies.triggers import Automation
from syncd.base.wording import counted, one_line, some
from syncd.cli.output.style import concat, paint, paint_status
from syncd.core.definitions.instructions.kinds import CLIENT_TITLES
from syncd.core.render.phrases import author_name, format_minute, more_line

HOW_TO_COVER = (
    "To cover a change, make it during a walk, and complete that. If it is made, take it out first."
)

_MOST_LISTED = 10
_DAYS_LISTED = 14  # Nothing ends a conflict, and an old one must not ask for work for ever.


def render_overview(overview: Overview) -> Iterator[str]:
    yield from _render_index(overview["index"])
    yield _format_records(overview)
    yield from _render_daemon(overview["daemon"])
    yield f"Project:  {overview['project']}"
    yield from _render_loads(overview["loaded"])
    yield from _render_stale_suites(overview["stale"])
    active = [walk for walk in overview["walks"] if walk["status"] == "active"]
    yield from _render_walks("Walks under way", active)
    yield from _render_walks("Waiting for a person", overview["waiting"])
    if overview["unwalked"]:
        yield "\nNot covered by a walk, so a review would fail:"
        yield from render_unwalked(overview["unwalked"])
        yield HOW_TO_COVER
    yield from _render_chains(overview["chains"])
    yield from _render_automations(overview["automations"])
    yield from _render_conflicts(overview["conflicts"])


def render_unwalked(files: list[Unwalked]) -> Iterator[str]:
    for entry in files[:_MOST_LISTED]:
        yield f"  {one_line(entry['file'], 200)}: {one_line(entry['why'], 400)}"
    yield from more_line(files, _MOST_LISTED, "  and {} more")


def _render_index(index: IndexStatus) -> Iterator[str]:
    counts = ", ".join(counted(number, kind) for kind, number in index["counts"].items())
    if index["commit"]:
        yield f"Index:    {counts} at {index['commit'][:10]} ({index['branch'] or 'detached'})"
    else:
        yield f"Index:    {counts} at no commit yet"
    if index["errors"]:
        left_out = f"; not served: {some(index['left_out'], 5)}" if index["left_out"] else ""
        yield paint(f"          {counted(index['errors'], 'error')}{left_out}", fg="red")


def _format_records(overview: Overview) -> str:
    line = f"Records:  {overview['index']['records']:,}"
    if overview["sharing"]["unsent"]:
        line += f", some not on {overview['sharing']['remote']} yet; `syncd sync` sends them"
    return line


def _render_daemon(daemon: DaemonStatus) -> Iterator[str]:
    if daemon["running"]:
        yield f"Daemon:   running as process {daemon.get('pid')}"
    else:
        yield "Daemon:   not running"
    last_sync = daemon.get("last_sync")
    if last_sync and last_sync["error"]:
        yield paint(f"          its last sync failed: {last_sync['error']}", fg="yellow")


def _render_loads(loads: list[ClientLoad]) -> Iterator[str]:
    if not loads:
        return
    yield "\nCharacters loaded in every conversation:"
    for load in loads:
        texts = [file for file in load["files"] if file["part"] == "text"]
        listed = [file for file in load["files"] if file["part"] == "description"]
        parts = [f"{one_line(file['file'])} {file['characters']:,}" for file in texts]
        parts = [some(parts, 2)] if parts else []
        if listed:
            characters = sum(file["characters"] for file in listed)
            parts.append(f"{counted(len(listed), 'description')} {characters:,}")
        yield f"  {CLIENT_TITLES[load['client']]:<11} {load['characters']:>7,}  {'; '.join(parts)}"


def _render_stale_suites(suites: list[SuiteStanding]) -> Iterator[str]:
    if suites:
        yield "\nStale suites, which `syncd eval` runs:"
    for suite in suites[:_MOST_LISTED]:
        cases = f"{suite['stale']:,} of {counted(suite['cases'], 'case')}"
        yield f"  {suite['suite']}: {cases}; {suite['why']}"
    yield from more_line(suites, _MOST_LISTED, "  and {} more; --json lists them all")


def _render_walks(title: str, walks: list[WalkSummary]) -> Iterator[str]:
    if walks:
        yield f"\n{title}:"
    for walk in walks:
        path = "" if walk["path"] == walk["project"] else f"{walk['path']} is "
        status = paint_status(walk["status"])
        outdated = " (outdated)" if walk["outdated"] else ""
        yield concat(f"  {walk['project']}: {path}", status, f" at {walk['step']}{outdated}")
        if walk["status"] != "active":
            yield f"    {walk['why']}"


def _render_chains(chains: list[ChainSummary]) -> Iterator[str]:
    if chains:
        yield "\nChains:"
    for chain in chains:
        progress = f"{chain['passed']:,} of {chain['total']:,} passed, {chain['ready']:,} ready"
        outdated = " (outdated)" if chain["outdated"] else ""
        yield f"  {chain['chain']}: {chain['status']}; {progress}{outdated}"
        for contract in chain["contracts"][:_MOST_LISTED]:
            yield f"    {contract['id']} {contract['why']}"
        yield from more_line(
            chain["contracts"], _MOST_LISTED, "    and {} more; --json lists them all"
        )


def _render_automations(automations: list[Automation]) -> Iterator[str]:
    if automations:
        yield "\nUser directives:"
    for automation in sorted(automations, key=_rank_by_urgency)[:_MOST_LISTED]:
        yield from _render_automation(automation)
    rest = "  and {} more; `syncd list automations` has them all"
    yield from more_line(automations, _MOST_LISTED, rest)


def _rank_by_urgency(automation: Automation) -> tuple[bool, bool]:
    is_inactive = automation["status"] in ("pending", "paused")
    is_healthy = automation["status"] != "failed" and not automation["missing"]
    return is_inactive, is_healthy


def _render_automation(automation: Automation) -> Iterator[str]:
    next_firing = automation["next_firing"]
    due = f"; next at {next_firing.replace('T', ' ')}" if next_firing else ""
    yield concat(f"  {automation['name']}: ", paint_status(automation["status"]), due)

    why = ""
    if automation["status"] in ("failed", "in-progress"):
        why = automation["why"] or ""
    missing = [problem for problem in automation["missing"] if problem not in why]
    for line in [why, *missing[:3]]:
        if line:
            yield f"    {one_line(line, 300)}"


def _render_conflicts(conflicts: list[Conflict]) -> Iterator[str]:
    since = (datetime.now(UTC) - timedelta(days=_DAYS_LISTED)).isoformat()
    recent = [conflict for conflict in conflicts if conflict["time"] > since][:_MOST_LISTED]
    if recent:
        yield (
            "\nConflicts, where two clones went on from the same record."
            " These lost; do again what still matters:"
        )
    for conflict in recent:
        origin = f"{author_name(conflict['author'])}, {format_minute(conflict['time'])} UTC"
        yield f"  {conflict['project']}: {conflict['summary']} ({origin}, {conflict['record']})"
    older = len(conflicts) - len(recent)
    if older:
        lead = "  and" if recent else "\nConflicts:"
        yield f"{lead} {older:,} older; --json lists them all"
