"""The logbook's records and snapshots, for runs here and for imports alike.

schemas/logbook.schema.json describes each field.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from syncd.base.canonical import canonical
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import hash_question
from syncd.storage.records.layout import FORMAT
from syncd.storage.records.record import Record
from syncd.storage.records.stored import UNSET, Stored
from syncd.storage.records.transcripts import Count

# What `encode_suite_snapshot` wrote, as JSON. It is empty where this clone lacks the blob.
SuiteSnapshot = Mapping[str, Any]


class RepeatSeries(Stored):
    """The hashes that name a case's fresh repeats on each side."""

    case: str
    before: str
    after: str


class Confirmation(Stored):
    """The cases that were chosen for fresh repeats, to compare an iteration with a base."""

    against: str  # The base's content.
    repeats: int
    among: int
    cases: list[RepeatSeries]

    def list_gradings(self, series: str) -> list[str]:
        return [f"{series}.{repeat}" for repeat in range(1, self.repeats + 1)]


class IterationRecord(Record):
    """A suite was evaluated at some content. Later records add a note, a commit or repeats."""

    suite: str
    iteration: str
    content: str
    snapshot: str
    version: str | None
    number: int | None = None  # Only an imported iteration has `number` and `ran_at`.
    ran_at: str | None = None
    unforced_snapshot: str | None = None
    parent: str | None = None
    note: str | None = None
    confirmation: Confirmation | None = None
    # The `price` of the "subject" and of the "judge", for attempts that were recorded with no cost.
    # A newer release may add keys of any type to a price's `input` and `output`.
    prices: dict[str, dict[str, Any]] | None = None


class AssertionVerdict(Stored):
    """What one assertion came to. An error is neither a pass nor a fail."""

    assertion: str  # The assertion's hash.
    key: str  # The hash of the assertion and of how it was graded.
    text: str
    status: Literal["pass", "fail", "error"]
    evidence: str
    judge: str | None = None
    tokens: Count = UNSET  # The judge's, as are the next three.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None  # In US dollars.
    quote: str | None = None

    @property
    def is_error(self) -> bool:
        return self.status == "error"


class AttemptRecord(Record):
    """One output and its verdicts, or the error that left it without an output."""

    suite: str
    iteration: str
    case: str
    generation: str
    grading: str
    round: str
    error: str | None
    output: str | None  # The output's id.
    transcript: str | None
    duration_ms: Count = UNSET
    input_tokens: Count = UNSET
    output_tokens: Count = UNSET
    tokens: Count = UNSET
    cost: float | None = None  # The subject's, in US dollars.
    results: list[AssertionVerdict]
    passed: int | None = None  # Only an import with no verdicts has `passed` and `total`.
    total: int | None = None
    rules: int = 1  # Which rules read the subject's work; see evals/misgraded.py.
    withdraws: str | None = None  # The id of an attempt that no longer counts.

    @property
    def has_error(self) -> bool:
        return bool(self.error) or any(verdict.is_error for verdict in self.results)


class VerdictLabel(Stored):
    """A person's verdict on one assertion of one output, which replaces the recorded one."""

    output: str
    assertion: str
    text: str
    passed: bool


class FeedbackRecord(Record):
    """A comment on a run."""

    suite: str
    case: str
    iteration: str
    comment: str
    label: VerdictLabel | None = None


def build_case_entry(
    case: Document, definition: str | None, attempts: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Return a case as its iteration's snapshot lists it."""
    entry = {key: case.get(key) for key in ("id", "category", "prompt", "expected_output")}
    if definition:
        entry["question"] = hash_question(case)
    for key in ("turns", "state", "reports", "approvals", "files"):
        if case.get(key):
            entry[key] = case[key]
    entry["assertions"] = case.get("assertions", [])
    entry["definition"] = definition
    entry["attempts"] = list(attempts)
    return entry


def encode_suite_snapshot(
    name: str,
    cases: Sequence[Mapping[str, Any]],
    *,
    subject: str | None = None,
    judge: str | None = None,
    deterministic: bool = False,
    definitions: Mapping[str, Document] | None = None,
    files: Mapping[str, str] | None = None,
) -> bytes:
    """Encode the blob that lists an iteration's cases, and what they ran with."""
    snapshot = {
        "format": FORMAT,
        "type": "suite",
        "name": name,
        "cases": list(cases),
        "subject": subject,
        "judge": judge,
        "deterministic": deterministic,
        "definitions": dict(definitions or {}),
        "files": dict(files or {}),
    }
    return canonical(snapshot)
