from collections.abc import Iterator
from typing import Any

import click

from syncd.base.replies.reviews import Review
from syncd.base.wording import counted, one_line
from syncd.cli.console import Console, joined, paint, with_console
from syncd.cli.output.evals import render_diff
from syncd.cli.output.tables import table
from syncd.review import outline

_COLOURS = {"worse": "red", "attention": "yellow", "better": "green", "clear": "green"}
_MOST_DIFF_LINES = 20


@click.command("review")
@click.argument("base", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="How to print it.",
)
@click.option(
    "--fail-on",
    metavar="WHAT",
    multiple=True,
    help="Exit 1 on any of worse (the default), regressed, stale and weakened, with commas between; or on none.",
)
@click.option("--commit", is_flag=True, help="Commit a scorecard for each suite, and nothing else.")
@click.option(
    "--records-from",
    metavar="URL",
    help="Also read a fork's records. What comes from them is marked unverified.",
)
@click.option(
    "--comment",
    is_flag=True,
    help="Post it on the merge request, as one comment that is kept current.",
)
@click.option(
    "--request",
    metavar="N",
    type=int,
    help="The request to comment on. The default is this branch's.",
)
@with_console
def review_command(console: Console, form: str, fail_on: tuple[str, ...], **arguments: Any) -> None:
    """Show what this branch did to the definitions and their results.

    Compares HEAD with the commit at which it left BASE, by default the main branch. Runs no eval.
    """
    console.as_json |= form == "json"
    review: Review = console.ask("review", fail_on=fail_on or ("worse",), **arguments)
    console.exit_code = int(bool(review["failed"]))
    if form == "markdown":
        from syncd.review.markdown import review_markdown

        console.emit(review, lambda _: review_markdown(review).split("\n"))
    else:
        console.emit(review, _render)
    if arguments["commit"]:
        made = review["scorecard"]
        console.tell(
            f"Committed the scorecards as {made[:10]}." if made else "No scorecard needs a change."
        )
    if posted := review["comment"]:
        console.tell(
            f"The comment on request {posted['request']} was {posted['action']}: {posted['url']}"
        )


def _render(review: Review) -> Iterator[str]:
    verdict = paint(outline.TITLES[review["verdict"]], fg=_COLOURS[review["verdict"]], bold=True)
    yield joined(verdict, f". {outline.headline(review)}")
    yield f"HEAD ({review['head'][:10]}) against {review['base']} (merge base {review['merge_base'][:10]})"
    for number, point in enumerate(point for group in outline.attention(review) for point in group):
        yield joined(
            "\n" * (not number), paint(point.label, bold=True), f": {one_line(point.text, 400)}"
        )
        yield from (f"    {one_line(reason, 300)}" for reason in point.reasons if reason)
    if affected := [one for one in review["results"] if one["affected"]]:
        rows = (outline.suite_row(one, review["suites"].get(one["suite"])) for one in affected)
        yield ""
        yield from table(
            [
                dict(zip(("suite", "base", "HEAD", "change", "verdict"), row, strict=True))
                for row in rows
            ]
        )
    yield from _render_changes(review)
    for title, lines in (
        ("Walks on this branch", list(map(outline.walk_words, review["walks"]))),
        ("Gates", list(map(outline.gate_words, review["gates"]))),
        ("Overrides", list(map(outline.override_words, review["overrides"]))),
    ):
        yield from [f"\n{title}:"] * bool(lines) + [f"  {one_line(line, 400)}" for line in lines]
    if others := [one for one in review["results"] if not one["affected"]]:
        stale = sum(bool(one["stale"]) for one in others)
        yield (
            f"\nNot affected: {counted(len(others), 'suite')}"
            + f", {stale:,} of them stale" * bool(stale)
            + "."
        )
    if any(one["stale"] for one in affected):
        yield "`syncd eval` measures HEAD."
    if review["missing"]:
        yield f"`syncd eval --rev {review['merge_base'][:10]}` measures the base."


def _render_changes(review: Review) -> Iterator[str]:
    yield from ["\nChanges:"] * bool(review["changes"])
    for change in review["changes"]:
        reach = outline.reach(change)
        yield joined(
            "  ", paint(outline.change_title(change), bold=True), f" ({reach})" * bool(reach)
        )
        for detail in change["details"]:
            yield f"    {one_line(detail['text'], 400)}"
            yield from render_diff(detail["diff"], "      ", _MOST_DIFF_LINES)
