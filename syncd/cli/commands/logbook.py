from collections.abc import Iterator
from typing import Any

import click

from syncd.base.replies.evals import Calibration, Comment, Failures
from syncd.base.wording import counted, one_line, percent
from syncd.cli.console import Console, joined, paint, with_console
from syncd.cli.interrupts import interruptible
from syncd.cli.output.evals import figures, named, render_comparison, render_failed_assertions
from syncd.cli.output.progress import progress_bar
from syncd.core.render.phrases import more, person

_MOST_DISAGREEMENTS_SHOWN = 10


@click.command("compare")
@click.argument("suite")
@click.argument("before", metavar="[A]", required=False)
@click.argument("after", metavar="[B]", required=False)
@with_console
def compare_command(console: Console, **arguments: Any) -> None:
    """Compare two iterations of SUITE, case by case.

    A and B are numbers, ids or revisions. By default B is the present iteration, and A the one before it.
    """
    console.emit(console.call("compare", **arguments), render_comparison)


@click.command("failures")
@click.argument("suite")
@click.option(
    "--iteration",
    metavar="N",
    help="A number, an id or a revision. The default is the present one.",
)
@click.option("--limit", metavar="N", default=50, help="The most runs to show.")
@click.option("--offset", metavar="N", default=0, help="How many runs to pass over.")
@with_console
def failures_command(console: Console, **arguments: Any) -> None:
    """Show the failing runs, with evidence, feedback and transcripts."""
    console.emit(console.call("failures", **arguments), _render_failures)


def _render_failures(result: Failures) -> Iterator[str]:
    yield f"{result['suite']}: {named(result['iteration'])}: {figures(result['iteration'])}"
    for run in result["failures"]:
        rate = "error" if run["pass_rate"] is None else f"pass rate {percent(run['pass_rate'])}"
        yield joined("\n", paint(run["run_id"], bold=True), f": {rate}")
        facts = {"prompt": run["prompt"], "output": run["output"], "error": run["error"]}
        yield from (f"  {name}: {one_line(text, 300)}" for name, text in facts.items() if text)
        yield from render_failed_assertions(run, "  ")
        for comment in run["feedback"]:
            earlier = "" if comment["run"] == run["run_id"] else f", on {comment['run']}"
            yield f"  feedback from {person(comment['author'])}{earlier}: {one_line(comment['comment'], 500)}"
        if run["transcript_ref"]:
            yield f"  transcript: {run['transcript'] or 'not in this clone'}"
    if result["next_offset"] is not None:
        yield f"\nThere are {result['total']:,} in all; --offset {result['next_offset']} shows more."


@click.command("feedback")
@click.argument("run")
@click.argument("text")
@click.option(
    "--verdict",
    type=click.Choice(["pass", "fail"]),
    help="Your own verdict, which replaces the recorded one.",
)
@click.option(
    "--assertion",
    metavar="N",
    help="Which assertion, by its number or its words, if there are several.",
)
@click.option("--repeat", metavar="N", type=int, help="Which repeat, if there are several.")
@with_console
def feedback_command(console: Console, **arguments: Any) -> None:
    """Comment on a RUN, or overrule one of its verdicts.

    RUN is SUITE/CASE for the present iteration, or SUITE/CASE@ITERATION. With --verdict, TEXT is your reason.
    """
    console.emit(console.call("feedback", **arguments), _render_comment)


def _render_comment(comment: Comment) -> Iterator[str]:
    yield f"Recorded feedback on {comment['run']}."
    if comment["verdict"]:
        yield f"Your verdict is a {comment['verdict']}: {one_line(comment['assertion'] or '')}"


@click.command("calibrate")
@click.argument("labels", required=False)
@click.option(
    "--judge", metavar="MODEL", help="Ask this model, even if LABELS has verdicts of its own."
)
@with_console
def calibrate_command(console: Console, labels: str | None, judge: str | None) -> None:
    """Measure how far the judge agrees with people.

    The labels are those given with `syncd feedback --verdict`, or those in the file LABELS: CSV, JSON or JSON Lines.
    Exits 1 if some could not be judged.
    """
    with interruptible(console), progress_bar(console) as progress:
        result = console.call(
            "calibrate",
            labels=labels and console.from_folder(labels),
            judge=judge,
            _progress=progress,
        )
    console.emit(result, _render_calibration)
    console.exit_code = int(bool(result["errors"]))


def _render_calibration(result: Calibration) -> Iterator[str]:
    who = (
        "The file's own verdicts agree"
        if result["source"] == "recorded"
        else f"The judge {result['judge']} agrees"
    )
    if total := result["labels"]:
        yield f"{who} with {result['agreed']:,} of {counted(total, 'label')} ({percent(result['agreed'] / total)})."
        yield f"  false passes  {result['false_passes']:,}"
        yield f"  false fails   {result['false_fails']:,}"
        kappa = (
            "undefined, as every verdict is the same"
            if result["kappa"] is None
            else f"{result['kappa']:.2f}"
        )
        yield f"  kappa         {kappa}"
    for one in result["disagreements"][:_MOST_DISAGREEMENTS_SHOWN]:
        yield f"false {'fail' if one['label'] == 'pass' else 'pass'}: {one['id']}: {one_line(one['assertion'], 90)}"
    yield from more(
        result["disagreements"], _MOST_DISAGREEMENTS_SHOWN, "and {} more; --json lists them all"
    )
    if errors := result["errors"]:
        yield paint(
            f"Left out, with no verdict: {len(errors):,}. The first is {one_line(errors[0], 300)}",
            fg="yellow",
        )
