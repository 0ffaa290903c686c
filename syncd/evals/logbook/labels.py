"""Reads people's verdicts for `calibrate`, from a file or from feedback."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import clipped
from syncd.core.definitions.suites.cases.rows import read_rows
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import run_id
from syncd.storage.records.eval_records import FeedbackRecord
from syncd.storage.records.transcripts import Transcripts, parse_reference

# The names that files of labels commonly give to each field.
_FIELD_NAMES = {
    "assertion": ("assertion", "criterion", "criteria", "expectation", "rubric"),
    "output": ("output", "response", "answer", "completion"),
    "prompt": ("prompt", "user_message", "question", "input", "task"),
    "label": ("label", "human_label", "human", "human_verdict", "gold"),
    "verdict": ("verdict", "automated_verdict", "judge_verdict", "judge_label"),
}
_KEYS_OF_A_ROW = ("label", "human_label", "assertion", "criteria", "output")
_PASS_WORDS = ("pass", "passed", "yes", "y", "true", "1")
_FAIL_WORDS = ("fail", "failed", "no", "n", "false", "0")


class Label(NamedTuple):
    """A person's verdict on one assertion about one output, and a judge's where it is known."""

    id: str
    assertion: str | None
    output: str | None
    prompt: str | None
    person_passed: bool
    judge_passed: bool | None = None
    evidence: str = ""  # The judge's.
    judge: str | None = None


def read_label_file(file: str) -> list[Label]:
    content = files.read(file, MAX_FILE_BYTES + 1)
    if content is None:
        hint = "name a CSV, JSON or JSON Lines file of labels"
        raise UsageError(Code.NO_SOURCE, f"`{file}` is not a file", hint)
    try:
        rows = read_rows(file, content, _KEYS_OF_A_ROW)
    except Unreadable as error:
        problem = error.problem
        line = problem.place[0] if problem.place else 1
        raise Refusal(Code.BAD_LABELS, f"{file}:{line}: {problem.message}", problem.hint) from None

    labels = []
    for number, row in enumerate(rows, 1):
        place = f"{file}:{row.line}" if row.line else f"{file}, item {number}"
        label = _parse_row(row.fields, place)
        if label:
            labels.append(label)
    if not labels:
        hint = "give each row `assertion`, `output`, and a `label` of pass or fail"
        raise Refusal(Code.BAD_LABELS, f"{file} has no labels", hint)
    return labels


def read_feedback_labels(checkout: Checkout) -> list[Label]:
    """Return the latest label on each assertion that a judge decided."""
    logbook = Logbook(checkout.records().database)
    transcripts = Transcripts(checkout.store, checkout.remote())
    latest = {
        (feedback.label.output, feedback.label.assertion): feedback
        for feedback in logbook.find_labelled_feedback()
        if feedback.label
    }
    labels = []
    for feedback in latest.values():
        label = _pair_with_judge(feedback, logbook, transcripts)
        if label:
            labels.append(label)
    if not labels:
        # The command is text, as a Call would put quotes around pass|fail.
        hint = (
            "label some with `syncd feedback RUN REASON --verdict pass|fail`, "
            "or name a file of labels"
        )
        raise Refusal(Code.BAD_LABELS, "nobody has labelled a verdict of the judge", hint)
    if all(label.person_passed != label.judge_passed for label in labels):
        checkout.warn(
            "every label overrules the judge; "
            "label verdicts that are right too, or the figures say little"
        )
    return labels


def _pair_with_judge(
    feedback: FeedbackRecord, logbook: Logbook, transcripts: Transcripts
) -> Label | None:
    """Join a person's verdict with the judge's latest. None if no judge gave one."""
    assert feedback.label is not None
    judged = [
        (attempt, verdict)
        for attempt in logbook.find_output_attempts(feedback.label.output)
        for verdict in attempt.results
        if verdict.assertion == feedback.label.assertion and verdict.judge is not None
    ]
    if not judged:
        return None
    attempt, verdict = judged[-1]
    file = parse_reference(attempt.transcript or "")
    transcript = transcripts.load(file) if file else None
    return Label(
        id=run_id(feedback.suite, feedback.case, feedback.iteration),
        assertion=verdict.text,
        output=transcript.output if transcript else None,
        prompt=transcript.prompt if transcript else None,
        person_passed=feedback.label.passed,
        judge_passed=verdict.status == "pass",
        evidence=verdict.evidence,
        judge=verdict.judge,
    )


def _parse_row(row: Mapping[str, Any], place: str) -> Label | None:
    """Return a row's label, or None if nobody has labelled it. `place` names the row in errors."""
    fields = {_normalize_key(key): value for key, value in row.items()}
    person_passed = _parse_verdict(fields, "label", place)
    judge_passed = _parse_verdict(fields, "verdict", place)
    if person_passed is None:
        return None
    has_id = fields.get("id") not in (None, "")
    return Label(
        id=str(fields["id"]) if has_id else place,
        assertion=_get_field(fields, "assertion"),
        output=_get_field(fields, "output"),
        prompt=_get_field(fields, "prompt"),
        person_passed=person_passed,
        judge_passed=None if fields.get("judge_error") else judge_passed,
    )


def _normalize_key(key: object) -> str:
    return "_".join(str(key).lower().replace("-", " ").split())


def _get_field(fields: Mapping[str, Any], field: str) -> str | None:
    for name in _FIELD_NAMES[field]:
        if fields.get(name) is not None:
            return str(fields[name])
    return None


def _parse_verdict(fields: Mapping[str, Any], field: str, place: str) -> bool | None:
    text = _get_field(fields, field) or ""
    word = text.strip().lower()
    if not word:
        return None
    if word not in (*_PASS_WORDS, *_FAIL_WORDS):
        message = f"{place}: the {field} cannot be `{clipped(text, 60)}`"
        raise Refusal(Code.BAD_LABELS, message, "write pass or fail")
    return word in _PASS_WORDS
