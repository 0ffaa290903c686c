"""What a review says of each suite's results and usage, for both its text and its Markdown."""

from typing import NamedTuple

from syncd.base.replies.evals import Comparison, Iteration
from syncd.base.replies.reviews import Review, SuiteReview
from syncd.base.wording import percent, points
from syncd.core.render.trigger_scores import describe_triggers
from syncd.core.render.usage import describe_changes, describe_means
from syncd.review.verdict import list_affected_suites

USAGE_TITLE = "Tokens and cost for each case"


class SuiteRow(NamedTuple):
    """A suite's line in the table of results."""

    suite: str
    base: str
    head: str
    change: str
    verdict: str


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
