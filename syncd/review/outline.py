"""What a review says, in plain words, for both its text and its Markdown."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Iteration, Run
from syncd.base.replies.reviews import Change, GateReview, Override, Review, SuiteReview, WalkReview
from syncd.base.wording import counted, percent, points, some
from syncd.core.render.phrases import person

TITLES = {
    "worse": "Worse",
    "attention": "Needs attention",
    "better": "Better",
    "clear": "Nothing to flag",
}


class Point(NamedTuple):
    label: str
    text: str
    reasons: tuple[str, ...] = ()


def headline(review: Review) -> str:
    comparisons = review["suites"].values()
    affected = [one for one in review["results"] if one["affected"]]
    numbers = {
        "case regressed": sum(len(one["regressed"]) + len(one["slipped"]) for one in comparisons),
        "case improved": sum(len(one["improved"]) for one in comparisons),
        "check weakened": len(review["weakened"]),
        "error added": sum(one["severity"] == "error" for one in review["diagnostics"]),
        "warning added": sum(one["severity"] == "warning" for one in review["diagnostics"]),
        "suite not measured": sum(
            bool(one["stale"]) or one["suite"] in review["missing"] for one in affected
        ),
    }
    parts = [
        f"{counted(number, what.split()[0])} {what.partition(' ')[2]}"
        for what, number in numbers.items()
        if number
    ]
    changed = (
        counted(len(review["changes"]), "definition") if review["changes"] else "No definition"
    )
    if not parts:
        parts = [_of_results(review, affected)] if review["changes"] or affected else []
    return f"{changed} changed" + (f"; {', '.join(parts)}." if parts else ".")


def _of_results(review: Review, affected: list[SuiteReview]) -> str:
    if not affected:
        return "that changes no suite's results"
    is_compared = any(one["suite"] in review["suites"] for one in affected)
    return (
        "no result that can be compared changed"
        if is_compared
        else "there are no earlier results to compare"
    )


def attention(review: Review) -> list[list[Point]]:
    """In groups, the gravest first."""
    affected = [one for one in review["results"] if one["affected"]]
    unmeasured = review["results"] if "stale" in review["failed"] else affected
    return [
        [
            point
            for one in affected
            for point in _regressions(one, review["suites"].get(one["suite"]))
        ],
        [
            Point(
                f"New {one['severity']}",
                f"{one['file']}:{one['line']}: {one['message']}",
                (one["hint"],),
            )
            for one in sorted(review["diagnostics"], key=lambda one: one["severity"])
        ],
        [
            Point("Weakened", f"{one['kind']} {one['name']}: {one['text']}")
            for one in review["weakened"]
        ],
        [
            point
            for one in affected
            for point in _new_failures(one, review["suites"].get(one["suite"]))
        ],
        [
            Point("Not measured", f"suite {one['suite']}: {one['stale']}", _errors(one))
            for one in unmeasured
            if one["stale"]
        ],
        [
            Point(
                "Not compared",
                f"suite {name} lacks results for the base, {review['merge_base'][:10]}",
            )
            for name in review["missing"]
        ],
        [
            Point("Unverified", f"suite {one['suite']}: its results came from a fork")
            for one in affected
            if one["unverified"]
        ],
        [Point("Gate not passed", gate_words(one)) for one in review["gates"] if not one["passed"]],
        [Point("Overridden", override_words(one)) for one in overrulings(review)],
    ]


def overrulings(review: Review) -> list[Override]:
    """Stopping a walk and setting its state are everyday acts, and need no attention."""
    return [one for one in review["overrides"] if one["kind"] not in ("stop", "state")]


def failing_uncompared(one: SuiteReview, comparison: Comparison | None) -> list[Run]:
    """A new or reworded case that fails is in no statistic."""
    if comparison is None:
        return one["failing"]
    uncompared = {*comparison["added"], *comparison["redefined"]} - {
        change["case"] for change in comparison["slipped"]
    }
    return [run for run in one["failing"] if run["case"] in uncompared]


def suite_row(one: SuiteReview, comparison: Comparison | None) -> list[str]:
    """The suite, its base, its head, the change and the verdict."""
    change, verdict = (
        "",
        "stale" if one["stale"] else "new" if one["before"] is None else "unchanged",
    )
    if comparison and one["affected"]:
        verdict = comparison["verdict"]
        if (difference := comparison["difference"]) is not None:
            change = f"{points(difference)} points"
        if (interval := comparison["interval"]) and not comparison["after"]["deterministic"]:
            change += f" ({points(interval[0])} to {points(interval[1])})"
        moved = [
            f"{len(comparison[kind]):,} {kind}"
            for kind in ("regressed", "improved", "redefined", "added", "removed")
            if comparison[kind]
        ]
        verdict = (
            "no change"
            if verdict == "inconclusive" and not moved and comparison["paired"]
            else verdict
        )
        change = ", ".join(filter(None, [change, *moved]))
    elif verdict == "new":
        verdict = "not compared"
    notes = ["incomplete"] * bool(one["stale"] and verdict != "stale") + ["unverified"] * one[
        "unverified"
    ]
    return [
        one["suite"],
        _standing(one["before"]),
        _standing(one["after"]),
        change,
        ", ".join([verdict, *notes]),
    ]


def moves(comparison: Comparison) -> Iterator[Point]:
    for change in comparison["changes"]:
        flips = tuple(
            f"{'fails' if one['after'] < one['before'] else 'passes'}: {one['text']}"
            for one in change["flipped"]
        )
        before, after = change["before"], change["after"]
        way = "Regressed" if after < before else "Improved" if after > before else "Shifted"
        yield Point(
            way,
            f"{comparison['suite']}/{change['case']}, {percent(before)} to {percent(after)}",
            flips,
        )


def change_title(change: Change) -> str:
    what = change["name"] if change["kind"] == "config" else f"{change['kind']} {change['name']}"
    how = {
        "added": "is new",
        "removed": "is removed",
        "broken": "is broken",
        "mended": "can be used again",
    }
    return f"{what} {how.get(change['change'], '')}".strip()


def reach(change: Change) -> str:
    return (
        f"affects {some([one.replace(':', ' ') for one in change['affects']], 6)}"
        if change["affects"]
        else ""
    )


def walk_words(walk: WalkReview) -> str:
    where = f" at {walk['step']}" if walk["step"] else ""
    failures = f", after {counted(walk['failures'], 'failure')}" if walk["failures"] else ""
    why = f": {walk['why']}" if walk["status"] in ("blocked", "escalated", "waiting") else ""
    return (
        f"{walk['path']} in {walk['project']} is {walk['status']}{where}{failures}{why}"
        + " (unverified)" * walk["unverified"]
    )


def gate_words(gate: GateReview) -> str:
    return (
        f"{gate['path']}/{gate['step']}, evaluation {gate['number']}: {gate['summary']}"
        + " (unverified)" * gate["unverified"]
    )


def override_words(one: Override) -> str:
    return f"{person(one['author'])} {one['what']}" + (
        f" ({one['reason']})" if one["reason"] else ""
    )


def _standing(iteration: Iteration | None) -> str:
    if iteration is None or iteration["pass_rate"] is None:
        return "no results"
    return f"{percent(iteration['pass_rate'])}, {iteration['cases_passed']:,}/{iteration['cases']:,} cases"


def _regressions(one: SuiteReview, comparison: Comparison | None) -> Iterator[Point]:
    if comparison is None:
        return
    for change in comparison["changes"] + comparison["slipped"]:
        if change["case"] in comparison["regressed"] or change in comparison["slipped"]:
            broken = tuple(
                f"{flip['text']}: {flip['evidence']}"
                for flip in change["flipped"]
                if flip["after"] < flip["before"]
            )
            yield Point(
                "Regressed",
                f"{one['suite']}/{change['case']}, {percent(change['before'])} to {percent(change['after'])}",
                broken,
            )


def _new_failures(one: SuiteReview, comparison: Comparison | None) -> Iterator[Point]:
    for run in failing_uncompared(one, comparison):
        if run["status"] == "failed":
            yield Point("Fails", f"{one['suite']}/{run['case']}", _evidence(run))


def _evidence(run: Run) -> tuple[str, ...]:
    return tuple(
        f"{one['text']}: {one['evidence']}"
        for one in run["assertion_results"]
        if one["passed"] is False
    )


def _errors(one: SuiteReview) -> tuple[str, ...]:
    return tuple(dict.fromkeys(run["error"] for run in one["failing"] if run["error"]))[:1]
