"""Words the figures: for a proposal's message, and for the terminal."""

from syncd.base.replies.improvements import Improved, Measured
from syncd.base.wording import counted, percent, points, some


def describe_difference(measured: Measured) -> str:
    """Return such as: +40.0 points (95% interval +12.1 to +67.9)."""
    if measured["difference"] is None:
        return "no case was graded on both sides"
    difference = f"{points(measured['difference'])} points"
    if not measured["interval"]:
        return f"{difference} (too few cases for an interval)"
    low, high = map(points, measured["interval"])
    return f"{difference} ({measured['confidence'] * 100:g}% interval {low} to {high})"


def describe_held_out(measured: Measured) -> str:
    rates = f"{percent(measured['before'] or 0)} to {percent(measured['after'] or 0)}"
    cases = counted(measured["paired"], "held-out case")
    return f"On {cases}, the pass rate goes from {rates}: {describe_difference(measured)}."


def describe_looks(reply: Improved) -> str | None:
    if reply["looks"] < 2:
        return None
    sentence = f"These held-out cases have now tested {counted(reply['looks'], 'winner')}."
    if (reply["look"] or 1) > 1:
        sentence += (
            f" This is look {reply['look']} for these instructions, so the test is stricter."
        )
    return sentence


def write_message(reply: Improved, model: str) -> str:
    """Write the commit message, which is also the start of the merge request."""
    measured = reply["comparison"]
    assert measured and reply["winner"]
    winner = reply["candidates"][reply["winner"] - 1]
    rates = f"{percent(reply['pass_rate'] or 0)} to {percent(winner['pass_rate'] or 0)}"
    paragraphs = [
        f"Improve the instructions that {reply['suite']} tests",
        f"{describe_held_out(measured)} That is better beyond chance.",
        f"Held out, with no part in writing or choosing the text: {some(reply['held_out'], 50)}.",
        f"{model} wrote {counted(len(reply['candidates']), 'candidate')} from the other cases. "
        f"On those the pass rate goes from {rates}, which flatters a text that was chosen by them.",
    ]
    if measured["errors"]:
        paragraphs.append(
            f"Left out after an error: {some(measured['errors'])}. "
            "It is still better if they all count against it."
        )
    return "\n\n".join(filter(None, [*paragraphs, describe_looks(reply)]))
