"""Tokens, cost and time in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from syncd.base.wording import counted

if TYPE_CHECKING:
    from syncd.base.replies.evals import Iteration, Measure, UsageChange

MEASURE_NAMES: dict[Measure, str] = {
    "tokens": "tokens",
    "cost": "cost",
    "judge_tokens": "judge's tokens",
    "judge_cost": "judge's cost",
    "duration_ms": "time",
}


def format_dollars(dollars: float) -> str:
    if dollars >= 0.1 or not dollars:
        return f"${dollars:,.2f}"
    # One call may cost a millionth of a dollar, which must not look like nothing.
    return f"${dollars:.4f}" if dollars >= 0.001 else f"${max(dollars, 1e-6):.6f}"


def format_amount(measure: Measure, amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if measure == "duration_ms":
        return f"{amount / 1000:,.2f} s"
    if measure in ("cost", "judge_cost"):
        return format_dollars(amount)
    return f"{amount:,.0f}"


def describe_usage(tokens: int | None, cost: float | None) -> str:
    """Write "1,200 tokens, $0.0036", or nothing if neither is known."""
    if tokens is None:
        return "" if cost is None else format_dollars(cost)
    dollars = "cost unknown" if cost is None else format_dollars(cost)
    return f"{counted(tokens, 'token')}, {dollars}"


def describe_change(change: UsageChange) -> str:
    """Write "tokens 10 to 590 (59 times)"."""
    measure = change["measure"]
    before = format_amount(measure, change["before"])
    after = format_amount(measure, change["after"])
    if before == after:
        return f"{MEASURE_NAMES[measure]} {after}"
    text = f"{MEASURE_NAMES[measure]} {before} to {after}"
    if change["large_rise"] and change["before"]:
        ratio = f"{change['after'] / change['before']:,.1f}".removesuffix(".0")
        text += f" ({ratio} times)"
    return text


def describe_changes(changes: Sequence[UsageChange]) -> str:
    """Describe the tokens and the cost. Time is left out, as two machines may have measured it."""
    return "; ".join(
        describe_change(change) for change in changes if change["measure"] != "duration_ms"
    )


def describe_means(iteration: Iteration) -> str:
    """Describe the tokens and the cost of an average case, with all its repeats."""
    parts = []
    for measure, name in MEASURE_NAMES.items():
        total = iteration[measure]
        if total is not None and measure != "duration_ms":
            parts.append(f"{name} {format_amount(measure, total / iteration['finished'])}")
    return "; ".join(parts)


def describe_large_rises(changes: Sequence[UsageChange]) -> str:
    return describe_changes([change for change in changes if change["large_rise"]])
