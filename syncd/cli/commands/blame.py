from collections.abc import Iterator

import click

from syncd.base.replies.evals import Iteration
from syncd.base.replies.reports import Blame
from syncd.base.wording import one_line, percent, some
from syncd.cli.console import Console, joined, paint, with_console
from syncd.cli.output.evals import named, render_diff, render_failed_assertions
from syncd.core.render.phrases import more

_MOST_CHANGES = 30
_MOST_DIFF_LINES = 40


@click.command("blame")
@click.argument("case", metavar="SUITE/CASE")
@with_console
def blame_command(console: Console, case: str) -> None:
    """Find when a case began to fail, and what changed then."""
    console.emit(console.call("blame", case=case), _render)


def _render(blame: Blame) -> Iterator[str]:
    name = paint(f"{blame['suite']}/{blame['case']}", bold=True)
    passed, failed = blame["last_passed"], blame["first_failed"]
    if failed is None:
        yield joined(name, f" passes in {named(blame['latest'])}, so there is nothing to blame.")
    elif elsewhere := blame["passes_elsewhere"]:
        yield joined(
            name, f" has failed since {named(failed)}, and passed in none that this was made from."
        )
        yield f"It passes in iteration {some([str(one) for one in elsewhere])}: on another branch, or before a revert."
    elif passed is None:
        yield joined(name, f" has never passed. It first failed in {named(failed)}.")
    else:
        yield joined(name, f" began to fail in {named(failed)}. It last passed in {named(passed)}.")
    if blame["status"] == "redefined":
        yield "It was redefined at that point, so the two results are not of the same test."
    if blame["passed_over"]:
        yield f"Passed over, with no verdict on it: iteration {some([str(one) for one in blame['passed_over']])}."
    if failed is None:
        return
    if version := blame["brought_back_by"]:
        yield f"That content came back at {_commit(version)}. It was first measured here:"
    yield from _render_origin(failed)
    yield "\nFlipped:" if blame["flipped"] else "\nFailed:"
    for flip in blame["flipped"]:
        yield f"  {one_line(flip['text'])} ({percent(flip['before'])} to {percent(flip['after'])})"
        yield f"    {one_line(flip['evidence'], 300)}"
    if not blame["flipped"]:
        yield from render_failed_assertions(blame["run"], "  ")
    if passed:
        yield from _render_changes(blame)


def _commit(version: str) -> str:
    return version[:10] + ", with uncommitted changes" * version.endswith("-dirty")


def _render_origin(iteration: Iteration) -> Iterator[str]:
    commit = _commit(iteration["skill_version"] or "")
    author = iteration["author"] + ", who imported it" * iteration["imported"]
    facts = {
        "commit": commit,
        "author": author,
        "time": iteration["time"],
        "note": iteration["notes"],
    }
    yield from (f"  {name:6}  {one_line(text)}" for name, text in facts.items() if text)


def _render_changes(blame: Blame) -> Iterator[str]:
    changes = blame["changes"]
    if changes is None:
        yield "\nWhat changed is not known: an imported iteration does not say what it ran with."
        return
    if not changes:
        yield "\nNo definition or input changed. The subject or the judge varies, or a verdict was overruled."
        return
    yield "\nChanged with it:"
    for change in changes[:_MOST_CHANGES]:
        yield f"  {change['kind']} {change['name']}: {one_line(change['text'], 300)}"
        yield from render_diff(change["diff"], "    ", _MOST_DIFF_LINES, "; --json has them all")
    yield from more(changes, _MOST_CHANGES, "  and {} more; --json has them all")
