"""Decides which iteration a suite is at, and the least work that would complete it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from syncd.base.canonical import hashed
from syncd.base.replies.evals import Iteration
from syncd.evals.scratch import can_be_restored, has_sound_files
from syncd.evals.suite import Case, Slot, Suite
from syncd.grading.criteria import Criterion
from syncd.grading.grade import Result
from syncd.storage.index.evals.queries import Logbook, Record
from syncd.storage.index.evals.tables import slot_of
from syncd.storage.records.transcripts import Transcript, Transcripts, reference_to

Shard = tuple[int, int]

# These can be graded on a transcript that has had secrets masked, with the same verdict as on the real output.
_BLIND_TO_MASKS = ("judge", "max_duration_ms", "max_tokens")
FACTS = ("duration_ms", "input_tokens", "output_tokens", "tokens")
_LARGEST_COUNT = 10**15  # that a record can hold


@dataclass
class Job:
    """One output, and every attempt that is graded on it. Cases that ask the same thing share one."""

    generation: str
    round: str
    targets: list[tuple[Case, Slot]] = field(default_factory=list)
    earlier: list[Record] = field(default_factory=list)
    kept: dict[str, Any] | None = (
        None  # the id, transcript and facts of an output that need not be made again
    )
    made: Transcript | None = None  # its transcript, where there is anything left to grade
    verdicts: dict[str, Result] = field(default_factory=dict)
    obstacle: str = "this clone has no transcript to grade"  # why an earlier output will not do

    @property
    def key(self) -> str:
        return hashed(self.generation, self.round)

    @property
    def has_failed_before(self) -> bool:
        return bool(self.earlier) and not _is_graded(self.earlier[-1])

    def ungraded(self) -> list[Criterion]:
        wanted = {one.key: one for case, _ in self.targets for one in case.criteria}
        return [criterion for key, criterion in wanted.items() if key not in self.verdicts]

    @property
    def lacks_files(self) -> bool:
        return self.kept is None and bool(self.targets[0][0].missing)

    def calls(self, suite: Suite) -> int:
        if self.lacks_files:
            return 0
        return (self.kept is None and suite.path is None) + sum(
            one.is_judged for one in self.ungraded()
        )


class Plan(NamedTuple):
    suite: Suite
    id: str
    existing: Iteration | None
    rounds: dict[str, str]  # by grading hash
    stale: list[tuple[Case, Slot]]
    cases: Sequence[Case]  # those of the shard

    @property
    def is_forced(self) -> bool:
        return self.id != self.suite.content


def plan(suite: Suite, logbook: Logbook, force: bool = False, shard: Shard = (1, 1)) -> Plan:
    cases = suite.cases[shard[0] - 1 :: shard[1]]
    existing = logbook.current(suite.content)
    if existing:
        resumed = _planned(
            suite, logbook, existing["id"], existing, logbook.rounds(existing["id"]), cases
        )
        # Every shard of one forced run must reach the same iteration, whether or not it has seen the others.
        joins = (
            shard[1] > 1
            and resumed.is_forced
            and len(resumed.stale) == sum(len(case.slots) for case in cases)
        )
        if not force or (joins and not existing["complete"]):
            return resumed
    slots = [slot for case in suite.cases for slot in case.slots]
    if force:
        name = hashed(suite.content, existing and existing["id"])
        return _planned(
            suite, logbook, name, None, {slot.grading: name[:16] for slot in slots}, cases
        )
    # The newest outputs are carried over: someone may have forced them because the model had changed.
    latest = logbook.latest_rounds(slot.generation for slot in slots)
    rounds = {slot.grading: latest.get(slot.generation, "") for slot in slots}
    return _planned(suite, logbook, suite.content, None, rounds, cases)


def _planned(
    suite: Suite,
    logbook: Logbook,
    name: str,
    existing: Iteration | None,
    rounds: dict[str, str],
    cases: Sequence[Case],
) -> Plan:
    wanted = [
        (case, slot, slot_of(slot.grading, rounds.get(slot.grading, "")))
        for case in cases
        for slot in case.slots
    ]
    graded = logbook.graded(key for _, _, key in wanted)
    return Plan(
        suite,
        name,
        existing,
        rounds,
        [(case, slot) for case, slot, key in wanted if key not in graded],
        cases,
    )


def jobs_of(planned: Plan, logbook: Logbook, transcripts: Transcripts) -> list[Job]:
    jobs: dict[tuple[str, str], Job] = {}
    for case, slot in planned.stale:
        key = (slot.generation, planned.rounds.get(slot.grading, ""))
        jobs.setdefault(key, Job(*key)).targets.append((case, slot))
    for attempt in logbook.attempts_at(generation for generation, _ in jobs):
        if job := jobs.get((attempt["generation"], attempt["round"])):
            job.earlier.append(attempt)
    for job in jobs.values():
        _find_output(job, transcripts, can_reread=planned.suite.path is None)
    # Those that failed go last, so that a few bad cases cannot keep the rest from ever running.
    return sorted(jobs.values(), key=lambda job: job.has_failed_before)


def _find_output(job: Job, transcripts: Transcripts, can_reread: bool) -> None:
    verdicts: dict[str, dict[str, Result]] = defaultdict(dict)
    for attempt in job.earlier:
        for result in attempt["results"]:
            if attempt["output"] and result["status"] != "error":
                verdicts[attempt["output"]].setdefault(result["key"], result)
    for attempt in job.earlier:
        job.verdicts = verdicts.get(attempt["output"], {})
        if attempt["output"] and not job.ungraded():
            job.kept = {key: attempt.get(key) for key in ("output", "transcript", *FACTS)}
            return
    for file, made in _stored(job, transcripts) if can_reread else ():
        job.verdicts = verdicts.get(made["id"], {})
        if _suffices(made, job.ungraded()):
            job.made = made
            job.kept = {"output": made["id"], "transcript": reference_to(file)} | {
                key: made.get(key) for key in FACTS
            }
            return
        job.obstacle = (
            "a secret was masked in its output"
            if made.get("masked")
            else "not all its files could be kept"
        )
    job.verdicts = {}


def _stored(job: Job, transcripts: Transcripts) -> Iterator[tuple[str, Transcript]]:
    """Those that were graded before come first. One with no record was left by a run that was cut short."""
    order = [attempt["transcript"] for attempt in job.earlier]
    files = transcripts.files_for(job.key)
    for file in sorted(
        files, key=lambda file: [*order, reference_to(file)].index(reference_to(file))
    ):
        if (made := transcripts.read(file)) and _can_be_graded(made):
            yield file, made


def _can_be_graded(made: Transcript) -> bool:
    """A fetched transcript is anyone's work. One that is not as syncd writes it counts as absent."""
    counts: list[Any] = [
        made.get("duration_ms"),
        *(made[key] for key in FACTS if made.get(key) is not None),
    ]
    is_counted = all(
        type(count) in (int, float) and 0 <= count <= _LARGEST_COUNT for count in counts
    )
    return is_counted and "walk" not in made and has_sound_files(made)


def _suffices(made: Transcript, criteria: Sequence[Criterion]) -> bool:
    if made.get("masked") and not all(one.kind in _BLIND_TO_MASKS for one in criteria):
        return False
    return not any(one.needs_folder for one in criteria) or can_be_restored(made)


def _is_graded(attempt: Record) -> bool:
    return not attempt["error"] and all(
        result["status"] != "error" for result in attempt["results"]
    )
