"""Renders one run of a case, for `show SUITE/CASE`."""

from collections.abc import Iterator

from syncd.base.replies.core import Shown
from syncd.base.replies.evals import AssertionResult, ShownAttempt
from syncd.base.wording import one_line, percent, some
from syncd.cli.output.evals import name_iteration
from syncd.cli.output.style import bold, concat, paint, paint_error, paint_status
from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.phrases import author_name
from syncd.core.render.trajectories import render_trajectory
from syncd.core.render.usage import describe_usage


def render_run(shown: Shown) -> Iterator[str]:
    run = shown["definition"]
    where = f" in {name_iteration(run['iteration'])}"
    if run["status"] == "failed" and run["pass_rate"] is not None:
        where += f", pass rate {percent(run['pass_rate'])}"
    yield concat(bold(run["run_id"]), ": ", paint_status(run["status"]), where)
    if run["prompt"]:
        yield from _render_block("Prompt", run["prompt"])
    for attempt in run["attempts"]:
        if len(run["attempts"]) > 1 or attempt["baseline"] or run["repeats"] > 1:
            yield ""
            yield _render_heading(attempt, run["repeats"])
        yield from _render_attempt(attempt)
    for comment in run["feedback"]:
        title = f"Feedback from {author_name(comment['author'])}"
        yield from _render_block(title, comment["comment"])


def _render_heading(attempt: ShownAttempt, repeats: int) -> str:
    title = "Baseline" if attempt["baseline"] else "With the directives"
    if repeats > 1:
        title = "Baseline, repeat" if attempt["baseline"] else "Repeat"
        title += f" {attempt['repeat']} of {repeats}"
    return concat(bold(f"== {title}"), ": ", paint_status(attempt["status"]))


def _render_attempt(attempt: ShownAttempt) -> Iterator[str]:
    if attempt["trajectory"]:
        trajectory = decode_trajectory(attempt["trajectory"])
        messages = [step for step in trajectory.steps if step.source != "system"]
        # One prompt and its answer are shown anyway.
        if any(trajectory.list_calls()) or len(messages) > 2:
            yield from _render_block("Trajectory", "\n".join(render_trajectory(trajectory)))
    if attempt["thinking"]:
        yield from _render_block("Thinking", attempt["thinking"])
    if attempt["output"] is not None:
        yield from _render_block("Output", attempt["output"] or "(empty)")
    elif attempt["transcript_ref"]:
        yield "Output: its transcript is not in this clone"
    if attempt["files"]:
        yield f"Wrote: {some(attempt['files'], 20)}"
    if attempt["removed"]:
        yield f"Removed: {some(attempt['removed'], 20)}"

    if attempt["assertion_results"]:
        yield "Verdicts:"
    elif attempt["error"]:
        yield from _render_block("Error", attempt["error"])
    for number, result in enumerate(attempt["assertion_results"], 1):
        yield from _render_verdict(number, result)

    subject = describe_usage(attempt["token_count"], attempt["cost"])
    judge = describe_usage(attempt["judge_tokens"], attempt["judge_cost"])
    for role, usage in (("Subject", subject), ("Judge", judge)):
        if usage:
            yield f"{role}: {usage}"


def _render_verdict(number: int, result: AssertionResult) -> Iterator[str]:
    if result["passed"] is None:
        word = paint_error("error")
    elif result["passed"]:
        word = paint("pass", fg="green")
    else:
        word = paint("fail", fg="red")
    yield concat(f"  {number}. ", word, f" {one_line(result['text'])}")
    for line in result["evidence"].splitlines():
        yield f"     {line}"
    if "overruled" in result:
        overruling = result["overruled"]
        yield f"     overruled by {author_name(overruling['author'])}: {overruling['reason']}"


def _render_block(title: str, text: str) -> Iterator[str]:
    yield f"{title}:"
    for line in text.splitlines():
        yield f"  {line}".rstrip()
