"""Words the results of a suite's trigger cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from syncd.base.wording import counted, percent

if TYPE_CHECKING:
    from syncd.base.replies.evals import TriggerScores


def describe_triggers(scores: TriggerScores, before: TriggerScores | None = None) -> str:
    cases = counted(scores["cases"], "trigger case")
    if not scores["tested"]:
        return f"{cases} not tested, as the subject is not an agent"
    if scores["scored"] < scores["cases"]:
        cases = f"{scores['scored']:,} of {cases}"
    figures = []
    for key in ("precision", "recall"):
        figure = f"{key} {_format_share(scores[key])}"
        if before and before["scored"] and before[key] != scores[key]:
            figure += f" (was {_format_share(before[key])})"
        figures.append(figure)
    return f"{' and '.join(figures)}, over {cases}"


def _format_share(share: float | None) -> str:
    return "unknown" if share is None else percent(share)
