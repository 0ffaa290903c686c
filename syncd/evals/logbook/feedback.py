"""Records people's comments on runs, and their verdicts."""

from typing import Literal

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.evals import Comment
from syncd.base.wording import clipped
from syncd.effects.secrets import Masker
from syncd.evals.logbook.lookup import resolve_run
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.storage.records.eval_records import (
    AssertionVerdict,
    AttemptRecord,
    FeedbackRecord,
    VerdictLabel,
)


def give_feedback(
    checkout: Checkout,
    run: str,
    text: str,
    *,
    assertion: int | str | None = None,
    verdict: Literal["pass", "fail"] | None = None,
    repeat: int | None = None,
) -> Comment:
    """Comment on a run.

    With `verdict`, also give one assertion a person's verdict, in place of the recorded one.
    """
    comment = clean_text(text, "comment", Masker(checkout.config()))
    if not comment:
        advice = "say what you saw, or why the verdict is wrong"
        raise UsageError(Code.USAGE, "the comment is empty", advice)
    wants_label = verdict is not None or assertion is not None or repeat is not None
    if wants_label and verdict not in ("pass", "fail"):
        hint = Hint("add ", Option("verdict", "pass"), ", or ", Option("verdict", "fail"))
        raise UsageError(Code.USAGE, "an assertion needs a verdict of pass or fail", hint)

    history, iteration, resolved = resolve_run(checkout, run)
    label = None
    if verdict:
        attempt = _choose_attempt(history.logbook.find_repeats(resolved["run_id"]), repeat)
        recorded = _choose_verdict(attempt.results, assertion)
        assert attempt.output is not None
        label = VerdictLabel(
            output=attempt.output,
            assertion=recorded.assertion,
            text=recorded.text,
            passed=verdict == "pass",
        )
    with checkout.journal() as journal:
        record = FeedbackRecord(
            **journal.draft("feedback"),
            suite=history.suite,
            case=resolved["case"],
            iteration=iteration["id"],
            comment=comment,
            label=label,
        )
        journal.append(f"{record.suite}: feedback on {record.case}", [record])
    return Comment(
        id=record.id,
        run=resolved["run_id"],
        author=record.author,
        time=record.time,
        comment=comment,
        assertion=label.text if label else None,
        verdict=verdict,
    )


def _choose_attempt(repeats: dict[int, AttemptRecord], repeat: int | None) -> AttemptRecord:
    """Return the graded attempt of this repeat, which need not be named if there is only one."""
    graded = [number for number, attempt in repeats.items() if attempt.results and attempt.output]
    if not graded:
        hint = Hint("leave ", Option("verdict"), " out to only comment")
        raise Refusal(Code.NO_VERDICT, "this run has no verdicts to overrule", hint)
    if repeat is None and len(graded) == 1:
        repeat = graded[0]
    if repeat is None or repeat not in graded:
        numbers = ", ".join(str(number) for number in graded)
        hint = Hint(
            "give ",
            Option("repeat"),
            f", one of {numbers}; the table `attempts` has their verdicts",
        )
        raise Refusal(Code.NO_VERDICT, "a verdict belongs to one of the run's repeats", hint)
    return repeats[repeat]


def _choose_verdict(verdicts: list[AssertionVerdict], typed: int | str | None) -> AssertionVerdict:
    """Return the verdict on the assertion with this number from 1, or with these words in it."""
    name = "" if typed is None else str(typed).strip().casefold()
    matches = [
        verdict
        for number, verdict in enumerate(verdicts, 1)
        if name in (str(number), verdict.text.casefold())
    ]
    if not matches and not name.isdecimal():
        matches = [verdict for verdict in verdicts if name in verdict.text.casefold()]
    if len(matches) != 1:
        choices = "; ".join(
            f"{number}: {clipped(verdict.text, 50)}" for number, verdict in enumerate(verdicts, 1)
        )
        hint = Hint("give ", Option("assertion"), f", one of {choices}")
        raise Refusal(Code.NO_VERDICT, "that does not name one assertion of this run", hint)
    if matches[0].is_error:
        hint = Hint(Call("eval"), " grades it again")
        raise Refusal(Code.NO_VERDICT, "that assertion ended in an error, and has no verdict", hint)
    return matches[0]
