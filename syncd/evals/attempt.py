"""Does one job: makes an output unless there is one, grades it, and hands over each thing that is worth keeping."""

from collections.abc import Callable
from typing import Any, NamedTuple

from syncd.effects.models import Model
from syncd.effects.runtime import EffectError, Runtime
from syncd.evals.plan import FACTS, Job
from syncd.evals.scratch import Scratch
from syncd.evals.source_tree import SourceTree
from syncd.evals.subjects import Made, generate
from syncd.evals.suite import Case, Slot, Suite
from syncd.grading.grade import Result, Work, errored, grade
from syncd.storage.records.transcripts import encode_transcript, reference_to

Fields = dict[str, Any]


class SuiteContext(NamedTuple):
    """What all the jobs of a suite share."""

    world: Runtime
    suite: Suite
    subject: Model | None
    judge: Model | None
    root: SourceTree
    keep_transcript: Callable[[str, bytes], None]
    keep_attempt: Callable[[Fields], None]


class AttemptRunner:
    def __init__(self, bench: SuiteContext, job: Job) -> None:
        self._bench = bench
        self._job = job
        self._kept = job.kept
        self._verdicts = dict(job.verdicts)
        self._waiting = list({slot.grading: (case, slot) for case, slot in job.targets}.values())

    def run(self) -> bool:
        """False after an error that other jobs may meet too. A fatal one is recorded, and then raised."""
        bench, (case, slot) = self._bench, self._waiting[0]
        try:
            with Scratch(bench.suite, case, bench.root, slot.baseline) as scratch:
                made, masked = (
                    (self._job.made, self._job.made)
                    if self._kept
                    else self._generate(case, slot, scratch)
                )
                self._grade(case, made, masked, scratch)
            for other, _ in self._waiting[1:]:
                with Scratch(bench.suite, other, bench.root, slot.baseline) as scratch:
                    self._grade(other, made, masked, scratch)
        except OSError as error:
            self._finish(f"{error.strerror or error}: {error.filename}")
            return False
        except EffectError as error:
            self._finish(bench.world.mask(str(error)))
            if error.is_fatal:
                raise
            return self._job.lacks_files
        return self._finish("it was not graded")

    def salvage(self) -> None:
        """After an interruption: keeps the verdicts that were paid for."""
        if any(
            "judge" in result
            for key, result in list(self._verdicts.items())
            if key not in self._job.verdicts
        ):
            self._finish("the run was interrupted")

    def _generate(self, case: Case, slot: Slot, scratch: Scratch) -> tuple[Made, Made]:
        bench = self._bench
        made = generate(bench.world, bench.suite, bench.subject, case, slot.baseline, scratch)
        bench.root.require_unchanged(scratch.root_used)
        masked = bench.world.mask.throughout(made)
        if any(masked.get(key) != made.get(key) for key in ("output", "files")):
            masked["masked"] = True
        about = {
            "suite": bench.suite.name,
            "case": case.id,
            "subject": bench.world.mask(bench.suite.subject_label),
        }
        name, file, content = encode_transcript(
            self._job.key, about | {"baseline": slot.baseline} | masked
        )
        bench.keep_transcript(file, content)
        self._kept = {"output": name, "transcript": reference_to(file)} | {
            key: made.get(key) for key in FACTS
        }
        return made, masked

    def _grade(self, case: Case, made: Made | None, masked: Made | None, scratch: Scratch) -> None:
        if made is None or masked is None:
            return
        bench = self._bench
        context = {
            "task": case.document.get("prompt"),
            "expected": case.document.get("expected_output"),
        }
        work = Work(made, masked, bench.world.mask.throughout(context), lambda: scratch.place(made))
        # Commands share the folder, so if one must run they all do.
        needs_folder = any(
            one.needs_folder and one.key not in self._verdicts for one in case.criteria
        )
        for criterion in case.criteria:
            if criterion.key not in self._verdicts or (needs_folder and criterion.needs_folder):
                result = grade(bench.world, bench.judge, criterion, work)
                if criterion.needs_folder:
                    bench.root.require_unchanged(scratch.root_used)
                self._verdicts.setdefault(criterion.key, result)

    def _finish(self, why_not: str) -> bool:
        waiting, self._waiting = self._waiting, []
        is_sound = True
        for case, slot in waiting:
            results: list[Result] = [
                (self._verdicts.get(one.key) or errored(one, why_not)) | {"text": one.text}
                for one in (case.criteria if self._kept else ())
            ]
            made = self._kept or {"output": None, "transcript": None, "error": why_not}
            hashes = {
                "generation": slot.generation,
                "grading": slot.grading,
                "round": self._job.round,
            }
            self._bench.keep_attempt(
                {"case": case.id, **hashes, "error": None, **made, "results": results}
            )
            is_sound &= all(result["status"] != "error" for result in results)
        return is_sound
