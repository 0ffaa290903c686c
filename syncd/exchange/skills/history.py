"""Turns past iterations into the logbook's records, leaving out what it has already."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from syncd.base.canonical import digest, hashed
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import (
    assertions_of,
    definition_of,
    identity,
    in_words,
    innermost,
    spelt_out,
)
from syncd.core.definitions.suites.cases.field_aliases import NAMES, CaseReader
from syncd.core.formats.csv import Row
from syncd.core.formats.schema import is_valid
from syncd.effects.secrets import Masker
from syncd.exchange.skills.find import slug
from syncd.exchange.skills.iterations import Past
from syncd.exchange.skills.notes import Notes, as_map, text_in
from syncd.exchange.skills.results import Result, Verdict
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import run_id, slot_of
from syncd.storage.records.eval_records import case_entry, encode_suite_snapshot
from syncd.storage.records.journal import Record

_UNNAMED_JUDGE = "imported"


class Recorder:
    def __init__(
        self, top: str, logbook: Logbook, draft: Callable[[str], Record], mask: Masker, notes: Notes
    ) -> None:
        self.records: list[Record] = []
        self.blobs: list[bytes] = []
        self.counts: Counter[str] = Counter()
        self._top = Path(top)
        self._logbook = logbook
        self._feedback = cache(logbook.feedback)
        self._draft = draft
        self._mask = mask.throughout
        self._notes = notes

    def add(self, suite: str, cases: Sequence[Document], past: Past) -> None:
        """`cases` are the suite's as they are now."""
        # Nothing of this clone, this folder or today's cases is in the hash, so every import agrees on it.
        said = [(one.case, one.setup, one.repeat, one.verdicts, one.totals) for one in past.results]
        content = hashed("imported", suite, past.number, said)
        imported = [one for one in self._logbook.iterations(suite) if one["imported"]]
        known = [one for one in imported if one["id"] == content] or [
            x for x in imported if x["number"] == past.number
        ]
        iteration = known[0]["id"] if known else content
        now = {slug(name): case for case in cases for name in _other_names(case)} | {
            one["id"]: one for one in cases
        }
        runs: dict[str, list[Result]] = {}
        ids = {}
        for one in past.results:
            case = now.get(one.case) or now.get(slug(one.case).removeprefix("eval-"), {})
            ids[one.case] = case.get("id", one.case)
            runs.setdefault(ids[one.case], []).append(one)
        made = [
            self._run(suite, iteration, past, name, now.get(name, {}), results)
            for name, results in runs.items()
        ]
        attempts = [attempt for _, own in made for attempt in own]
        if not known:
            self._open(suite, iteration, past, [entry for entry, _ in made])
            self.records += attempts
        elif iteration != content:
            self._mend(iteration, past, attempts)
        for name, comment in dict.fromkeys(past.feedback):
            self._comment(suite, ids[name], iteration, comment)

    def _open(self, suite: str, iteration: str, past: Past, entries: list[Document]) -> None:
        snapshot = encode_suite_snapshot(
            suite, entries, subject=self._mask(past.subject), judge=self._mask(past.judge)
        )
        known = {
            key: value
            for key, value in (("ran_at", past.ran_at), ("note", self._mask(past.note)))
            if value
        }
        own = {
            "suite": suite,
            "iteration": iteration,
            "content": iteration,
            "snapshot": digest(snapshot),
        }
        self.records.append(
            self._draft("iteration") | own | {"version": None, "number": past.number} | known
        )
        self.blobs.append(snapshot)
        self.counts["iterations"] += 1

    def _mend(self, iteration: str, past: Past, attempts: list[Record]) -> None:
        """A grading that could not be read before fills its place now. Nothing else in a recorded iteration changes."""
        places = self._logbook.rounds(iteration)
        graded = self._logbook.graded(slot_of(grading, "") for grading in places)
        recorded = {one["output"] for one in self._logbook.attempts_at(places)}
        for attempt in attempts:
            if attempt["output"] in recorded:
                continue
            if attempt["grading"] in places and slot_of(attempt["grading"], "") not in graded:
                self.records.append(attempt)
                self.counts["mended_gradings"] += 1
            else:
                self._notes.warn(
                    f"{past.folder} has changed since it was imported; the recorded results were kept"
                )

    def _comment(self, suite: str, case: str, iteration: str, comment: str) -> None:
        run, masked = run_id(suite, case, iteration), self._mask(comment)
        if not any(
            one["run"] == run and one["comment"] in (comment, masked)
            for _, _, one in self._feedback(suite)
        ):
            own = {"suite": suite, "case": case, "iteration": iteration, "comment": masked}
            self.records.append(self._draft("feedback") | own)
            self.counts["comments"] += 1

    def _run(
        self,
        suite: str,
        iteration: str,
        past: Past,
        name: str,
        now: Document,
        results: list[Result],
    ) -> tuple[Document, list[Record]]:
        results = sorted(results, key=lambda one: one.setup.is_baseline)
        then = _as_it_was(results)
        by_text = {in_words(one): one for one in assertions_of(then)}
        # A workspace that does not give the prompt cannot show that it changed; its assertions still can.
        definition = (
            definition_of({"prompt": now.get("prompt")} | then) if results[0].verdicts else None
        )
        places, attempts = [], []
        repeats: Counter[bool] = Counter()
        for one in results:
            baseline = one.setup.is_baseline
            repeats[baseline] += 1
            grading = hashed(iteration, one.case, baseline, one.repeat)
            places.append(
                {"baseline": baseline, "repeat": repeats[baseline], "grading": grading, "round": ""}
            )
            judge = text_in(one.about, "grader") or past.judge or _UNNAMED_JUDGE
            own = {
                "suite": suite,
                "case": name,
                "iteration": iteration,
                "generation": grading,
                "grading": grading,
            }
            outcome = {
                "round": "",
                "output": hashed(grading, one.verdicts, one.totals)[:16],
                "transcript": self._inside(one.transcript),
                "error": None
                if one.is_read
                else "its grading could not be read; mend that file and import again",
                "results": self._mask(
                    [_result(verdict, by_text, judge) for verdict in one.verdicts]
                ),
            }
            totals = {"passed": one.totals[0], "total": one.totals[1]} if one.totals else {}
            figures = {
                key: one.figures.get(key)
                for key in ("duration_ms", "input_tokens", "output_tokens", "tokens")
            }
            attempts.append(self._draft("attempt") | own | outcome | figures | totals)
        case = self._mask({"category": now.get("category")} | then) | {"id": name}
        return case_entry(case, definition, places), attempts

    def _inside(self, file: Path | None) -> str | None:
        is_inside = (
            file is not None
            and file.resolve().is_relative_to(self._top)
            and str(file).isprintable()
        )
        return file.resolve().relative_to(self._top).as_posix() if file and is_inside else None


def _other_names(case: Document) -> list[str]:
    return [
        name for key in NAMES if (name := text_in(as_map(case.get("metadata")), key)) and slug(name)
    ]


def _as_it_was(results: list[Result]) -> Document:
    """The assertions are those that were graded, which a case's own description does not always list."""
    about = {key: value for one in reversed(results) for key, value in one.about.items()}
    stated, _ = CaseReader(lambda _: None).read(Row(about, None), 1)
    then: Document = {
        key: stated[key]
        for key in ("category", "prompt", "expected_output")
        if isinstance(stated.get(key), str)
    }
    titled = {one["description"]: one for one in stated.get("assertions", ()) if _is_plain(one)}
    return then | {
        "assertions": [titled.get(verdict.text, verdict.text) for verdict in results[0].verdicts]
    }


def _is_plain(assertion: Any) -> bool:
    is_titled = isinstance(assertion, dict) and "description" in assertion and len(assertion) == 2
    return (
        is_titled
        and "state" not in assertion
        and is_valid("suite", {"cases": [{"id": "1", "assertions": [assertion]}]})
    )


def _result(verdict: Verdict, by_text: dict[str, Any], judge: str) -> dict[str, Any]:
    assertion = by_text.get(verdict.text) or spelt_out(verdict.text)
    status = {True: "pass", False: "fail", None: "error"}[verdict.passed]
    evidence = verdict.evidence or ("the grader gave no verdict" if verdict.passed is None else "")
    names = {"assertion": identity(assertion), "key": hashed("imported", identity(assertion))[:16]}
    judged = {"judge": judge} if "judge" in innermost(assertion) else {}
    return names | {"text": verdict.text, "status": status, "evidence": evidence} | judged
