"""The points that a review lists: what needs attention, and the cases that moved."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import CaseChange, Comparison
from syncd.base.replies.reviews import Review, StrayPin, Untested
from syncd.base.wording import percent, some
from syncd.core.render.changes import describe_weakening
from syncd.core.render.phrases import author_name
from syncd.core.render.usage import describe_large_rises
from syncd.review.verdict import (
    list_affected_suites,
    list_broken_rechecks,
    list_costlier_suites,
    list_fallen_cases,
    list_notable_overrides,
    list_uncompared_failures,
)
from syncd.review.walk_outline import describe_gate, describe_override, describe_recheck

UNTESTED_TITLE = "New, and not tested in full"
# More than these, as when a library is added, would bury the walks and the results.
_MOST_NEW_AND_UNTESTED = 8
# These keys are not written in any file, so their names would tell a reader nothing.
_SKILL_PARTS = {
    "skill_front_matter": "skill's front matter",
    "skill_executables": "skill's file modes",
}


class Point(NamedTuple):
    """One item of a list, such as "Regressed: s/a, 100% to 0%", with the reasons under it."""

    label: str
    text: str
    reasons: tuple[str, ...] = ()


def group_attention_points(review: Review) -> list[list[Point]]:
    """Return what needs attention, in groups, the gravest first."""
    groups = [
        _list_unwalked_files(review),
        _list_broken_rechecks(review),
        _list_breaches(review),
        _list_new_errors(review),
        _list_regressions(review),
        _list_slides(review),
        _list_rises(review),
        _list_new_diagnostics(review),
        _list_weakenings(review),
        _list_waivers(review),
        _list_new_failures(review),
        _list_unmeasured_suites(review),
        _list_uncompared_suites(review),
        _list_unverified_suites(review),
        _list_stray_pins(review),
        _list_open_gates(review),
        _list_overrides(review),
        _list_untested_changes(review),
    ]
    return [list(group) for group in groups]


def describe_untested_batch(review: Review) -> list[str]:
    """Describe each definition that the point on many new, untested ones stands for."""
    return [_describe_untested(change) for change in _find_untested_batch(review).values()]


def list_moved_cases(comparison: Comparison) -> Iterator[Point]:
    for change in comparison["changes"]:
        if change["after"] < change["before"]:
            label = "Regressed"
        elif change["after"] > change["before"]:
            label = "Improved"
        else:
            label = "Shifted"
        flips = []
        for flip in change["flipped"]:
            verb = "fails" if flip["after"] < flip["before"] else "passes"
            flips.append(f"{verb}: {flip['text']}")
        yield Point(label, _describe_case_change(comparison["suite"], change), tuple(flips))


def _list_breaches(review: Review) -> Iterator[Point]:
    for suite in review["results"]:
        for breach in suite["breaches"]:
            yield Point("Limit broken", f"suite {suite['suite']}: {breach['message']}")


def _list_new_errors(review: Review) -> Iterator[Point]:
    for name, comparison in review["suites"].items():
        errored = comparison["errored"]
        if errored:
            yield Point("New error", f"suite {name}: {some(errored)} ran at the base")


def _list_slides(review: Review) -> Iterator[Point]:
    for suite in review["results"]:
        slide = suite["slide"]
        if slide:
            rates = [percent(rate) for rate in slide["pass_rates"]]
            fall = f"from {rates[0]} to {rates[-1]} since {slide['since'][:10]}"
            steps = f"step by step, with this branch last: {', '.join(rates)}"
            yield Point("Slide", f"suite {suite['suite']} has slid {fall}", (steps,))


def _list_rises(review: Review) -> Iterator[Point]:
    for comparison in list_costlier_suites(review):
        rises = describe_large_rises(comparison["usage"])
        yield Point("Costlier", f"suite {comparison['suite']}, for each case: {rises}")


def _list_regressions(review: Review) -> Iterator[Point]:
    for suite in list_affected_suites(review):
        comparison = review["suites"].get(suite["suite"])
        if comparison is None:
            continue
        repeats = {case["case"]: case["repeats"] for case in comparison["repeated"]}
        for change in list_fallen_cases(comparison):
            text = _describe_case_change(suite["suite"], change)
            if change["case"] in repeats:
                text += f", confirmed by {repeats[change['case']]:,} fresh repeats"
            broken = [flip for flip in change["flipped"] if flip["after"] < flip["before"]]
            reasons = tuple(f"{flip['text']}: {flip['evidence']}" for flip in broken)
            yield Point("Regressed", text, reasons)


def _list_unwalked_files(review: Review) -> Iterator[Point]:
    for entry in review["unwalked"]:
        yield Point("Not walked", f"{entry['file']}: {entry['why']}")


def _list_broken_rechecks(review: Review) -> Iterator[Point]:
    for recheck in list_broken_rechecks(review):
        yield Point("Recheck", describe_recheck(recheck), (recheck["evidence"] or "",))


def _list_waivers(review: Review) -> Iterator[Point]:
    files_by_waiver: dict[tuple[str, str], list[str]] = {}
    for entry in review["waived"]:
        files_by_waiver.setdefault((entry["author"], entry["reason"]), []).append(entry["file"])
    for (author, reason), files in files_by_waiver.items():
        yield Point("Waived", f"{author_name(author)} waived {some(files)}", (reason,))


def _list_new_diagnostics(review: Review) -> Iterator[Point]:
    for diagnostic in sorted(review["diagnostics"], key=lambda diagnostic: diagnostic["severity"]):
        text = f"{diagnostic['file']}:{diagnostic['line']}: {diagnostic['message']}"
        yield Point(f"New {diagnostic['severity']}", text, (diagnostic["hint"],))


def _list_weakenings(review: Review) -> Iterator[Point]:
    for weakening in review["weakened"]:
        yield Point("Weakened", describe_weakening(weakening))


def _list_new_failures(review: Review) -> Iterator[Point]:
    for suite in list_affected_suites(review):
        for run in list_uncompared_failures(review, suite):
            if run["status"] != "failed":
                continue
            failed = [result for result in run["assertion_results"] if result["passed"] is False]
            reasons = tuple(f"{result['text']}: {result['evidence']}" for result in failed)
            yield Point("Fails", f"{suite['suite']}/{run['case']}", reasons)


def _list_unmeasured_suites(review: Review) -> Iterator[Point]:
    # A suite that the branch does not affect is listed only if it makes the review fail.
    suites = review["results"] if "stale" in review["failed"] else list_affected_suites(review)
    for suite in suites:
        if suite["stale"]:
            errors = tuple(run["error"] for run in suite["failing"] if run["error"])
            yield Point("Not measured", f"suite {suite['suite']}: {suite['stale']}", errors[:1])


def _list_uncompared_suites(review: Review) -> Iterator[Point]:
    base = review["merge_base"][:10]
    for name in review["missing"]:
        yield Point("Not compared", f"suite {name} lacks results for the base, {base}")


def _list_unverified_suites(review: Review) -> Iterator[Point]:
    for suite in list_affected_suites(review):
        if suite["unverified"]:
            yield Point("Unverified", f"suite {suite['suite']}: its results came from a fork")


def _list_untested_changes(review: Review) -> Iterator[Point]:
    batch = _find_untested_batch(review)
    for change in sorted(review["untested"], key=lambda change: not change["is_guidance"]):
        if (change["kind"], change["name"]) not in batch:
            yield Point("Not tested", _describe_untested(change))
    if batch:
        yield Point("Not tested", f"parts of {len(batch):,} new definitions, listed below")


def _find_untested_batch(review: Review) -> dict[tuple[str, str], Untested]:
    """Return the new, untested definitions that need no attention, if there are many."""
    added = {
        (change["kind"], change["name"])
        for change in review["changes"]
        if change["change"] == "added"
    }
    batch = {}
    for change in review["untested"]:
        key = (change["kind"], change["name"])
        if key in added and not change["is_guidance"]:
            batch[key] = change
    return batch if len(batch) > _MOST_NEW_AND_UNTESTED else {}


def _describe_untested(change: Untested) -> str:
    return f"{change['kind']} {change['name']}: {_explain_untested(change)}"


def _explain_untested(change: Untested) -> str:
    suites = change["suites"]
    if not suites:
        return "no suite uses it"
    subject = f"suite {suites[0]} does" if len(suites) == 1 else f"suites {some(suites, 3)} do"
    parts = [_SKILL_PARTS.get(part, part) for part in change["parts"]]
    return f"{subject} not exercise its {some(parts)}"


def _list_stray_pins(review: Review) -> Iterator[Point]:
    for pin in review["stray_pins"]:
        reasons = tuple(map(describe_weakening, pin["weakened"]))
        yield Point("Other definitions", _describe_stray_pin(pin), reasons)


def _describe_stray_pin(pin: StrayPin) -> str:
    subject = f"the chain {pin['path']}"
    if pin["walk"]:
        subject = f"the walk of {pin['path']} in {pin['project']}"
    if pin["differs"] is None:
        return f"{subject} was pinned to definitions that are redacted or missing"
    names = some([name.replace(":", " ") for name in pin["differs"]])
    return f"{subject} was pinned to what neither the base nor HEAD has: {names}"


def _list_open_gates(review: Review) -> Iterator[Point]:
    for gate in review["gates"]:
        if not gate["passed"]:
            yield Point("Gate not passed", describe_gate(gate))


def _list_overrides(review: Review) -> Iterator[Point]:
    for override in list_notable_overrides(review):
        yield Point("Overridden", describe_override(override))


def _describe_case_change(suite: str, change: CaseChange) -> str:
    return f"{suite}/{change['case']}, {percent(change['before'])} to {percent(change['after'])}"
