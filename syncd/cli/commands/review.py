"""The commands on a branch: review and waive."""

from typing import Any

import click

from syncd.base.replies.reviews import Review
from syncd.cli.console import Console
from syncd.cli.options import complete_words, format_option, with_console
from syncd.cli.output.review import render_review, render_waiver
from syncd.cli.values import omit_unset
from syncd.operations import registry


@click.command("review")
@click.argument("base", required=False)
@format_option("markdown", "json", help_text="How to print it.")
@click.option(
    "--fail-on",
    metavar="WHAT",
    multiple=True,
    shell_complete=complete_words(
        "worse", "regressed", "stale", "untested", "waived", "weakened", "none"
    ),
    help="Exit 1 on any of worse (the default), regressed, stale, untested, waived and weakened,"
    " with commas between; or on none.",
)
@click.option(
    "--verify", is_flag=True, help="Run the criteria that are marked `recheck` again, at HEAD."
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
def review_command(console: Console, output_format: str, **arguments: Any) -> None:
    """Show what this branch did to the definitions and their results.

    Compares HEAD with the commit at which it left BASE, by default the main branch. Runs no eval.
    """
    if output_format == "json":
        console.as_json = True
    review = console.ask(registry.review, **omit_unset(arguments))
    console.emit(review, _render_markdown if output_format == "markdown" else render_review)
    console.fail_if(review["failed"])

    if review["scorecard"]:
        console.tell(f"Committed the scorecards as {review['scorecard'][:10]}.")
    elif arguments["commit"]:
        console.tell("No scorecard needs a change.")
    comment = review["comment"]
    if comment:
        console.tell(
            f"The comment on request {comment['request']} was {comment['action']}: {comment['url']}"
        )


@click.command("waive")
@click.argument("base", required=False)
@click.option("--reason", required=True, metavar="TEXT", help="Why no walk is needed.")
@with_console
def waive_command(console: Console, **arguments: Any) -> None:
    """Let the files that no walk covers go without one.

    It is for a person, and holds for what HEAD has now, against BASE or else the main branch. A
    review then says who waived what, and why.
    """
    console.emit(console.ask(registry.waive, **arguments), render_waiver)


def _render_markdown(review: Review) -> list[str]:
    from syncd.review.markdown import render_comment

    return render_comment(review).split("\n")
