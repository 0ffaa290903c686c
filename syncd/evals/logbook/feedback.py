"""Records people's comments on runs, and their verdicts."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.evals import Comment
from syncd.base.wording import clipped
from syncd.effects.secrets import Masker
from syncd.evals.logbook.lookup import resolve_run
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import (
    AssertionVerdict,
    AttemptRecord,
    FeedbackRecord,
    VerdictLabel,
)


class ShownVerdicts(NamedTuple):
    """A person's verdicts on the very output that a page showed, which may be the baseline's."""

    output: str
    passed: Mapping[str, bool]  # By the hash of the assertion.


def give_feedback(
    checkout: Checkout,
    run: str,
    text: str,
    *,
    assertion: int | str | None = None,
    verdict: Literal["pass", "fail"] | None = None,
    repeat: int | None = None,
    _shown: ShownVerdicts | None = None,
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
    labels: Sequence[VerdictLabel | None] = [None]  # A plain comment is one record with no label.
    if _shown and _shown.passed:
        labels = _label_shown_output(history.logbook, resolved["run_id"], _shown)
    elif verdict:
        attempt = _choose_attempt(history.logbook.find_repeats(resolved["run_id"]), repeat)
        recorded = _choose_verdict(attempt.results, assertion)
        labels = [_build_label(attempt, recorded, passed=verdict == "pass")]
    with checkout.journal() as journal:
        records = [
            FeedbackRecord(
                **journal.draft("feedback"),
                suite=history.suite,
                case=resolved["case"],
                iteration=iteration["id"],
                comment=comment,
                label=label,
            )
            for label in labels
        ]
        journal.append(f"{history.suite}: feedback on {resolved['case']}", records)
    return _describe_record(records[-1], resolved["run_id"])


def _describe_record(record: FeedbackRecord, run_id: str) -> Comment:
    comment = Comment(
        id=record.id,
        run=run_id,
        author=record.author,
        time=record.time,
        comment=record.comment,
        assertion=None,
        verdict=None,
    )
    if record.label:
        comment["assertion"] = record.label.text
        comment["verdict"] = "pass" if record.label.passed else "fail"
    return comment


def _build_label(
    attempt: AttemptRecord, recorded: AssertionVerdict, *, passed: bool
) -> VerdictLabel:
    assert attempt.output is not None
    return VerdictLabel(
        output=attempt.output, assertion=recorded.assertion, text=recorded.text, passed=passed
    )


def _label_shown_output(logbook: Logbook, run_id: str, shown: ShownVerdicts) -> list[VerdictLabel]:
    attempt = logbook.find_run_attempt(run_id, shown.output)
    if attempt is None:
        message = "the output that you saw no longer counts for this run"
        raise Refusal(Code.NO_VERDICT, message, "open the run again, and judge its present output")
    recorded = {verdict.assertion: verdict for verdict in attempt.results if not verdict.is_error}
    if not shown.passed.keys() <= recorded.keys():
        message = "that output has no verdict on this assertion"
        raise Refusal(Code.NO_VERDICT, message, "open the run again to see its assertions")
    return [
        _build_label(attempt, recorded[assertion], passed=passed)
        for assertion, passed in shown.passed.items()
    ]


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
