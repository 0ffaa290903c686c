"""A review's title, and the sentence that sums it up."""

from syncd.base.replies.reviews import Review
from syncd.base.wording import counted
from syncd.review.verdict import (
    list_affected_suites,
    list_broken_rechecks,
    list_costlier_suites,
    list_fallen_cases,
)

_TITLES = {
    "worse": "Worse",
    "attention": "Needs attention",
    "better": "Better",
    "clear": "Nothing to flag",
}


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


def _is_merely_untested(review: Review) -> bool:
    return review["verdict"] == "clear" and bool(review["untested"])


def _count_findings(review: Review) -> list[str]:
    regressed = 0
    improved = 0
    errored = 0
    for comparison in review["suites"].values():
        regressed += len(list_fallen_cases(comparison))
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
