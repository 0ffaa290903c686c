"""Renders what `eval` did or would do, and the pieces that other views of results share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from syncd.base.wording import counted, one_line, percent, some
from syncd.cli.output.style import bold, concat, paint, paint_error
from syncd.core.engine.scores.rates import count_cases_to_run
from syncd.core.render.phrases import more_line
from syncd.core.render.trigger_scores import describe_triggers
from syncd.core.render.usage import describe_large_rises, describe_usage

if TYPE_CHECKING:
    from syncd.base.replies.evals import Comparison, Evaluated, Iteration, Run, SuiteResult

VERDICT_COLOURS = {"better": "green", "worse": "red", "inconclusive": None}

_VERDICT_WORDS = {
    "better": "Better than",
    "worse": "Worse than",
    "inconclusive": "Inconclusive against",
}
_DIFF_COLOURS = {"+": "green", "-": "red"}
_MOST_RUNS_SHOWN = 10


def render_evaluated(result: Evaluated) -> Iterator[str]:
    render = _render_dry_run if result["dry_run"] else _render_suite
    for suite in result["suites"]:
        yield from render(suite)


def render_for_hook(result: Evaluated) -> Iterator[str]:
    """Render only the suites that have news, and give one line to all that simply passed."""
    passed = []
    for suite in filter(_is_affected, result["suites"]):
        if _has_simply_passed(suite):
            passed.append(suite)
        else:
            yield from _render_suite(suite)
    if passed:
        cases = counted(sum(len(suite["runs"]) for suite in passed), "case")
        where = passed[0]["suite"] if len(passed) == 1 else counted(len(passed), "suite")
        yield f"syncd: {cases} passed in {where}."


def name_iteration(iteration: Iteration) -> str:
    return f"iteration {iteration['number']} ({iteration['short_id']})"


def format_figures(iteration: Iteration) -> str:
    text = _count_passed(iteration)
    if iteration["pass_rate"] is not None:
        text += f", pass rate {percent(iteration['pass_rate'])}"
    if iteration["baseline_pass_rate"] is not None:
        text += f" (baseline {percent(iteration['baseline_pass_rate'])})"
    return text


def summarise_iteration(iteration: Iteration) -> str:
    return f"{name_iteration(iteration)}: {format_figures(iteration)}"


def summarise_comparison(comparison: Comparison, *, has_breach: bool = False) -> str:
    """Say in one line how an iteration compares with the one before."""
    details = []
    if comparison["errored"]:
        details.append(f"an error is new in {some(comparison['errored'], 5)}")
    for kind in ("regressed", "improved", "redefined", "added", "removed"):
        if comparison[kind]:
            details.append(f"{kind} {some(comparison[kind], 5)}")
    for change in comparison["slipped"][:3]:
        details.append(f"an old assertion now fails in {change['case']}")
    details += describe_proofs(comparison)

    words = _VERDICT_WORDS[comparison["verdict"]]
    if not details and comparison["paired"]:
        words = "The same as"
        details.append("no result changed")
    elif not details:
        details.append("no case can be compared")
    details += describe_setup_changes(comparison)
    if has_breach:
        words = "Against"  # The limit decides, and it may have been broken before too.

    verdict = paint(words, fg=VERDICT_COLOURS[comparison["verdict"]])
    return concat(verdict, f" iteration {comparison['before']['number']}: {'; '.join(details)}.")


def describe_proofs(comparison: Comparison) -> Iterator[str]:
    """Say which changes are beyond chance, and which ones fresh repeats did not bear out."""
    if comparison["proven_worse"]:
        yield f"worse beyond chance in {some(comparison['proven_worse'], 5)}"
    repeated = comparison["repeated"]
    unconfirmed = [case["case"] for case in repeated if case["verdict"] == "inconclusive"]
    if unconfirmed:
        yield f"fresh repeats confirmed no change in {some(unconfirmed, 5)}"


def describe_setup_changes(comparison: Comparison) -> Iterator[str]:
    """Say so if the two iterations had different subjects or judges."""
    before = comparison["before"]
    after = comparison["after"]
    if before["subject"] != after["subject"]:
        yield _describe_change("subject", before["subject"], after["subject"])
    if before["judge"] and after["judge"] and before["judge"] != after["judge"]:
        yield _describe_change("judge", before["judge"], after["judge"])


def render_failed_assertions(run: Run, indent: str) -> Iterator[str]:
    if run["status"] == "failed" and not run["assertion_results"]:
        yield f"{indent}It was imported with totals only, so which assertions failed is not known."
    for number, result in enumerate(run["assertion_results"], 1):
        if result["passed"] is not False:
            continue
        title = f"{number}. {one_line(result['text'])}"
        if result["pass_rate"]:
            title += f" (passed {percent(result['pass_rate'])} of repeats)"
        overruling = result.get("overruled")
        why = f"overruled: {overruling['reason']}" if overruling else result["evidence"]
        yield f"{indent}{title}"
        yield f"{indent}   {one_line(why, 300)}"


def render_diff(diff: str | None, indent: str, most_lines: int, advice: str = "") -> Iterator[str]:
    lines = (diff or "").splitlines()
    for line in lines[:most_lines]:
        yield paint(indent + line, fg=_DIFF_COLOURS.get(line[:1]))
    yield from more_line(lines, most_lines, indent + "and {} more lines" + advice)


def _describe_change(role: str, old: str | None, new: str | None) -> str:
    old = one_line(old or "unknown", 50)
    new = one_line(new or "unknown", 50)
    return f"the {role} differs: {old}, then {new}"


def _is_affected(suite: SuiteResult) -> bool:
    if suite["stale"] or suite["error"]:
        return True
    # After a revert nothing is stale, and yet the commit changed the results.
    comparison = suite["comparison"]
    if not comparison:
        return False
    return bool(comparison["regressed"] or comparison["improved"] or comparison["slipped"])


def _has_simply_passed(suite: SuiteResult) -> bool:
    has_improved = suite["comparison"] and suite["comparison"]["improved"]
    if suite["error"] or suite["breaches"] or has_improved or _describe_rises(suite):
        return False
    return all(run["status"] == "passed" for run in suite["runs"])


def _render_dry_run(suite: SuiteResult) -> Iterator[str]:
    name = bold(suite["suite"])
    if suite["stale"]:
        work = counted(len(suite["stale"]), "stale case")
        if suite["calls"]:
            work += f", with {counted(suite['calls'], 'call')}"
        yield concat(name, f": {work}; {suite['carried_over']:,} carried over")
        cases_by_plan = defaultdict(list)
        for planned in suite["stale"]:
            cases_by_plan[planned["action"], planned["why"]].append(planned["case"])
        for (action, why), cases in cases_by_plan.items():
            yield f"  would {action} {some(cases)}: {why}"
    elif not suite["error"]:
        yield concat(name, f": nothing is stale in {counted(suite['carried_over'], 'case')}")
    yield from _render_error(suite)


def _render_suite(suite: SuiteResult) -> Iterator[str]:
    iteration = suite["iteration"]
    if iteration:
        yield concat(bold(suite["suite"]), f": {_summarise_progress(iteration)}")
        yield f"  {_describe_work(suite)}"
        yield from _render_spent(suite)
        if suite["selected"]:
            yield from _render_selected_runs(suite)
        else:
            yield from _render_bad_runs(suite["suite"], suite["runs"])
        if not iteration["complete"]:
            yield paint(f"  {_describe_unfinished(iteration)}", fg="yellow")
        if suite["triggers"]:
            yield f"  Triggers: {describe_triggers(suite['triggers'])}."
        yield from _render_verdict(suite)
    yield from _render_error(suite)


def _summarise_progress(iteration: Iteration) -> str:
    """Give no pass rate while cases are still to run, as it would be taken for the suite's."""
    if count_cases_to_run(iteration):
        return f"{name_iteration(iteration)}: {_count_passed(iteration)} so far"
    return summarise_iteration(iteration)


def _count_passed(iteration: Iteration) -> str:
    return f"{iteration['cases_passed']:,} of {counted(iteration['cases'], 'case')} passed"


def _render_verdict(suite: SuiteResult) -> Iterator[str]:
    breaches = suite["breaches"]
    for breach in breaches[:_MOST_RUNS_SHOWN]:
        yield concat("  ", paint("Worse", fg="red"), f": {one_line(breach['message'], 300)}")
    yield from more_line(breaches, _MOST_RUNS_SHOWN, "  and {} more that are critical")
    if suite["comparison"]:
        yield concat("  ", summarise_comparison(suite["comparison"], has_breach=bool(breaches)))
    rises = _describe_rises(suite)
    if rises:
        yield paint(f"  A large rise for each case: {rises}.", fg="yellow")


def _describe_rises(suite: SuiteResult) -> str:
    return describe_large_rises(suite["comparison"]["usage"]) if suite["comparison"] else ""


def _render_spent(suite: SuiteResult) -> Iterator[str]:
    spent = suite["spent"]
    parts = []
    for role, spend in (("subject", spent["subject"]), ("judge", spent["judge"])):
        usage = describe_usage(spend["tokens"], spend["cost"]) if spend else ""
        if usage:
            parts.append(f"the {role} {usage}")
    if parts:
        yield f"  Spent: {'; '.join(parts)}."


def _render_selected_runs(suite: SuiteResult) -> Iterator[str]:
    runs = [run for run in suite["runs"] if run["case"] in suite["selected"]]
    for run in runs:
        if run["status"] == "passed":
            yield concat("  ", paint("pass", fg="green"), f" {run['case']}")
    yield from _render_bad_runs(suite["suite"], runs)


def _render_error(suite: SuiteResult) -> Iterator[str]:
    error = suite["error"]
    if not error:
        return
    label = paint_error(f"error[{error['code']}]")
    yield concat(bold(suite["suite"]), ": ", label, f": {error['message']}")
    if error["hint"]:
        yield concat("  ", paint("help", fg="cyan"), f": {error['hint']}")


def _describe_work(suite: SuiteResult) -> str:
    if not suite["stale"]:
        return "Nothing that you named was stale." if suite["selected"] else "Nothing was stale."
    reached = {run["case"] for run in suite["runs"] if run["status"] != "pending"}
    actions = [planned["action"] for planned in suite["stale"] if planned["case"] in reached]
    parts = [f"Ran {actions.count('run'):,}"]
    if "grade" in actions:
        parts.append(f"graded {actions.count('grade'):,} again")
    if suite["carried_over"]:
        parts.append(f"carried over {suite['carried_over']:,}")
    return ", ".join(parts) + "."


def _describe_unfinished(iteration: Iteration) -> str:
    waiting = count_cases_to_run(iteration)
    parts = []
    if iteration["errors"]:
        parts.append(f"{iteration['errors']:,} ended in an error")
    if waiting:
        parts.append(f"{waiting:,} still to run")
    return f"Incomplete: of its cases, {' and '.join(parts)}."


def _render_bad_runs(suite: str, runs: Sequence[Run]) -> Iterator[str]:
    cases_by_error = defaultdict(list)
    for run in runs:
        if run["status"] == "error":
            cases_by_error[one_line(run["error"] or "", 400)].append(run["case"])
    errors = list(cases_by_error)
    for error in errors[:_MOST_RUNS_SHOWN]:
        yield concat("  ", paint_error("error"), f" {some(cases_by_error[error], 5)}: {error}")

    failures = [run for run in runs if run["status"] == "failed"]
    for run in failures[:_MOST_RUNS_SHOWN]:
        yield concat("  ", paint("fail", fg="red"), f" {run['case']}")
        yield from render_failed_assertions(run, "    ")

    left_out = len(errors[_MOST_RUNS_SHOWN:]) + len(failures[_MOST_RUNS_SHOWN:])
    if left_out:
        yield f"  and {left_out:,} more; `syncd failures {suite}` has them all"
