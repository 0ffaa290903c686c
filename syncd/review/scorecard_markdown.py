"""A suite's results with a line for each case. It has no time in it, so only a changed result shows in a diff."""

from collections.abc import Sequence

from syncd.base.replies.evals import Run
from syncd.base.replies.reviews import SuiteReview
from syncd.base.wording import counted, percent
from syncd.core.render import markdown

MARK = "<!-- Written by `syncd review --commit`. -->"
_WORDS = {"passed": "pass", "failed": "FAIL", "error": "ERROR", "ungraded": "no assertions"}


def scorecard(review: SuiteReview, runs: Sequence[Run]) -> str:
    lines = [MARK, f"# Results of {markdown.text(review['suite'])}", ""]
    if iteration := review["after"]:
        rate = (
            ""
            if iteration["pass_rate"] is None
            else f" The pass rate is {percent(iteration['pass_rate'])}."
        )
        lines += [
            f"{iteration['cases_passed']:,} of {counted(iteration['cases'], 'case')} passed.{rate}",
            "",
        ]
        lines += ["These results came from a fork, and are unverified.", ""] * review["unverified"]
        lines += markdown.table(("Case", "Result", "Pass rate", "Fails"), map(_row, runs))
    else:
        lines += [f"There are no current results: {review['stale']}."]
    return "\n".join(lines) + "\n"


def _row(run: Run) -> list[str]:
    failed = "; ".join(one["text"] for one in run["assertion_results"] if one["passed"] is False)
    rate = "" if run["pass_rate"] is None else percent(run["pass_rate"])
    return [
        markdown.text(run["case"]),
        _WORDS.get(run["status"], "not run"),
        rate,
        markdown.text(failed),
    ]
