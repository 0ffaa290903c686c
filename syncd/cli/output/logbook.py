"""Renders the replies of `compare`, `failures`, `feedback` and `calibrate`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from syncd.base.wording import counted, one_line, percent, points, some
from syncd.cli.output.evals import (
    VERDICT_COLOURS,
    describe_proofs,
    describe_setup_changes,
    format_figures,
    name_iteration,
    render_failed_assertions,
    summarise_iteration,
)
from syncd.cli.output.style import bold, concat, paint
from syncd.cli.output.tables import render_table
from syncd.core.render.phrases import author_name, more_line
from syncd.core.render.usage import MEASURE_NAMES, describe_changes, format_amount

if TYPE_CHECKING:
    from syncd.base.replies.evals import (
        Calibration,
        CaseChange,
        Comment,
        Comparison,
        Failure,
        Failures,
        Iteration,
    )

_MOST_DISAGREEMENTS = 10


def render_comparison(comparison: Comparison) -> Iterator[str]:
    if comparison["before"]["suite"] == comparison["after"]["suite"]:
        yield from _render_iterations(comparison)
    else:
        yield from _render_subjects(comparison)
    if comparison["difference"] is not None:
        difference = points(comparison["difference"])
        cases = counted(comparison["paired"], "case")
        yield f"Difference: {difference} points over {cases}{_describe_certainty(comparison)}."
    usage = describe_changes(comparison["usage"])
    if usage:
        yield f"For each case: {usage}."
    if comparison["errored"]:
        yield f"It now ends in an error: {some(comparison['errored'], 20)}."
    for proof in describe_proofs(comparison):
        yield f"By exact tests: {proof}."
    yield from _render_changed_cases(comparison)
    yield from _render_left_out(comparison)


def _render_subjects(comparison: Comparison) -> Iterator[str]:
    """Set the results of two subjects side by side."""
    sides = (comparison["before"], comparison["after"])
    verdict = paint(comparison["verdict"], fg=VERDICT_COLOURS[comparison["verdict"]], bold=True)
    yield concat(f"{sides[1]['suite']} against {sides[0]['suite']}: ", verdict)
    columns = {side["suite"]: _describe_side(side) for side in sides}
    rows = [
        {"": label, **{name: cells[label] for name, cells in columns.items()}}
        for label in columns[sides[0]["suite"]]
    ]
    if not any(side["judge"] for side in sides):
        rows = [row for row in rows if not row[""].startswith("judge")]
    yield from render_table(rows)


def _describe_side(iteration: Iteration) -> dict[str, str]:
    rate = iteration["pass_rate"]
    cells = {
        "subject": one_line(iteration["subject"] or "unknown", 40),
        "iteration": f"{iteration['number']} ({iteration['short_id']})",
        "cases passed": f"{iteration['cases_passed']:,} of {iteration['cases']:,}",
        "pass rate": "unknown" if rate is None else percent(rate),
    }
    for measure, name in MEASURE_NAMES.items():
        cells[name] = format_amount(measure, iteration[measure])
    return cells


def _render_iterations(comparison: Comparison) -> Iterator[str]:
    before = comparison["before"]
    after = comparison["after"]
    title = f"{comparison['suite']}, from {name_iteration(before)} to {name_iteration(after)}: "
    colour = VERDICT_COLOURS[comparison["verdict"]]
    yield concat(title, paint(comparison["verdict"], fg=colour, bold=True))

    for iteration in (before, after):
        total = counted(iteration["assertions_total"], "assertion")
        figures = f"{format_figures(iteration)}; {iteration['assertions_passed']:,} of {total}"
        note = f"; note: {one_line(iteration['notes'], 60)}" if iteration["notes"] else ""
        yield f"  {iteration['number']}: {figures}{note}"
    for change in describe_setup_changes(comparison):
        yield f"  Note that {change}."


def _describe_certainty(comparison: Comparison) -> str:
    if comparison["before"]["deterministic"] and comparison["after"]["deterministic"]:
        return "; the suite is deterministic, so any regression counts"
    if not comparison["interval"]:
        return ", too few to give an interval"
    low, high = comparison["interval"]
    return f", 95% interval {points(low)} to {points(high)}"


def _render_changed_cases(comparison: Comparison) -> Iterator[str]:
    changes = {change["case"]: change for change in comparison["changes"]}
    for kind in ("regressed", "improved"):
        if comparison[kind]:
            yield f"\n{kind.capitalize()}:"
        for case in comparison[kind]:
            yield from _render_case_change(changes[case])
    for change in comparison["slipped"]:
        yield f"\n{change['case']} is redefined, and what did not change in it fails more:"
        for flip in change["flipped"]:
            yield f"    {one_line(flip['text'], 110)}"


def _render_case_change(change: CaseChange) -> Iterator[str]:
    yield f"  {change['case']}: {percent(change['before'])} to {percent(change['after'])}"
    for flip in change["flipped"]:
        verb = "fails" if flip["after"] < flip["before"] else "passes"
        when = "now" if abs(flip["after"] - flip["before"]) == 1 else "more often"
        yield f"    {verb} {when}: {one_line(flip['text'], 110)}"


def _render_left_out(comparison: Comparison) -> Iterator[str]:
    lines = []
    for kind in ("redefined", "added", "removed", "unscored"):
        if comparison[kind]:
            lines.append(f"  {kind}: {some(comparison[kind], 20)}")
    if comparison["redefined"]:
        lines.append("  Assertions that a redefined case kept do count for the verdict.")
    if lines:
        yield "\nLeft out of the statistics:"
        yield from lines


def render_failures(page: Failures) -> Iterator[str]:
    yield f"{page['suite']}: {summarise_iteration(page['iteration'])}"
    for run in page["failures"] + page["commented"]:
        yield ""
        yield from _render_failure(run)
    if page["next_offset"] is not None:
        total = page["total"] + page["total_commented"]
        yield f"\nThere are {total:,} in all; --offset {page['next_offset']} shows more."


def _render_failure(run: Failure) -> Iterator[str]:
    outcome: str = run["status"]
    if outcome == "failed":
        outcome = f"pass rate {percent(run['pass_rate'] or 0)}"
    yield concat(bold(run["run_id"]), f": {outcome}")
    facts = {"prompt": run["prompt"], "output": run["output"], "error": run["error"]}
    for name, text in facts.items():
        if text:
            yield f"  {name}: {one_line(text, 300)}"
    yield from render_failed_assertions(run, "  ")
    for comment in run["feedback"]:
        source = author_name(comment["author"])
        if comment["run"] != run["run_id"]:
            source += f", on {comment['run']}"
        yield f"  feedback from {source}: {one_line(comment['comment'], 500)}"
    if run["transcript_ref"]:
        yield f"  transcript: {run['transcript'] or 'not in this clone'}"


def render_comment(comment: Comment) -> Iterator[str]:
    yield f"Recorded feedback on {comment['run']}."
    if comment["verdict"]:
        yield f"Your verdict is a {comment['verdict']}: {one_line(comment['assertion'] or '')}"


def render_calibration(calibration: Calibration) -> Iterator[str]:
    if calibration["labels"]:
        yield from _render_agreement(calibration)

    disagreements = calibration["disagreements"]
    for disagreement in disagreements[:_MOST_DISAGREEMENTS]:
        verdict = "fail" if disagreement["label"] == "pass" else "pass"
        yield f"false {verdict}: {disagreement['id']}: {one_line(disagreement['assertion'], 90)}"
    yield from more_line(disagreements, _MOST_DISAGREEMENTS, "and {} more; --json lists them all")

    errors = calibration["errors"]
    if errors:
        first = one_line(errors[0], 300)
        warning = f"Left out, with no verdict: {len(errors):,}. The first is {first}"
        yield paint(warning, fg="yellow")


def _render_agreement(calibration: Calibration) -> Iterator[str]:
    if calibration["source"] == "recorded":
        lead = "The file's own verdicts agree"
    else:
        lead = f"The judge {calibration['judge']} agrees"
    agreed = calibration["agreed"]
    total = calibration["labels"]
    yield f"{lead} with {agreed:,} of {counted(total, 'label')} ({percent(agreed / total)})."
    yield f"  false passes  {calibration['false_passes']:,}"
    yield f"  false fails   {calibration['false_fails']:,}"
    if calibration["kappa"] is None:
        yield "  kappa         undefined, as every verdict is the same"
    else:
        yield f"  kappa         {calibration['kappa']:.2f}"
