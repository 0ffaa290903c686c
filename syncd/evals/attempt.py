"""Does one job: has the subject make an output unless there is one, and grades it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from syncd.base.wording import some
from syncd.effects.bills import Bill, collect_bills
from syncd.effects.model_prices import price_call
from syncd.effects.models import Model
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.secrets import Masker
from syncd.evals.case import NO_INSTRUCTIONS, Case, Instructions
from syncd.evals.events import AttemptEnded, Event, OutputMade
from syncd.evals.jobs import Job, Output, Usage, read_usage
from syncd.evals.misgraded import RULES
from syncd.evals.plan import Target
from syncd.evals.scratch import Scratch
from syncd.evals.source_tree import SourceTree
from syncd.evals.spending import Meter, Role
from syncd.evals.subjects.protocol import Request
from syncd.evals.suite import Suite
from syncd.grading.criteria import Criterion
from syncd.grading.grade import Material, build_error_verdict, grade_assertion
from syncd.storage.records.eval_records import AssertionVerdict, AttemptRecord
from syncd.storage.records.stored import Stored
from syncd.storage.records.transcripts import Count, encode_transcript, make_reference

INTERRUPTED = "the run was interrupted"

_Value = TypeVar("_Value", bound=Stored)


class SuiteContext(NamedTuple):
    """What all the jobs of a suite share."""

    runtime: Runtime
    suite: Suite
    iteration_id: str
    subject_model: Model | None
    judge: Model | None
    tree: SourceTree
    draft_header: Callable[[], dict[str, Any]]  # Of a new attempt's record.
    emit: Callable[[Event], None]
    meter: Meter


class AttemptRunner:
    """Runs one job, and emits each thing that is worth keeping as soon as it exists."""

    def __init__(self, context: SuiteContext, job: Job) -> None:
        self._context = context
        self._job = job
        self.dollars: float | None = None  # What its calls cost, once one has a known cost.
        self._mask = context.runtime.mask
        self._output = job.output
        self._verdicts = dict(job.verdicts)
        # The output as it was made, and with its secrets masked. Only the second is ever stored.
        self._transcript = job.transcript
        self._masked = job.transcript
        # Targets with the same grading hash are filled by one attempt.
        self._unrecorded = list({target.slot.grading: target for target in job.targets}.values())

    def run(self) -> bool:
        """Run the job. Return False after an error that other jobs may meet too.

        A fatal error is recorded, and then raised.
        """
        try:
            self._make_and_grade()
        except OSError as error:
            self._end_attempts(f"{error.strerror or error}: {error.filename}")
            return False
        except EffectError as error:
            self._end_attempts(self._mask(str(error)))
            if error.is_fatal:
                raise
            return self._job.lacks_files  # That error is this case's alone.
        records = self._end_attempts("it was not graded")
        return not any(record.has_error for record in records)

    def salvage(self) -> None:
        """Keep the verdicts that were paid for, after an interruption."""
        verdicts = self._verdicts.copy()  # The job's own thread may still be adding to them.
        new_keys = verdicts.keys() - self._job.verdicts.keys()
        if any(verdicts[key].judge is not None for key in new_keys):
            self._end_attempts(INTERRUPTED)

    def _make_and_grade(self) -> None:
        first, *others = self._unrecorded
        suite = self._context.suite
        instructions = NO_INSTRUCTIONS if first.slot.baseline else suite.instructions
        with self._open_scratch(first, instructions) as scratch:
            if self._output is None:
                self._make_output(first, instructions, scratch)
            self._grade_case(first.case, scratch)
        for target in others:
            with self._open_scratch(target, instructions) as scratch:
                self._grade_case(target.case, scratch)

    def _open_scratch(self, target: Target, instructions: Instructions) -> Scratch:
        subject = self._context.suite.subject
        set_up = partial(subject.set_up, case=target.case.document, baseline=target.slot.baseline)
        return Scratch(target.case, instructions, self._context.tree, set_up)

    def _make_output(self, target: Target, instructions: Instructions, scratch: Scratch) -> None:
        context = self._context
        subject = context.suite.subject
        case = target.case
        if case.missing:
            message = f"the repository has no {some(case.missing, 3)}"
            raise EffectError(message, "add it, or take it out of `files`")
        request = Request(case, instructions.text, scratch, context.runtime, context.subject_model)
        with collect_bills() as bills:
            try:
                transcript = subject.run(request)
            except EffectError:
                self._pay_for_unused("subject", context.subject_model, bills)
                raise
        usage = self._add_cost(read_usage(transcript))
        if subject.costs_a_call:
            calls = subject.count_calls(case.document)
            self._count_call("subject", usage.tokens, usage.cost, calls)
        scratch.require_unchanged_sources()

        masked = _mask_value(self._mask, transcript)
        masked = masked.replace(
            suite=context.suite.name,
            case=case.id,
            subject=self._mask(subject.label),
            baseline=target.slot.baseline,
            masked=masked.output != transcript.output or masked.files != transcript.files,
        )
        stored = encode_transcript(self._job.transcript_key, masked)
        context.emit(OutputMade(context.suite.name, stored))
        self._transcript = transcript
        self._masked = masked
        self._output = Output(stored.id, make_reference(stored.file), usage)

    def _add_cost(self, usage: Usage) -> Usage:
        """Price a model's tokens, unless the output came with its cost."""
        model = self._context.suite.subject.model
        if model is None or usage.cost is not None:
            return usage
        tokens = (_read_count(usage.input_tokens), _read_count(usage.output_tokens))
        return usage._replace(cost=price_call(model, *tokens))

    def _pay_judge(self, verdict: AssertionVerdict) -> AssertionVerdict:
        """Count the judge's call, if there was one, and return the verdict with its cost."""
        judge = self._context.judge
        if judge is None or verdict.judge is None:
            return verdict
        cost = price_call(judge.spec, verdict.input_tokens, verdict.output_tokens)
        self._count_call("judge", verdict.tokens, cost)
        return verdict.replace(cost=cost)

    def _pay_for_unused(self, role: Role, model: Model | None, bills: list[Bill]) -> None:
        """Count the calls that led to an error, and so are in no record."""
        for bill in bills:
            cost = bill.cost
            if model and cost is None:
                cost = price_call(model.spec, bill.input_tokens, bill.output_tokens)
            self._count_call(role, bill.tokens, cost)

    def _count_call(self, role: Role, tokens: Count, cost: float | None, calls: int = 1) -> None:
        self._context.meter.count_call(role, _read_count(tokens), cost, calls)
        if cost is not None:
            self.dollars = (self.dollars or 0) + cost

    def _grade_case(self, case: Case, scratch: Scratch) -> None:
        transcript = self._transcript
        if transcript is None or self._masked is None:
            return  # The output has every verdict already.
        for_judge = {
            "task": case.document.get("prompt"),
            "expected": case.document.get("expected_output"),
        }
        material = Material(
            transcript=transcript,
            masked=self._masked,
            context=self._mask.throughout(for_judge),
            place=lambda: scratch.prepare_for_grading(transcript),
        )
        # Commands share the folder, so if one must run they all do.
        uses_folder = any(
            criterion.needs_folder and criterion.key not in self._verdicts
            for criterion in case.criteria
        )
        context = self._context
        for criterion in case.criteria:
            if criterion.key not in self._verdicts or (uses_folder and criterion.needs_folder):
                with collect_bills() as bills:
                    verdict = grade_assertion(context.runtime, context.judge, criterion, material)
                if verdict.judge is None:
                    self._pay_for_unused("judge", context.judge, bills)
                if criterion.needs_folder:
                    scratch.require_unchanged_sources()
                self._verdicts.setdefault(criterion.key, self._pay_judge(verdict))

    def _end_attempts(self, why_unfinished: str) -> list[AttemptRecord]:
        """Emit a record for each target that has none yet, and return those records."""
        targets = self._unrecorded
        self._unrecorded = []
        records = [self._build_record(target, why_unfinished) for target in targets]
        for record in records:
            self._context.emit(AttemptEnded(record.suite, record))
        return records

    def _build_record(self, target: Target, why_unfinished: str) -> AttemptRecord:
        record = AttemptRecord(
            **self._context.draft_header(),
            suite=self._context.suite.name,
            iteration=self._context.iteration_id,
            case=target.case.id,
            generation=target.slot.generation,
            grading=target.slot.grading,
            round=self._job.round,
            error=None,
            output=None,
            transcript=None,
            results=[],
            rules=RULES,
        )
        output = self._output
        if output is None:
            return record.replace(error=self._mask.throughout(why_unfinished))
        criteria = target.case.criteria
        return record.replace(
            output=output.id,
            transcript=output.transcript,
            results=[self._finalize_verdict(criterion, why_unfinished) for criterion in criteria],
            **self._add_cost(output.usage)._asdict(),
        )

    def _finalize_verdict(self, criterion: Criterion, why_unfinished: str) -> AssertionVerdict:
        verdict = self._verdicts.get(criterion.key)
        if verdict is None:
            verdict = build_error_verdict(criterion, why_unfinished)
        # A verdict that is reused may have been given under other words.
        return _mask_value(self._mask, verdict.replace(text=criterion.text))


def _read_count(count: Count) -> int | None:
    return int(count) if isinstance(count, int | float) else None


def _mask_value(mask: Masker, value: _Value) -> _Value:
    """Return the value with secrets masked in all its text."""
    stored = value.to_json()
    masked = mask.throughout(stored)
    return value if masked == stored else value.from_json(masked)
