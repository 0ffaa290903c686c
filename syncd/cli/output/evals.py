"""Eval results, in words."""

from collections.abc import Iterator, Sequence

from syncd.base.replies.evals import Comparison, Iteration, Planned, Run, SuiteResult
from syncd.base.wording import counted, one_line, percent, points, some
from syncd.cli.console import joined, paint
from syncd.core.render.phrases import more

VERDICT_COLOURS = {"better": "green", "worse": "red", "inconclusive": None}
_MOST_RUNS_SHOWN = 10


def named(iteration: Iteration) -> str:
    return f"iteration {iteration['number']} ({iteration['short_id']})"


def figures(iteration: Iteration) -> str:
    text = f"{iteration['cases_passed']:,} of {counted(iteration['cases'], 'case')} passed"
    if iteration["pass_rate"] is not None:
        text += f", pass rate {percent(iteration['pass_rate'])}"
    if iteration["baseline_pass_rate"] is not None:
        text += f" (baseline {percent(iteration['baseline_pass_rate'])})"
    return text


def render_suite(result: SuiteResult) -> Iterator[str]:
    if iteration := result["iteration"]:
        yield joined(
            paint(result["suite"], bold=True), f": {named(iteration)}: {figures(iteration)}"
        )
        yield f"  {_work(result)}"
        yield from _render_runs(result["suite"], result["runs"])
        if not iteration["complete"]:
            waiting = iteration["cases"] - iteration["finished"] - iteration["errors"]
            parts = [f"{iteration['errors']:,} ended in an error"] * bool(iteration["errors"])
            parts += [f"{waiting:,} still to run"] * bool(waiting)
            yield paint(f"  Incomplete: of its cases, {' and '.join(parts)}.", fg="yellow")
        if comparison := result["comparison"]:
            yield joined("  ", *verdict_line(comparison))
    yield from render_trouble(result)


def render_trouble(result: SuiteResult) -> Iterator[str]:
    if trouble := result["error"]:
        kind = paint(f"error[{trouble['code']}]", fg="red", bold=True)
        yield joined(paint(result["suite"], bold=True), ": ", kind, f": {trouble['message']}")
        if trouble["hint"]:
            yield joined("  ", paint("help", fg="cyan"), f": {trouble['hint']}")


def render_plan(result: SuiteResult) -> Iterator[str]:
    name = paint(result["suite"], bold=True)
    if result["stale"]:
        calls = f", with {counted(result['calls'], 'call')}" if result["calls"] else ""
        yield joined(
            name,
            f": {counted(len(result['stale']), 'stale case')}{calls}; {result['carried_over']:,} carried over",
        )
        groups: dict[tuple[str, str], list[str]] = {}
        for one in result["stale"]:
            groups.setdefault((one["action"], one["why"]), []).append(one["case"])
        yield from (
            f"  would {action} {some(cases)}: {why}" for (action, why), cases in groups.items()
        )
    elif not result["error"]:
        yield joined(name, f": nothing is stale in {counted(result['carried_over'], 'case')}")
    yield from render_trouble(result)


def verdict_line(comparison: Comparison) -> tuple[str, ...]:
    verdict = comparison["verdict"]
    words = {
        "better": "Better than",
        "worse": "Worse than",
        "inconclusive": "Inconclusive against",
    }[verdict]
    moved = [
        f"{kind} {some(comparison[kind], 5)}"
        for kind in ("regressed", "improved", "redefined", "added", "removed")
        if comparison[kind]
    ]
    moved += [f"an old assertion now fails in {one['case']}" for one in comparison["slipped"][:3]]
    detail = "; ".join(moved) or (
        "no result changed" if comparison["paired"] else "no case can be compared"
    )
    words = "The same as" if not moved and comparison["paired"] else words
    detail += "".join(f"; {swap}" for swap in _swaps(comparison))
    return paint(
        words, fg=VERDICT_COLOURS[verdict]
    ), f" iteration {comparison['before']['number']}: {detail}."


def render_comparison(comparison: Comparison) -> Iterator[str]:
    before, after = comparison["before"], comparison["after"]
    verdict = paint(comparison["verdict"], fg=VERDICT_COLOURS[comparison["verdict"]], bold=True)
    yield joined(f"{comparison['suite']}, from {named(before)} to {named(after)}: ", verdict)
    for one in (before, after):
        passed = f"{one['assertions_passed']:,} of {counted(one['assertions_total'], 'assertion')}"
        yield f"  {one['number']}: {figures(one)}; {passed}" + (
            f"; note: {one_line(one['notes'], 60)}" if one["notes"] else ""
        )
    yield from (f"  Note that {swap}." for swap in _swaps(comparison))
    if (difference := comparison["difference"]) is not None:
        spread = ", too few to give an interval"
        if interval := comparison["interval"]:
            spread = f", 95% interval {points(interval[0])} to {points(interval[1])}"
        if before["deterministic"] and after["deterministic"]:
            spread = "; the suite is deterministic, so any regression counts"
        yield f"Difference: {points(difference)} points over {counted(comparison['paired'], 'case')}{spread}."
    changes = {change["case"]: change for change in comparison["changes"]}
    for title, cases in (
        ("Regressed", comparison["regressed"]),
        ("Improved", comparison["improved"]),
    ):
        if cases:
            yield f"\n{title}:"
        for case in cases:
            yield f"  {case}: {percent(changes[case]['before'])} to {percent(changes[case]['after'])}"
            for flip in changes[case]["flipped"]:
                way = "fails" if flip["after"] < flip["before"] else "passes"
                when = "now" if abs(flip["after"] - flip["before"]) == 1 else "more often"
                yield f"    {way} {when}: {one_line(flip['text'], 110)}"
    for change in comparison["slipped"]:
        yield f"\n{change['case']} is redefined, and what did not change in it fails more:"
        yield from (f"    {one_line(flip['text'], 110)}" for flip in change["flipped"])
    left_out = {
        kind: comparison[kind]
        for kind in ("redefined", "added", "removed", "unscored")
        if comparison[kind]
    }
    if left_out:
        yield "\nLeft out of the statistics:"
        yield from (f"  {kind}: {some(cases, 20)}" for kind, cases in left_out.items())


def render_failed_assertions(run: Run, indent: str) -> Iterator[str]:
    if run["status"] == "failed" and not run["assertion_results"]:
        yield f"{indent}It was imported with totals only, so which assertions failed is not known."
    for number, result in enumerate(run["assertion_results"], 1):
        if result["passed"] is False:
            rate = (
                f" (passed {percent(result['pass_rate'])} of repeats)"
                if result["pass_rate"]
                else ""
            )
            yield f"{indent}{number}. {one_line(result['text'])}{rate}"
            overruled = result.get("overruled")
            yield f"{indent}   " + one_line(
                f"overruled: {overruled['reason']}" if overruled else result["evidence"], 300
            )


def render_diff(diff: str | None, indent: str, most: int, advice: str = "") -> Iterator[str]:
    lines = (diff or "").splitlines()
    yield from (
        paint(indent + line, fg={"+": "green", "-": "red"}.get(line[:1])) for line in lines[:most]
    )
    yield from more(lines, most, indent + "and {} more lines" + advice)


def _swaps(comparison: Comparison) -> Iterator[str]:
    before, after = comparison["before"], comparison["after"]
    for role, old, new in (
        ("subject", before["subject"], after["subject"]),
        ("judge", before["judge"], after["judge"]),
    ):
        if old != new and (role == "subject" or (old and new)):
            yield f"the {role} differs: {one_line(old or 'unknown', 50)}, then {one_line(new or 'unknown', 50)}"


def _work(result: SuiteResult) -> str:
    if not result["stale"]:
        return "Nothing was stale."
    reached = {run["case"] for run in result["runs"] if run["status"] != "pending"}
    done: list[Planned] = [one for one in result["stale"] if one["case"] in reached]
    ran = sum(one["action"] == "run" for one in done)
    parts = [f"Ran {ran:,}"] + [f"graded {len(done) - ran:,} again"] * (len(done) > ran)
    return (
        ", ".join(
            parts + [f"carried over {result['carried_over']:,}"] * bool(result["carried_over"])
        )
        + "."
    )


def _render_runs(suite: str, runs: Sequence[Run]) -> Iterator[str]:
    errors: dict[str, list[str]] = {}
    for run in runs:
        if run["status"] == "error":
            errors.setdefault(one_line(run["error"] or "", 400), []).append(run["case"])
    for error, cases in list(errors.items())[:_MOST_RUNS_SHOWN]:
        yield joined("  ", paint("error", fg="red", bold=True), f" {some(cases, 5)}: {error}")
    failed = [run for run in runs if run["status"] == "failed"]
    for run in failed[:_MOST_RUNS_SHOWN]:
        yield joined("  ", paint("fail", fg="red"), f" {run['case']}")
        yield from render_failed_assertions(run, "    ")
    if left_out := max(len(failed) - _MOST_RUNS_SHOWN, 0) + max(len(errors) - _MOST_RUNS_SHOWN, 0):
        yield f"  and {left_out:,} more; `syncd failures {suite}` has them all"
