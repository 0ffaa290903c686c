"""Renders a branch's review for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import chain

from syncd.base.replies.cover import Waiver
from syncd.base.replies.reviews import Change, Review, StepReview, WalkReview
from syncd.base.wording import counted, one_line, some
from syncd.cli.output.evals import render_diff
from syncd.cli.output.status import HOW_TO_COVER, render_unwalked
from syncd.cli.output.style import bold, concat, paint
from syncd.cli.output.tables import render_table
from syncd.core.render.changes import change_title, describe_affected
from syncd.review import attention, headline, load_outline, suite_outline, walk_outline
from syncd.review.verdict import list_approvals, list_unplanned

_COLOURS = {"worse": "red", "attention": "yellow", "better": "green", "clear": "green"}
_COLUMNS = ("suite", "base", "HEAD", "change", "verdict")
_LONGEST_LINE = 400
_MOST_DIFF_LINES = 20


def render_review(review: Review) -> Iterator[str]:
    colour = _COLOURS.get(headline.choose_tone(review))
    verdict = paint(headline.write_title(review), fg=colour, bold=True)
    merge_base = review["merge_base"][:10]
    yield concat(verdict, f". {headline.write_headline(review)}")
    yield f"HEAD ({review['head'][:10]}) against {review['base']} (merge base {merge_base})"
    yield from _render_points(review)
    yield from _render_affected_suites(review)
    yield from render_section(suite_outline.USAGE_TITLE, suite_outline.list_usage(review))
    yield from _render_loads(review)
    yield from render_section(attention.UNTESTED_TITLE, attention.describe_untested_batch(review))
    yield from render_changes(review["changes"])
    yield from _render_walks(review["walks"])
    yield from render_section("Gates", map(walk_outline.describe_gate, review["gates"]))
    yield from render_section(
        "Approvals", map(walk_outline.describe_override, list_approvals(review))
    )
    yield from render_section(
        "Overrides", map(walk_outline.describe_override, list_unplanned(review))
    )
    yield from _render_rechecks(review)
    yield from _render_unaffected_suites(review)
    if any(suite["affected"] and suite["stale"] for suite in review["results"]):
        yield "`syncd eval` measures HEAD."
    if review["unwalked"]:
        yield f"\n{HOW_TO_COVER}"
    if review["missing"]:
        yield f"`syncd eval --rev {merge_base}` measures the base."


def render_waiver(waiver: Waiver) -> Iterator[str]:
    yield f"Waived {counted(len(waiver['files']), 'file')} against {waiver['base']}:"
    yield from render_unwalked(waiver["files"])
    yield "A review names you and your reason. To change one of them again ends its waiver."
    yield "CI sees it after your next push, or `syncd sync`."


def _render_points(review: Review) -> Iterator[str]:
    points = list(chain.from_iterable(attention.group_attention_points(review)))
    if points:
        yield ""
    for point in points:
        yield concat(bold(point.label), f": {one_line(point.text, _LONGEST_LINE)}")
        for reason in filter(None, point.reasons):
            yield f"    {one_line(reason, 300)}"


def _render_affected_suites(review: Review) -> Iterator[str]:
    rows = []
    for suite in review["results"]:
        if suite["affected"]:
            cells = suite_outline.build_suite_row(suite, review["suites"].get(suite["suite"]))
            rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    if rows:
        yield ""
        yield from render_table(rows)


def _render_loads(review: Review) -> Iterator[str]:
    rows = map(load_outline.build_load_row, review["loaded"])
    lines = [f"{row.client}: {row.base} to {row.head}, {row.change} ({row.files})" for row in rows]
    return render_section(load_outline.TITLE, lines)


def _render_unaffected_suites(review: Review) -> Iterator[str]:
    unaffected = [suite for suite in review["results"] if not suite["affected"]]
    stale = [suite for suite in unaffected if suite["stale"]]
    if unaffected:
        summary = counted(len(unaffected), "suite")
        if stale:
            summary += f", {len(stale):,} of them stale"
        yield f"\nNot affected: {summary}."


def render_changes(changes: list[Change]) -> Iterator[str]:
    if changes:
        yield "\nChanges:"
    for change in changes:
        affected = describe_affected(change)
        yield concat("  ", bold(change_title(change)), f" ({affected})" if affected else "")
        for detail in change["details"]:
            yield f"    {one_line(detail['text'], _LONGEST_LINE)}"
            yield from render_diff(detail["diff"], "      ", _MOST_DIFF_LINES)


def _render_walks(walks: list[WalkReview]) -> Iterator[str]:
    if walks:
        yield "\nWalks on this branch:"
    for walk in walks:
        yield f"  {one_line(walk_outline.describe_walk(walk), _LONGEST_LINE)}"
        for step in walk["steps"]:
            yield f"    {one_line(_summarise_step(step), _LONGEST_LINE)}"


def _summarise_step(step: StepReview) -> str:
    row = walk_outline.build_step_row(step)
    text = f"{row.step}: {row.outcome}"
    if step["tries"] > 1:
        text += f", {row.tries} tries"
    if step["tries"]:
        text += f", {row.time}, by {row.agent}"
    if step["evidence"]:
        text += f"; {some([walk_outline.name_result(result) for result in step['evidence']])}"
    return text


def _render_rechecks(review: Review) -> Iterator[str]:
    unrun = walk_outline.mention_unrun_rechecks(review)
    if unrun:
        yield f"\n{unrun}"
    else:
        results = map(walk_outline.describe_recheck, review["rechecks"])
        yield from render_section("Checked again", results)


def render_section(title: str, entries: Iterable[str]) -> Iterator[str]:
    lines = [f"  {one_line(entry, _LONGEST_LINE)}" for entry in entries]
    if lines:
        yield f"\n{title}:"
        yield from lines
