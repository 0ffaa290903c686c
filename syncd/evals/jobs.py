"""Turns a plan into the least work that completes it, by reusing outputs and verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from syncd.base.canonical import hash_values
from syncd.core.definitions.suites.assertions import AGENT_KINDS, TRIGGER_KIND
from syncd.core.formats.atif import FinalMetrics
from syncd.effects.model_prices import price_call
from syncd.evals.misgraded import explain_unsound_output
from syncd.evals.plan import Plan, Target
from syncd.evals.subjects.protocol import Subject
from syncd.evals.written_files import can_restore_files, is_well_formed
from syncd.grading.criteria import Criterion
from syncd.grading.shown_work import can_render_work
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import AssertionVerdict, AttemptRecord
from syncd.storage.records.stored import UNSET
from syncd.storage.records.transcripts import Count, Transcript, Transcripts, make_reference

Verdicts = dict[str, AssertionVerdict]  # By the criterion's key.

# These give the same verdict on a transcript with its secrets masked as on the real output.
_KINDS_BLIND_TO_MASKS = ("judge", "max_duration_ms", "max_tokens", TRIGGER_KIND, *AGENT_KINDS)
_KINDS_ON_A_TRAJECTORY = {"tool_used", "tool_order", "skill_used", "max_cost", "max_steps"}
_LARGEST_COUNT_IN_A_RECORD = 10**15


class Usage(NamedTuple):
    """What it took to make an output."""

    duration_ms: Count
    input_tokens: Count
    output_tokens: Count
    tokens: Count
    cost: float | None = None  # In US dollars.


class Output(NamedTuple):
    """An output that exists, as an attempt's record names it."""

    id: str
    transcript: str | None  # A reference.
    usage: Usage


def read_usage(source: Transcript | AttemptRecord) -> Usage:
    """Return the usage as an attempt records it, with null for what is not known."""
    counts = (source.duration_ms, source.input_tokens, source.output_tokens, source.tokens)
    duration_ms, *tokens = (None if count is UNSET else count for count in counts)
    usage = Usage(duration_ms, tokens[0], tokens[1], tokens[2])
    if isinstance(source, AttemptRecord):
        return usage._replace(cost=source.cost)
    return _add_totals(usage, source)


def _add_totals(usage: Usage, transcript: Transcript) -> Usage:
    """Add the cost from a transcript's trajectory, and its tokens if they are not known yet."""
    metrics = (transcript.trajectory or {}).get("final_metrics")
    if not metrics:
        return usage
    try:
        totals = msgspec.convert(metrics, FinalMetrics)
    except msgspec.ValidationError:
        return usage
    usage = usage._replace(cost=totals.total_cost_usd)
    prompt = totals.total_prompt_tokens
    completion = totals.total_completion_tokens
    if usage.tokens is not None or prompt is None or completion is None:
        return usage
    tokens = min(prompt + completion, _LARGEST_COUNT_IN_A_RECORD)
    return usage._replace(input_tokens=prompt, output_tokens=completion, tokens=tokens)


@dataclass
class Job:
    """One output, and every attempt that is graded on it. Cases that ask the same share one."""

    generation: str
    round: str
    targets: list[Target] = field(default_factory=list)
    earlier_attempts: list[AttemptRecord] = field(default_factory=list)
    output: Output | None = None  # One that need not be made again.
    transcript: Transcript | None = None  # That output's, if anything is left to grade.
    verdicts: Verdicts = field(default_factory=dict)  # Those that the output has already.
    obstacle: str = "this clone has no transcript to grade"  # Why no earlier output will do.

    @property
    def transcript_key(self) -> str:
        return hash_values(self.generation, self.round)

    @property
    def needs_output(self) -> bool:
        return self.output is None

    @property
    def needs_judge(self) -> bool:
        return any(criterion.is_judged for criterion in self.list_ungraded())

    @property
    def lacks_files(self) -> bool:
        return self.needs_output and bool(self.targets[0].case.missing)

    @property
    def has_failed_before(self) -> bool:
        return bool(self.earlier_attempts) and self.earlier_attempts[-1].has_error

    def list_criteria(self) -> list[Criterion]:
        return [criterion for target in self.targets for criterion in target.case.criteria]

    def list_ungraded(self) -> list[Criterion]:
        distinct = {criterion.key: criterion for criterion in self.list_criteria()}
        return [criterion for key, criterion in distinct.items() if key not in self.verdicts]

    def count_calls(self, subject: Subject) -> int:
        if self.lacks_files:
            return 0
        calls = sum(criterion.is_judged for criterion in self.list_ungraded())
        if self.needs_output:
            calls += subject.count_calls(self.targets[0].case.document)
        return calls


def build_jobs(plan: Plan, logbook: Logbook, transcripts: Transcripts) -> list[Job]:
    jobs: dict[tuple[str, str], Job] = {}
    for target in plan.stale:
        key = (target.slot.generation, plan.rounds.get(target.slot.grading, ""))
        jobs.setdefault(key, Job(*key)).targets.append(target)
    for attempt in logbook.find_attempts(job.generation for job in jobs.values()):
        key = (attempt.generation, attempt.round)
        if key in jobs:
            jobs[key].earlier_attempts.append(attempt)

    for job in jobs.values():
        verdicts = _group_verdicts_by_output(job.earlier_attempts)
        _reuse_graded_output(job, verdicts)
        if job.needs_output and plan.suite.subject.costs_a_call:
            _reuse_transcript(job, verdicts, transcripts, plan.suite.subject)
        if job.needs_output:
            job.verdicts = {}
    # Those that failed go last, so that a few bad cases cannot keep the rest from ever running.
    return sorted(jobs.values(), key=lambda job: job.has_failed_before)


def can_be_graded(transcript: Transcript) -> bool:
    """Return whether a stored transcript is as syncd writes one. A fetched one is anyone's work."""
    usage = read_usage(transcript)
    if usage.duration_ms is None or transcript.walk is not None:
        return False
    counts = [count for count in usage if isinstance(count, int | float)]
    if not all(0 <= count <= _LARGEST_COUNT_IN_A_RECORD for count in counts):
        return False
    return all(is_well_formed(file) for file in transcript.written_files.values())


def _group_verdicts_by_output(attempts: Sequence[AttemptRecord]) -> dict[str, Verdicts]:
    """Collect the first verdict that each criterion got on each output."""
    by_output: dict[str, Verdicts] = defaultdict(dict)
    for attempt in attempts:
        for verdict in attempt.results:
            if attempt.output and not verdict.is_error:
                by_output[attempt.output].setdefault(verdict.key, verdict)
    return by_output


def _reuse_graded_output(job: Job, verdicts: dict[str, Verdicts]) -> None:
    """Give the job an earlier output that has every verdict already, if there is one."""
    for attempt in job.earlier_attempts:
        if not attempt.output:
            continue
        job.verdicts = verdicts.get(attempt.output, {})
        if not job.list_ungraded():
            job.output = Output(attempt.output, attempt.transcript, read_usage(attempt))
            return


def _reuse_transcript(
    job: Job, verdicts: dict[str, Verdicts], transcripts: Transcripts, subject: Subject
) -> None:
    """Give the job a stored transcript on which the rest can be graded, if there is one."""
    for reference, transcript in _load_transcripts(job, transcripts):
        if explain_unsound_output(subject, transcript):
            job.obstacle = "its stored output is no answer to grade"
            continue
        job.verdicts = verdicts.get(transcript.id, {})
        lack = _find_lack(subject, transcript, job.list_ungraded())
        if lack:
            job.obstacle = f"its output was recorded with no {lack}"
            continue
        if _is_enough_to_grade(transcript, job.list_ungraded()):
            job.transcript = transcript
            job.output = Output(transcript.id, reference, read_usage(transcript))
            return
        if transcript.masked:
            job.obstacle = "a secret was masked in its output"
        else:
            job.obstacle = "not all its files could be kept"


def _load_transcripts(job: Job, transcripts: Transcripts) -> Iterator[tuple[str, Transcript]]:
    """Yield the job's stored transcripts, each after its reference.

    Those that were graded before come first. One with no record was left by an interrupted run.
    """
    files = {make_reference(file): file for file in transcripts.find_files(job.transcript_key)}
    recorded = [attempt.transcript for attempt in job.earlier_attempts if attempt.transcript]
    for reference in dict.fromkeys([*recorded, *files]):
        if reference not in files:
            continue
        transcript = transcripts.load(files[reference])
        if transcript and can_be_graded(transcript):
            yield reference, transcript


def _find_lack(
    subject: Subject, transcript: Transcript, criteria: Sequence[Criterion]
) -> str | None:
    """Name what the criteria need and a model's stored transcript lacks, if a new one has it."""
    if subject.model is None:
        return None
    kinds = {criterion.kind for criterion in criteria}
    if transcript.trajectory is None and kinds & _KINDS_ON_A_TRAJECTORY:
        return "trajectory"
    usage = read_usage(transcript)
    if "max_cost" not in kinds or usage.cost is not None:
        return None
    cost_today = price_call(subject.model, usage.input_tokens or None, usage.output_tokens or None)
    return None if cost_today is None else "cost"


def _is_enough_to_grade(transcript: Transcript, criteria: Sequence[Criterion]) -> bool:
    needs_real_output = any(criterion.kind not in _KINDS_BLIND_TO_MASKS for criterion in criteria)
    if needs_real_output and transcript.masked:
        return False
    if any(criterion.is_judged for criterion in criteria) and not can_render_work(transcript):
        return False
    needs_folder = any(criterion.needs_folder for criterion in criteria)
    return not needs_folder or can_restore_files(transcript)
