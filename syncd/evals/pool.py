"""Runs a plan's jobs side by side, and turns what happens into one stream of events."""

import contextlib
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.evals.attempt import AttemptRunner, SuiteContext
from syncd.evals.events import Event, Listener, Progress
from syncd.evals.jobs import Job
from syncd.evals.plan import Plan
from syncd.evals.source_tree import SourceTree
from syncd.evals.spending import Meter

_DEFAULT_SIZE = 4
_MOST_ERRORS_IN_A_ROW = 12
_PROGRESS_SECONDS = 0.2
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 1.0  # In seconds, between two bursts.
_GRACE_SECONDS = 1.0


class JobPool:
    """Runs jobs on threads. Creating one raises EffectError if an API key is missing."""

    def __init__(
        self,
        runtime: Runtime,
        plan: Plan,
        jobs: Sequence[Job],
        tree: SourceTree,
        draft_header: Callable[[], dict[str, Any]],
        concurrency: int | None,
        meter: Meter,
    ) -> None:
        self._jobs = deque(jobs)
        self._total = len(jobs)
        self._finished = 0
        self._errors_in_a_row = 0
        self._failure: BaseException | None = None
        self._under_way: set[AttemptRunner] = set()
        self._lock = threading.Condition()
        self._has_dropped_jobs = False
        self._dearest_job: float | None = None  # In dollars, of those that have ended.
        self._events: deque[Event] = deque()
        self._wake_ups: queue.SimpleQueue[None] = queue.SimpleQueue()

        suite = plan.suite
        subject_spec = suite.subject.model if any(job.needs_output for job in jobs) else None
        judge_spec = suite.judge if any(job.needs_judge for job in jobs) else None
        # By name, so that a model that is both subject and judge has one limit on its calls.
        specs = {spec.name: spec for spec in (subject_spec, judge_spec) if spec}
        self._models = {
            name: Model(runtime, _override_concurrency(spec, concurrency), tree.path)
            for name, spec in specs.items()
        }
        self._context = SuiteContext(
            runtime=runtime,
            suite=suite,
            iteration_id=plan.iteration_id,
            subject_model=self._models[subject_spec.name] if subject_spec else None,
            judge=self._models[judge_spec.name] if judge_spec else None,
            tree=tree,
            draft_header=draft_header,
            emit=self._emit,
            meter=meter,
        )
        size = min(concurrency or _choose_size(self._context), len(jobs))
        # Daemon threads, since a call under way cannot be broken off and must not hold up Ctrl-C.
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(size)]

    def run(self, listeners: Sequence[Listener]) -> None:
        """Run every job. Raises the error that made it give up early, if any."""
        try:
            for worker in self._workers:
                worker.start()
            while self._is_running():
                had_events = bool(self._events)
                began = time.monotonic()
                self._deliver_events(listeners)
                if had_events:
                    self._join_workers(_choose_pause(time.monotonic() - began))
                self._wait_for_news()
            self._deliver_events(listeners)
        except BaseException:
            self._break_off(listeners)
            raise
        for model in self._models.values():
            model.close()
        if self._failure:
            raise self._failure
        if self._has_dropped_jobs:
            self._context.meter.require_room()

    def _is_running(self) -> bool:
        if not self._jobs and not self._under_way:
            for worker in self._workers:
                worker.join()
        return any(worker.is_alive() for worker in self._workers)

    def _join_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for worker in self._workers:
            if worker.is_alive():
                worker.join(max(deadline - time.monotonic(), 0))

    def _wait_for_news(self) -> None:
        with contextlib.suppress(queue.Empty):
            self._wake_ups.get(timeout=_PROGRESS_SECONDS)
            while True:
                self._wake_ups.get_nowait()

    def _deliver_events(self, listeners: Sequence[Listener]) -> None:
        """Deliver the events so far as one burst, which ends in a `Progress`."""
        progress = Progress(self._context.suite.name, self._finished, self._total)
        for _ in range(len(self._events)):
            for listener in listeners:
                listener(self._events[0])
            # Dropped only once delivered, so that Ctrl-C can repeat an event but never lose one.
            self._events.popleft()
        for listener in listeners:
            listener(progress)

    def _break_off(self, listeners: Sequence[Listener]) -> None:
        """Stop the jobs, and deliver all that they have made."""
        self._jobs.clear()
        self._context.runtime.cancelled.set()
        self._deliver_events(listeners)
        self._join_workers(_GRACE_SECONDS)
        for runner in list(self._under_way):
            runner.salvage()
        self._deliver_events(listeners)

    # The methods below run on the workers' threads.

    def _work(self) -> None:
        for runner in iter(self._take_job, None):
            try:
                if runner.run():
                    self._errors_in_a_row = 0
                else:
                    self._count_error()
            except Cancelled:
                return
            except BaseException as error:
                self._failure = self._failure or error
                self._jobs.clear()
            with self._lock:
                self._under_way.discard(runner)
                self._finished += 1
                if runner.dollars is not None:
                    self._dearest_job = max(self._dearest_job or 0, runner.dollars)
                self._lock.notify_all()
            self._wake_ups.put(None)

    def _take_job(self) -> AttemptRunner | None:
        context = self._context
        with self._lock:
            while self._jobs and not self._can_afford_another():
                self._lock.wait(_PROGRESS_SECONDS)
            while True:
                try:
                    job = self._jobs.popleft()
                except IndexError:
                    return None
                if not (context.meter.must_stop and job.count_calls(context.suite.subject)):
                    break
                self._has_dropped_jobs = True
            runner = AttemptRunner(context, job)
            self._under_way.add(runner)
            return runner

    def _can_afford_another(self) -> bool:
        """Return whether money would be left even if each job under way were as dear as any yet.

        So the first job runs alone, as do the last, and a limit is passed by about one job.
        """
        purse = self._context.meter.purse
        if purse.limit is None or not self._under_way:
            return True
        if self._dearest_job is None:
            return False
        return purse.can_spare(self._dearest_job * len(self._under_way))

    def _count_error(self) -> None:
        self._errors_in_a_row += 1
        if self._errors_in_a_row >= _MOST_ERRORS_IN_A_ROW and self._jobs:
            message = f"gave up after {_MOST_ERRORS_IN_A_ROW} errors in a row"
            raise EffectError(message, "mend their cause, and run it again")

    def _emit(self, event: Event) -> None:
        self._events.append(event)
        self._wake_ups.put(None)


def _choose_pause(burst_seconds: float) -> float:
    """Return how long the next burst gathers. Each is a commit, which slows as a logbook grows."""
    return min(max(3 * burst_seconds, _SHORTEST_PAUSE), _LONGEST_PAUSE)


def _choose_size(context: SuiteContext) -> int:
    """Return how many jobs run at once, where the user has not said."""
    size = context.subject_model.spec.concurrency if context.subject_model else _DEFAULT_SIZE
    if context.judge and not context.suite.subject.is_limited_by_pool:
        return max(size, context.judge.spec.concurrency)
    return size


def _override_concurrency(spec: ModelSpec, concurrency: int | None) -> ModelSpec:
    if not concurrency:
        return spec
    return spec._replace(config={**spec.config, "concurrency": concurrency})
