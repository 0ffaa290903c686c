"""A walk in a review's comment: how it stands, and a table of its steps."""

from syncd.base.replies.reviews import GateEvidence, StepReview, WalkReview
from syncd.core.render.markdown import escape, more_paragraph, table
from syncd.core.render.phrases import more_line
from syncd.review.walk_outline import build_step_row, describe_values, describe_walk, name_result

_HEADINGS = ("Step", "Outcome", "Tries", "Time", "Agent", "Gate")
_LONGEST_FEEDBACK = 300
_FEEDBACK_PER_LIST_ITEM = 30
_LONGEST_SUMMARY = 600


def render_walk(walk: WalkReview, list_length: int) -> list[str]:
    """Render at most `list_length` steps, and as many criteria of each."""
    rows = [
        [*map(escape, build_step_row(step)), _render_gate(step, list_length)]
        for step in walk["steps"][:list_length]
    ]
    lines = [f"**Walk:** {escape(describe_walk(walk), _LONGEST_SUMMARY)}", ""]
    if rows:
        lines += [*table(_HEADINGS, rows), ""]
    return lines + more_paragraph(walk["steps"], len(rows))


def _render_gate(step: StepReview, list_length: int) -> str:
    criteria = step["evidence"]
    longest = min(_LONGEST_FEEDBACK, list_length * _FEEDBACK_PER_LIST_ITEM)
    failed_first = sorted(criteria, key=lambda evidence: bool(evidence["passed"]))
    lines = [_render_evidence(evidence, longest) for evidence in failed_first[:list_length]]
    lines += more_line(criteria, len(lines), "and {} more")
    if criteria and step["report"]:
        # A check's text has only the names of the values that it ran with.
        lines.append(f"Reported: {escape(describe_values(step['report']), longest)}")
    return "<br>".join(lines)


def _render_evidence(evidence: GateEvidence, longest: int) -> str:
    text = f"**{escape(name_result(evidence), 80)}:** {escape(evidence['feedback'], longest)}"
    for quote in evidence["quotes"][:1]:
        text += f" &ldquo;{escape(quote, longest)}&rdquo;"
    return text
