"""What a review says, in plain words, for both its text and its Markdown."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import CaseChange, Comparison, Iteration
from syncd.base.replies.reviews import (
    GateReview,
    Override,
    Review,
    StrayPin,
    SuiteReview,
    Untested,
    WalkReview,
)
from syncd.base.wording import counted, percent, points, some
from syncd.core.render.changes import describe_weakening
from syncd.core.render.phrases import author_name
from syncd.core.render.trigger_scores import describe_triggers
from syncd.core.render.usage import describe_changes, describe_large_rises, describe_means
from syncd.review.verdict import (
    list_affected_suites,
    list_broken_rechecks,
    list_costlier_suites,
    list_notable_overrides,
    list_uncompared_failures,
)
from syncd.review.walk_outline import describe_recheck

USAGE_TITLE = "Tokens and cost for each case"
UNTESTED_TITLE = "New, and not tested in full"
# More than these, as when a library is added, would bury the walks and the results.
_MOST_NEW_AND_UNTESTED = 8
_TITLES = {
    "worse": "Worse",
    "attention": "Needs attention",
    "better": "Better",
    "clear": "Nothing to flag",
}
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


class SuiteRow(NamedTuple):
    """A suite's line in the table of results."""

    suite: str
    base: str
    head: str
    change: str
    verdict: str


def write_title(review: Review) -> str:
    if _is_merely_untested(review):
        return "Not tested"
    return _TITLES[review["verdict"]]


def choose_tone(review: Review) -> str:
    """Return the verdict to take a colour from. An untested change is neither good nor bad."""
    return "neutral" if _is_merely_untested(review) else review["verdict"]


def write_headline(review: Review) -> str:
    """Sum a review up, as in "2 definitions changed; 1 case regressed."."""
    changes = review["changes"]
    changed = counted(len(changes), "definition") if changes else "No definition"
    findings = ", ".join(_count_findings(review)) or _explain_no_findings(review)
    if findings:
        return f"{changed} changed; {findings}."
    return f"{changed} changed."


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


def build_suite_row(suite: SuiteReview, comparison: Comparison | None) -> SuiteRow:
    change = ""
    if comparison and suite["affected"]:
        change = ", ".join(_describe_difference(comparison) + _count_moves(comparison))
        verdicts = [_word_verdict(comparison)]
        if suite["stale"]:
            verdicts.append("incomplete")
    elif suite["breaches"]:
        verdicts = ["worse"]
    elif suite["stale"]:
        verdicts = ["stale"]
    elif suite["before"] is None:
        verdicts = ["not compared"]
    else:
        verdicts = ["unchanged"]
    if suite["unverified"]:
        verdicts.append("unverified")
    change = "; ".join(filter(None, [change, _describe_triggers(suite)]))
    return SuiteRow(
        suite=suite["suite"],
        base=_describe_results(suite["before"]),
        head=_describe_results(suite["after"]),
        change=change,
        verdict=", ".join(verdicts),
    )


def list_usage(review: Review) -> list[str]:
    """Say what a case takes in each affected suite, where that is known."""
    lines = []
    for suite in list_affected_suites(review):
        comparison = review["suites"].get(suite["suite"])
        usage = describe_changes(comparison["usage"]) if comparison else ""
        if not usage and suite["after"]:
            usage = describe_means(suite["after"])
        if usage:
            lines.append(f"{suite['suite']}: {usage}")
    return lines


def describe_walk(walk: WalkReview) -> str:
    text = f"{walk['path']} in {walk['project']} is {walk['status']}"
    if walk["step"]:
        text += f" at {walk['step']}"
    if walk["failures"]:
        text += f", after {counted(walk['failures'], 'failure')}"
    if walk["status"] in ("blocked", "escalated", "waiting"):
        text += f": {walk['why']}"
    if walk["covers"]:
        text += f", and covers {some(walk['covers'], 5)}"
    elif walk["fault"] and walk["status"] == "completed":
        text += f", but does not count: {walk['fault']}"
    if walk["unverified"]:
        text += " (unverified)"
    return text


def describe_gate(gate: GateReview) -> str:
    text = f"{gate['path']}/{gate['step']}, evaluation {gate['number']}: {gate['summary']}"
    if gate["unverified"]:
        text += " (unverified)"
    return text


def describe_override(override: Override) -> str:
    text = f"{author_name(override['author'])} {override['what']}"
    if override["reason"]:
        text += f" ({override['reason']})"
    return text


def _is_merely_untested(review: Review) -> bool:
    return review["verdict"] == "clear" and bool(review["untested"])


def _count_findings(review: Review) -> list[str]:
    regressed = 0
    improved = 0
    errored = 0
    for comparison in review["suites"].values():
        regressed += len(_list_fallen_cases(comparison))
        errored += len(comparison["errored"])
        improved += len(comparison["improved"])
    severities = [diagnostic["severity"] for diagnostic in review["diagnostics"]]
    unmeasured = [
        suite
        for suite in list_affected_suites(review)
        if suite["stale"] or suite["suite"] in review["missing"]
    ]
    findings = [
        (len(review["unwalked"]), "file", "not walked"),
        (len(list_broken_rechecks(review)), "recheck", "not passed"),
        (len(review["waived"]), "file", "waived"),
        (sum(len(suite["breaches"]) for suite in review["results"]), "limit", "broken"),
        (errored, "case", "ended in an error"),
        (regressed, "case", "regressed"),
        (improved, "case", "improved"),
        (len(list_costlier_suites(review)), "suite", "much costlier"),
        (len(review["weakened"]), "check", "weakened"),
        (severities.count("error"), "error", "added"),
        (severities.count("warning"), "warning", "added"),
        (len(unmeasured), "suite", "not measured"),
        (len(review["untested"]), "change", "not tested"),
    ]
    return [f"{counted(number, noun)} {verb}" for number, noun, verb in findings if number]


def _explain_no_findings(review: Review) -> str:
    affected = list_affected_suites(review)
    covered = {file for walk in review["walks"] for file in walk["covers"]}
    if covered and not affected:
        return f"walks cover {counted(len(covered), 'file')}"
    if not affected:
        return "that changes no suite's results" if review["changes"] else ""
    if any(comparison["repeated"] for comparison in review["suites"].values()):
        return "fresh repeats confirmed no change in the results"
    if any(suite["suite"] in review["suites"] for suite in affected):
        return "no result that can be compared changed"
    return "there are no earlier results to compare"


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


def _list_fallen_cases(comparison: Comparison) -> list[CaseChange]:
    fallen = {*comparison["regressed"], *comparison["proven_worse"]}
    changes = [change for change in comparison["changes"] if change["case"] in fallen]
    return changes + comparison["slipped"]


def _list_regressions(review: Review) -> Iterator[Point]:
    for suite in list_affected_suites(review):
        comparison = review["suites"].get(suite["suite"])
        if comparison is None:
            continue
        repeats = {case["case"]: case["repeats"] for case in comparison["repeated"]}
        for change in _list_fallen_cases(comparison):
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


def _describe_results(iteration: Iteration | None) -> str:
    if iteration is None or iteration["pass_rate"] is None:
        return "no results"
    cases = f"{iteration['cases_passed']:,}/{iteration['cases']:,} cases"
    return f"{percent(iteration['pass_rate'])}, {cases}"


def _describe_difference(comparison: Comparison) -> list[str]:
    """Return the change in pass rate as one phrase, or as none if it is not known."""
    if comparison["difference"] is None:
        return []
    text = f"{points(comparison['difference'])} points"
    if comparison["interval"] and not comparison["after"]["deterministic"]:
        low, high = comparison["interval"]
        text += f" ({points(low)} to {points(high)})"
    return [text]


def _count_moves(comparison: Comparison) -> list[str]:
    moves = [
        f"{len(comparison[kind]):,} {kind}"
        for kind in ("errored", "regressed", "improved", "redefined", "added", "removed")
        if comparison[kind]
    ]
    unconfirmed = sum(case["verdict"] == "inconclusive" for case in comparison["repeated"])
    if unconfirmed:
        moves.append(f"{unconfirmed:,} not confirmed")
    return moves


def _describe_triggers(suite: SuiteReview) -> str:
    scores = suite["triggers"]
    if not scores or (scores["tested"] and not scores["scored"]):
        return ""
    return describe_triggers(scores, suite["triggers_before"])


def _word_verdict(comparison: Comparison) -> str:
    is_unmoved = comparison["paired"] > 0 and not _count_moves(comparison)
    if comparison["verdict"] == "inconclusive" and is_unmoved:
        return "no change"
    return comparison["verdict"]
