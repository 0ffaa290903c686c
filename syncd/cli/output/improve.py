"""Words the replies of `improve` and `improve --prune`."""

from collections.abc import Iterator

from syncd.base.replies.improvements import Improved, Pruned, PrunedSection
from syncd.base.wording import counted
from syncd.cli.output.tables import render_table
from syncd.core.render.usage import format_dollars
from syncd.improve.description import describe_difference, describe_held_out, describe_looks


def render_improved(reply: Improved, *, is_pushed: bool) -> Iterator[str]:
    if reply["comparison"] and reply["comparison"]["paired"]:
        yield describe_held_out(reply["comparison"])
    looks = describe_looks(reply)
    if looks:
        yield looks
    yield _describe_spending(reply)
    if not reply["proposal"]:
        yield f"No proposal: {reply['reason']}."
    elif not is_pushed:
        yield f"Proposed on {reply['proposal']}."
        yield "Run it again with --push to open the merge request. That makes no more calls."
    else:
        yield f"Proposed on {reply['proposal']}, and pushed."
        if reply["request"]:
            yield f"The merge request: {reply['request']['url']}"


def render_pruned(reply: Pruned) -> Iterator[str]:
    rows = [
        {
            "directive": section["directive"],
            "section": section["title"],
            "tokens": _describe_tokens(section),
            "earns": _describe_earnings(section),
        }
        for section in reply["sections"]
    ]
    yield from render_table(rows)
    yield _describe_spending(reply)
    if reply["reason"]:
        yield f"Not finished: {reply['reason']}."


def _describe_tokens(section: PrunedSection) -> str:
    estimate = f"about {section['tokens']:,}"
    if section["measured_tokens"] is None:
        return estimate
    return f"{estimate} ({section['measured_tokens']:+,.0f} measured)"


def _describe_earnings(section: PrunedSection) -> str:
    comparison = section["comparison"]
    if comparison is None:
        return section["error"] or "not measured"
    words = describe_difference(comparison)
    if comparison["errors"]:
        words += f", without {counted(len(comparison['errors']), 'case')} that had an error"
    return words


def _describe_spending(reply: Improved | Pruned) -> str:
    cost = f", for {format_dollars(reply['cost'])}" if reply["cost"] else ""
    return f"Made {counted(reply['calls'], 'call')}{cost}."
