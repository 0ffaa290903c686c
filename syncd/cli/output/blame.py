"""Renders when a case began to fail, and what changed then."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from syncd.base.wording import one_line, percent, some
from syncd.cli.output.evals import name_iteration, render_diff, render_failed_assertions
from syncd.cli.output.style import bold, concat
from syncd.core.render.phrases import more_line

if TYPE_CHECKING:
    from syncd.base.replies.evals import Iteration
    from syncd.base.replies.reports import Blame, BlamedChange

_MOST_CHANGES = 30
_MOST_DIFF_LINES = 40


def render_blame(blame: Blame) -> Iterator[str]:
    yield concat(bold(f"{blame['suite']}/{blame['case']}"), f" {_describe_history(blame)}")
    if blame["first_failed"] and blame["passes_elsewhere"]:
        numbers = _list_numbers(blame["passes_elsewhere"])
        yield f"It passes in iteration {numbers}: on another branch, or before a revert."
    if blame["status"] == "redefined":
        yield "It was redefined at that point, so the two results are not of the same test."
    if blame["passed_over"]:
        numbers = _list_numbers(blame["passed_over"])
        yield f"Passed over, with no verdict on it: iteration {numbers}."
    if blame["first_failed"] is None:
        return

    if blame["brought_back_by"]:
        commit = _describe_commit(blame["brought_back_by"])
        yield f"That content came back at {commit}. It was first measured here:"
    yield from _render_origin(blame["first_failed"])
    yield from _render_assertions(blame)
    if blame["last_passed"]:
        yield ""
        yield from _render_changes(blame["changes"])


def _describe_history(blame: Blame) -> str:
    if blame["first_failed"] is None:
        return f"passes in {name_iteration(blame['latest'])}, so there is nothing to blame."
    failed = name_iteration(blame["first_failed"])
    if blame["passes_elsewhere"]:
        return f"has failed since {failed}, and passed in none that this was made from."
    if blame["last_passed"] is None:
        return f"has never passed. It first failed in {failed}."
    return f"began to fail in {failed}. It last passed in {name_iteration(blame['last_passed'])}."


def _list_numbers(numbers: list[int]) -> str:
    return some([str(number) for number in numbers])


def _describe_commit(version: str) -> str:
    if version.endswith("-dirty"):
        return f"{version[:10]}, with uncommitted changes"
    return version[:10]


def _render_origin(iteration: Iteration) -> Iterator[str]:
    author = iteration["author"]
    if iteration["imported"]:
        author += ", who imported it"
    facts = {
        "commit": _describe_commit(iteration["skill_version"] or ""),
        "author": author,
        "time": iteration["time"],
        "note": iteration["notes"],
    }
    for name, text in facts.items():
        if text:
            yield f"  {name:6}  {one_line(text)}"


def _render_assertions(blame: Blame) -> Iterator[str]:
    if not blame["flipped"]:
        yield "\nFailed:"
        yield from render_failed_assertions(blame["run"], "  ")
        return
    yield "\nFlipped:"
    for flip in blame["flipped"]:
        yield f"  {one_line(flip['text'])} ({percent(flip['before'])} to {percent(flip['after'])})"
        yield f"    {one_line(flip['evidence'], 300)}"


def _render_changes(changes: list[BlamedChange] | None) -> Iterator[str]:
    if changes is None:
        yield "What changed is not known: an imported iteration does not say what it ran with."
    elif not changes:
        yield (
            "No definition or input changed."
            " The subject or the judge varies, or a verdict was overruled."
        )
    else:
        yield "Changed with it:"
        for change in changes[:_MOST_CHANGES]:
            yield f"  {change['kind']} {change['name']}: {one_line(change['text'], 300)}"
            yield from render_diff(
                change["diff"], "    ", _MOST_DIFF_LINES, "; --json has them all"
            )
        yield from more_line(changes, _MOST_CHANGES, "  and {} more; --json has them all")
