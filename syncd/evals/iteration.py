"""Evaluates one suite: plans it, opens its iteration, runs what is stale, and compares."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from filelock import FileLock, Timeout

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Iteration, Planned, SuiteResult
from syncd.core.engine.scores.limits import find_breaches
from syncd.core.engine.scores.rates import count_cases_to_run
from syncd.core.engine.scores.triggers import score_triggers
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Grant
from syncd.evals.budget import Budget
from syncd.evals.events import AttemptEnded, Event, Listener, Waiting, ignore_event
from syncd.evals.jobs import Job, build_jobs
from syncd.evals.lineage import Origin, is_committed
from syncd.evals.logbook.versus import compare_iterations
from syncd.evals.misgraded import Misgraded, find_misgraded
from syncd.evals.plan import ALL_CASES, Plan, Shard, Target, make_plan, plan_repeats
from syncd.evals.pool import JobPool
from syncd.evals.recorder import RecordingListener, ResultRecorder
from syncd.evals.snapshot import take_snapshot
from syncd.evals.source_tree import SourceTree
from syncd.evals.stale_reasons import explain_stale_cases
from syncd.evals.suite import Suite
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import AttemptRecord, Confirmation, IterationRecord


class Options(NamedTuple):
    force: bool = False
    dry_run: bool = False
    shard: Shard = ALL_CASES
    note: str | None = None
    concurrency: int | None = None
    is_hook: bool = False
    rev: str | None = None  # The revision, as a hint would name it.
    listener: Listener = ignore_event
    cases: frozenset[str] = frozenset()  # The ids of those to run. With none, all run.


def build_empty_result(suite: str) -> SuiteResult:
    return SuiteResult(
        suite=suite,
        selected=[],
        stale=[],
        carried_over=0,
        calls=0,
        spent={"subject": None, "judge": None},
        iteration=None,
        runs=[],
        comparison=None,
        breaches=[],
        triggers=None,
        error=None,
    )


class SuiteEvaluation:
    """One eval of one suite. `result` is filled in as far as it gets, also after an error."""

    def __init__(
        self,
        runtime: Runtime,
        recorder: ResultRecorder,
        suite: Suite,
        origin: Origin,
        options: Options,
        budget: Budget,
    ) -> None:
        self.result = build_empty_result(suite.name)
        self.result["selected"] = sorted(options.cases)
        self.suite = suite
        self.budget = budget
        self._runtime = runtime
        self._recorder = recorder
        self._origin = origin
        self._options = options
        self._snapshot: tuple[Plan, bytes] | None = None  # The last that was taken.

    def run(self) -> None:
        """Evaluate the suite. Raises Refusal for what keeps it from running."""
        self.result["triggers"] = score_triggers(self.suite.document, [])
        if self._options.dry_run:
            plan, _ = self._plan_jobs()
            if not plan.existing:
                self._recorder.require_unredacted(self._hash_unforced_snapshot())
            return
        with self._begin_work() as tree:
            self._run_stale_cases(tree)

    def record_confirmation(self, iteration: Iteration, confirmation: Confirmation) -> None:
        logbook = self._recorder.open_logbook()
        plan = plan_repeats(self.suite, logbook, iteration, [])
        record = self._draft_iteration(plan, logbook.snapshot_name(iteration["id"]), None)
        record = record.replace(confirmation=confirmation)
        self._recorder.commit(f"{_describe_iteration(plan)}, to be confirmed", [record])

    def run_repeats(self, iteration: Iteration, wanted: list[Target]) -> dict[str, str]:
        """Make those of these attempts that are not on record. Return the errors, by case."""
        errors = {}

        def note_error(event: Event) -> None:
            if isinstance(event, AttemptEnded) and event.record.has_error:
                errors[event.record.case] = _describe_error(event.record)

        with self._begin_work() as tree:
            plan = plan_repeats(self.suite, self._recorder.open_logbook(), iteration, wanted)
            self._run_apart(plan, tree, note_error)
        return errors

    def run_plan(self, plan: Plan) -> None:
        """Make a plan's stale attempts, and open no iteration for them."""
        with self._begin_work() as tree:
            self._run_apart(plan, tree)

    def _run_apart(self, plan: Plan, tree: SourceTree, *listeners: Listener) -> None:
        if plan.stale:
            recorder = self._recorder
            jobs = build_jobs(plan, recorder.open_logbook(), recorder.open_transcripts())
            self.require_runnable(jobs)
            self._run_pool(self._open_pool(plan, jobs, tree), jobs, *listeners)

    @contextmanager
    def _begin_work(self) -> Iterator[SourceTree]:
        with self._open_source_tree() as tree, self._lock_suite():
            try:
                yield tree
            except EffectError as error:
                message = self._runtime.mask(error.message)
                raise Refusal(Code.EVAL_FAILED, message, error.hint) from None

    def _open_source_tree(self) -> SourceTree:
        suite = self.suite
        files = [*suite.input_files(), *(skill.file for skill in suite.instructions.skill_files)]
        commit = None if suite.revision.is_work_tree else suite.revision.commit
        is_head = commit == self._recorder.head.commit
        return SourceTree(self._recorder.location, commit, is_head, files, suite.fixture_files())

    @contextmanager
    def _lock_suite(self) -> Iterator[None]:
        # Two runs at once, such as those of two quick commits, would pay for the same calls.
        name = f"{self.suite.name}.{self._options.shard.number}.lock"
        file = self._recorder.location.clone_path("evals", name)
        os.makedirs(os.path.dirname(file), exist_ok=True)
        lock = FileLock(file)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            self._options.listener(Waiting(self.suite.name))
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _run_stale_cases(self, tree: SourceTree) -> None:
        plan, jobs = self._plan_jobs()
        # The pool comes first, so that a missing API key is found before anything is recorded.
        pool = self._open_pool(plan, jobs, tree)
        if plan.existing:
            self._amend_iteration(plan, plan.existing)
        else:
            self._open_iteration(plan)
        try:
            if jobs:
                self._run_pool(pool, jobs)
        finally:
            self._report_results(plan)

    def _open_pool(self, plan: Plan, jobs: Sequence[Job], tree: SourceTree) -> JobPool:
        draft_header = partial(self._recorder.draft_header, "attempt", self.suite.revision.commit)
        concurrency = self._options.concurrency
        return JobPool(
            self._runtime, plan, jobs, tree, draft_header, concurrency, self.budget.meter
        )

    def _run_pool(self, pool: JobPool, jobs: Sequence[Job], *listeners: Listener) -> None:
        self.budget.spent += self._count_calls(jobs)
        try:
            pool.run([RecordingListener(self._recorder), self._options.listener, *listeners])
        finally:
            self.result["spent"] = self.budget.meter.report()

    def _count_calls(self, jobs: Sequence[Job]) -> int:
        return sum(job.count_calls(self.suite.subject) for job in jobs)

    def _plan_jobs(self) -> tuple[Plan, list[Job]]:
        """Work out what to run, and say so in the result. Raises Refusal if it may not run."""
        suite = self.suite
        misgraded = self._withdraw_misgraded()
        logbook = self._recorder.open_logbook().without(attempt.id for attempt, _ in misgraded)
        options = self._options
        plan = make_plan(
            suite, logbook, force=options.force, shard=options.shard, only=options.cases
        )
        jobs = []
        if plan.stale:
            jobs = build_jobs(plan, logbook, self._recorder.open_transcripts())
            self.result["stale"] = self._explain_jobs(plan, jobs, logbook)
            reasons = {attempt.case: why for attempt, why in misgraded}
            for planned in self.result["stale"]:
                planned["why"] = reasons.get(planned["case"], planned["why"])
        self.result["carried_over"] = len(plan.cases) - len(self.result["stale"])
        self.result["calls"] = self._count_calls(jobs)
        if self._options.dry_run:
            self.result["iteration"] = plan.existing
        self.require_runnable(jobs)
        return plan, jobs

    def _withdraw_misgraded(self) -> list[Misgraded]:
        """Find the unsound attempts. Unless this is a dry run, record that they do not count."""
        recorder = self._recorder
        misgraded = find_misgraded(self.suite, recorder.open_logbook(), recorder.open_transcripts())
        if misgraded and not self._options.dry_run:
            records = [
                found.build_withdrawal(recorder.draft_header("attempt", self.suite.revision.commit))
                for found in misgraded
            ]
            recorder.commit(f"{self.suite.name}: unsound attempts withdrawn", records)
        return misgraded

    def require_runnable(self, jobs: Sequence[Job]) -> None:
        """Raise Refusal unless the jobs have a judge, are within the budget and are approved."""
        if jobs:
            _require_judge(self.suite)
        self.budget.require(self._count_calls(jobs), rev=self._options.rev)
        to_answer = [job.targets[0].case.document for job in jobs if job.needs_output]
        if to_answer:
            self.suite.subject.require_ready(self._runtime, to_answer)
        self._runtime.trust.require(*_list_needed_grants(self.suite, jobs))
        meter = self.budget.meter
        if self.suite.subject.model and any(job.needs_output for job in jobs):
            meter.purse.require_price(self.suite.subject.model)
        if self.suite.judge and any(job.needs_judge for job in jobs):
            meter.purse.require_price(self.suite.judge)
        if meter.must_stop and self._count_calls(jobs):
            meter.require_room()

    def _explain_jobs(self, plan: Plan, jobs: Sequence[Job], logbook: Logbook) -> list[Planned]:
        iterations = logbook.iterations(self.suite.name)
        other_ids = [other["id"] for other in iterations if other["id"] != plan.iteration_id]
        previous = self._recorder.load_snapshot(other_ids[-1]) if other_ids else None
        current = json.loads(self._take_snapshot(plan))
        return explain_stale_cases(plan, jobs, previous, current)

    def _open_iteration(self, plan: Plan) -> None:
        """Record a new iteration, with its snapshot."""
        snapshot = self._take_snapshot(plan)
        unforced = self._hash_unforced_snapshot() if any(plan.rounds.values()) else None
        self._recorder.require_unredacted(unforced or digest(snapshot))

        parent = self._origin.parent
        if plan.is_forced:
            same_content = self._recorder.open_logbook().find_current(self.suite.content)
            if same_content:
                parent = same_content["id"]
        record = self._draft_iteration(plan, digest(snapshot), self._mask_note())
        record = record.replace(unforced_snapshot=unforced, parent=parent)
        self._recorder.commit(_describe_iteration(plan), [record], blobs=[snapshot])

    def _amend_iteration(self, plan: Plan, existing: Iteration) -> None:
        """Record the iteration again, if there is a commit, a person's note or a price to add."""
        is_hook = self._options.is_hook
        note = self._mask_note()
        # A hook's note is only the commit's subject, and must not replace a person's.
        if note == existing["notes"] or (is_hook and existing["notes"]):
            note = None
        was_committed = is_committed(existing["skill_version"])
        adds_commit = is_committed(self._origin.version) and not was_committed
        logbook = self._recorder.open_logbook()
        prices = _list_prices(self.suite)
        adds_price = prices and prices != logbook.prices(plan.iteration_id)
        if adds_commit or adds_price or (note and not is_hook):
            snapshot = logbook.snapshot_name(plan.iteration_id)
            record = self._draft_iteration(plan, snapshot, note)
            self._recorder.commit(_describe_iteration(plan), [record])

    def _draft_iteration(self, plan: Plan, snapshot: str, note: str | None) -> IterationRecord:
        return IterationRecord(
            **self._recorder.draft_header("iteration", self.suite.revision.commit),
            suite=self.suite.name,
            iteration=plan.iteration_id,
            content=self.suite.content,
            snapshot=snapshot,
            version=self._origin.version,
            note=note,
            prices=_list_prices(self.suite) or None,
        )

    def _mask_note(self) -> str | None:
        note = self._options.note
        return self._runtime.mask(note) if note else None

    def _take_snapshot(self, plan: Plan) -> bytes:
        if self._snapshot is None or self._snapshot[0] is not plan:
            self._snapshot = plan, take_snapshot(self.suite, plan.rounds, self._runtime.mask)
        return self._snapshot[1]

    def _hash_unforced_snapshot(self) -> str:
        return digest(take_snapshot(self.suite, {}, self._runtime.mask))

    def _report_results(self, plan: Plan) -> None:
        logbook = self._recorder.open_logbook()
        iteration = logbook.find_iteration(plan.iteration_id)
        if iteration is None:
            return
        runs = logbook.runs(iteration["id"])
        self.result["iteration"] = iteration
        self.result["runs"] = runs
        self.result["triggers"] = score_triggers(self.suite.document, runs)
        if self.suite.is_own_history:  # The limits are for the suite's own subject.
            self.result["breaches"] = find_breaches(self.suite.document, runs)

        replaced = None if plan.is_forced else self._origin.replaced
        is_old_news = self._options.is_hook and not self.result["stale"] and not replaced
        if is_old_news or count_cases_to_run(iteration):
            return
        previous = logbook.find_previous(iteration, replaced)
        if previous:
            self.result["comparison"] = compare_iterations(logbook, previous, iteration)


def _describe_iteration(plan: Plan) -> str:
    return f"{plan.suite.name}: iteration {plan.iteration_id[:8]}"


def _list_prices(suite: Suite) -> dict[str, dict[str, float]]:
    models = {"subject": suite.subject.model, "judge": suite.judge}
    return {
        role: dict(model.config["price"])
        for role, model in models.items()
        if model and "price" in model.config
    }


def _describe_error(attempt: AttemptRecord) -> str:
    return attempt.error or next(
        verdict.evidence for verdict in attempt.results if verdict.is_error
    )


def _require_judge(suite: Suite) -> None:
    if suite.is_judged and suite.judge is None:
        message = f"the suite {suite.name} has assertions for a judge, and there is none"
        hint = "add `judge: NAME` to .syncd.yaml, naming one of its `models`"
        raise Refusal(Code.NO_JUDGE, message, hint)


def _list_needed_grants(suite: Suite, jobs: Sequence[Job]) -> list[Grant]:
    """List the commands and endpoints that these jobs will use."""
    grants = []
    if suite.subject.grant and any(job.needs_output for job in jobs):
        grants.append(suite.subject.grant)
    for job in jobs:
        if suite.judge and job.needs_judge:
            grants.append(suite.judge.grant)
        # Commands share the folder, so if one must run they all do.
        if any(criterion.needs_folder for criterion in job.list_ungraded()):
            grants += [criterion.command for criterion in job.list_criteria() if criterion.command]
    return grants
