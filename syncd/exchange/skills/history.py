"""Turns past iterations into the logbook's records, leaving out what it has already."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from syncd.base.canonical import digest, hash_values
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import (
    describe_assertion,
    expand_assertion,
    hash_assertion,
    hash_case,
    list_assertions,
    strip_negations,
)
from syncd.effects.secrets import Masker
from syncd.exchange.skills.cases import CurrentCases, rebuild_case
from syncd.exchange.skills.fields import find_text
from syncd.exchange.skills.iterations import PastIteration
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.skills.results import Result, Verdict
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import run_id, slot_id
from syncd.storage.records.eval_records import (
    AssertionVerdict,
    AttemptRecord,
    FeedbackRecord,
    IterationRecord,
    build_case_entry,
    encode_suite_snapshot,
)
from syncd.storage.records.journal import Journal

_UNNAMED_JUDGE = "imported"
_UNREADABLE_GRADING = "its grading could not be read; mend that file and import again"
_ROUND = ""  # An imported iteration is never run again, so it has no other round.
_SHORT_HASH = 16
_STATUSES: dict[bool | None, Literal["pass", "fail", "error"]] = {
    True: "pass",
    False: "fail",
    None: "error",
}


class _Iteration(NamedTuple):
    """A past iteration, with its place in the logbook."""

    suite: str
    id: str
    past: PastIteration


class HistoryRecorder:
    """Collects the records and snapshots that an import is to append."""

    def __init__(
        self, top: str, logbook: Logbook, journal: Journal, mask: Masker, reporter: Reporter
    ) -> None:
        self.records: list[IterationRecord | AttemptRecord | FeedbackRecord] = []
        self.blobs: list[bytes] = []
        self.counts: Counter[str] = Counter()
        self._top = Path(top)
        self._logbook = logbook
        self._list_feedback = cache(logbook.feedback)
        self._journal = journal
        self._mask = mask.throughout
        self._reporter = reporter

    def add_iteration(self, suite: str, cases: Sequence[Document], past: PastIteration) -> None:
        """Add what is new in a past iteration. `cases` are the suite's as they are today."""
        content = _hash_iteration(suite, past)
        recorded_id = self._find_recorded(suite, content, past.number)
        iteration = _Iteration(suite, recorded_id or content, past)
        current_cases = CurrentCases(cases)

        entries = []
        attempts = []
        for case_id, results in current_cases.group_results(past.results).items():
            case = rebuild_case(results)
            current = current_cases.get(case_id)
            entries.append(self._build_entry(iteration, case_id, case, current, results))
            for result in results:
                attempts.append(self._build_attempt(iteration, case_id, case, result))

        if recorded_id is None:
            self._add_snapshot(iteration, entries)
            self.records += attempts
        elif recorded_id != content:
            self._add_mended_attempts(iteration, attempts)
        for name, comment in dict.fromkeys(past.feedback):
            self._add_comment(iteration, current_cases.find_id(name), comment)

    def _find_recorded(self, suite: str, content: str, number: int) -> str | None:
        """Return the id of the imported iteration with this content, or else with this number."""
        imported = [row for row in self._logbook.iterations(suite) if row["imported"]]
        if any(row["id"] == content for row in imported):
            return content
        return next((row["id"] for row in imported if row["number"] == number), None)

    def _add_snapshot(self, iteration: _Iteration, entries: list[Document]) -> None:
        past = iteration.past
        snapshot = encode_suite_snapshot(
            iteration.suite, entries, subject=self._mask(past.subject), judge=self._mask(past.judge)
        )
        record = IterationRecord(
            **self._journal.draft("iteration"),
            suite=iteration.suite,
            iteration=iteration.id,
            content=iteration.id,
            snapshot=digest(snapshot),
            version=None,
            number=past.number,
            ran_at=past.ran_at,
            note=self._mask(past.note),
        )
        self.records.append(record)
        self.blobs.append(snapshot)
        self.counts["iterations"] += 1

    def _add_mended_attempts(self, iteration: _Iteration, attempts: list[AttemptRecord]) -> None:
        """Add the gradings that could not be read before. Nothing else in an iteration changes."""
        gradings = self._logbook.rounds(iteration.id)
        graded_slots = self._logbook.find_graded_slots(
            slot_id(grading, _ROUND) for grading in gradings
        )
        recorded_outputs = {attempt.output for attempt in self._logbook.find_attempts(gradings)}
        for attempt in attempts:
            if attempt.output in recorded_outputs:
                continue
            if attempt.grading in gradings and slot_id(attempt.grading, _ROUND) not in graded_slots:
                self.records.append(attempt)
                self.counts["mended_gradings"] += 1
            else:
                self._reporter.warn(
                    f"{iteration.past.folder} has changed since it was imported; "
                    "the recorded results were kept"
                )

    def _add_comment(self, iteration: _Iteration, case_id: str, comment: str) -> None:
        run = run_id(iteration.suite, case_id, iteration.id)
        masked = self._mask(comment)
        for _, _, recorded in self._list_feedback(iteration.suite):
            if recorded["run"] == run and recorded["comment"] in (comment, masked):
                return
        record = FeedbackRecord(
            **self._journal.draft("feedback"),
            suite=iteration.suite,
            case=case_id,
            iteration=iteration.id,
            comment=masked,
        )
        self.records.append(record)
        self.counts["comments"] += 1

    def _build_entry(
        self,
        iteration: _Iteration,
        case_id: str,
        case: Document,
        current: Document,
        results: list[Result],
    ) -> Document:
        """Return a case as the snapshot lists it. `current` fills in what the workspace omits."""
        definition = None
        if results[0].verdicts:
            # A workspace that gives no prompt cannot show that it changed. Its assertions can.
            definition = hash_case({"prompt": current.get("prompt")} | case)
        masked = self._mask({"category": current.get("category")} | case)
        slots = _list_slots(iteration, results)
        return build_case_entry(masked | {"id": case_id}, definition, slots)

    def _build_attempt(
        self, iteration: _Iteration, case_id: str, case: Document, result: Result
    ) -> AttemptRecord:
        grading = _hash_grading(iteration, result)
        judge = find_text(result.metadata, "grader") or iteration.past.judge or _UNNAMED_JUDGE
        assertions = {describe_assertion(item): item for item in list_assertions(case)}
        verdicts = [self._build_verdict(verdict, assertions, judge) for verdict in result.verdicts]
        return AttemptRecord(
            **self._journal.draft("attempt"),
            suite=iteration.suite,
            case=case_id,
            iteration=iteration.id,
            generation=grading,
            grading=grading,
            round=_ROUND,
            output=hash_values(grading, result.verdicts, result.totals)[:_SHORT_HASH],
            transcript=self._locate_transcript(result.transcript),
            error=None if result.is_graded else _UNREADABLE_GRADING,
            results=verdicts,
            duration_ms=result.figures.get("duration_ms"),
            input_tokens=result.figures.get("input_tokens"),
            output_tokens=result.figures.get("output_tokens"),
            tokens=result.figures.get("tokens"),
            passed=result.totals.passed if result.totals else None,
            total=result.totals.total if result.totals else None,
        )

    def _build_verdict(
        self, verdict: Verdict, assertions_by_text: dict[str, Document], judge: str
    ) -> AssertionVerdict:
        assertion = assertions_by_text.get(verdict.text) or expand_assertion(verdict.text)
        assertion_hash = hash_assertion(assertion)
        evidence = verdict.evidence
        if verdict.passed is None and not evidence:
            evidence = "the grader gave no verdict"
        return AssertionVerdict(
            assertion=assertion_hash,
            key=hash_values("imported", assertion_hash)[:_SHORT_HASH],
            text=self._mask(verdict.text),
            status=_STATUSES[verdict.passed],
            evidence=self._mask(evidence),
            judge=self._mask(judge) if "judge" in strip_negations(assertion) else None,
        )

    def _locate_transcript(self, file: Path | None) -> str | None:
        """Return a transcript's path from the repository's top, if it lies inside."""
        if file is None or not str(file).isprintable():
            return None
        real = file.resolve()
        return real.relative_to(self._top).as_posix() if real.is_relative_to(self._top) else None


def _hash_iteration(suite: str, past: PastIteration) -> str:
    # Nothing of this clone, this folder or today's cases is in it, so every import agrees on it.
    results = [
        (result.case, result.setup, result.repeat, result.verdicts, result.totals)
        for result in past.results
    ]
    return hash_values("imported", suite, past.number, results)


def _hash_grading(iteration: _Iteration, result: Result) -> str:
    return hash_values(iteration.id, result.case, result.setup.is_baseline, result.repeat)


def _list_slots(iteration: _Iteration, results: list[Result]) -> list[Document]:
    """Return a slot for each result. The subject's repeats and the baseline's each count from 1."""
    slots = []
    repeats: Counter[bool] = Counter()
    for result in results:
        is_baseline = result.setup.is_baseline
        repeats[is_baseline] += 1
        slots.append(
            {
                "baseline": is_baseline,
                "repeat": repeats[is_baseline],
                "grading": _hash_grading(iteration, result),
                "round": _ROUND,
            }
        )
    return slots
