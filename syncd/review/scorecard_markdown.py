"""A scorecard: a suite's results, with a line for each case.

It has no time in it, so only a changed result shows in a diff.
"""

from collections.abc import Sequence

from syncd.base.replies.evals import Run
from syncd.base.replies.reviews import SuiteReview
from syncd.base.wording import counted, percent
from syncd.core.render import markdown

MARK = "<!-- Written by `syncd review --commit`. -->"
_STATUS_WORDS = {"passed": "pass", "failed": "FAIL", "error": "ERROR", "ungraded": "no assertions"}


def render_scorecard(suite: SuiteReview, runs: Sequence[Run]) -> str:
    lines = [MARK, f"# Results of {markdown.escape(suite['suite'])}", ""]
    iteration = suite["after"]
    if iteration is None:
        lines.append(f"There are no current results: {suite['stale']}.")
    else:
        summary = f"{iteration['cases_passed']:,} of {counted(iteration['cases'], 'case')} passed."
        if iteration["pass_rate"] is not None:
            summary += f" The pass rate is {percent(iteration['pass_rate'])}."
        lines += [summary, ""]
        if suite["unverified"]:
            lines += ["These results came from a fork, and are unverified.", ""]
        rows = [_build_row(run) for run in runs]
        lines += markdown.table(("Case", "Result", "Pass rate", "Fails"), rows)
    return "\n".join(lines) + "\n"


def _build_row(run: Run) -> list[str]:
    failed = [result["text"] for result in run["assertion_results"] if result["passed"] is False]
    return [
        markdown.escape(run["case"]),
        _STATUS_WORDS.get(run["status"], "not run"),
        "" if run["pass_rate"] is None else percent(run["pass_rate"]),
        markdown.escape("; ".join(failed)),
    ]
