"""Runs a plan's jobs side by side, and records each result as it arrives."""

import contextlib
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from syncd.base.wording import counted
from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.evals.attempt import AttemptRunner, Fields, SuiteContext
from syncd.evals.plan import Job, Plan
from syncd.evals.recorder import ResultRecorder
from syncd.evals.source_tree import SourceTree
from syncd.storage.records.journal import Record

_COMMANDS_AT_ONCE = 4
_MOST_ERRORS_IN_A_ROW = 12
_GRACE_SECONDS = 1.0


class Runner:
    """Making one raises EffectError for a missing key, before anything is recorded."""

    def __init__(
        self,
        world: Runtime,
        desk: ResultRecorder,
        plan: Plan,
        jobs: Sequence[Job],
        root: SourceTree,
        width: int | None,
    ) -> None:
        self._world, self._desk, self._plan = world, desk, plan
        self._jobs = deque(jobs)
        self._total = len(jobs)
        self._finished = 0
        self._errors_in_a_row = 0
        self._failure: BaseException | None = None
        self._under_way: set[AttemptRunner] = set()
        self._lock = threading.Lock()
        self._stirred: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._transcripts: dict[str, bytes] = {}
        self._records: list[Record] = []
        suite = plan.suite
        needed = [
            suite.model if any(job.kept is None for job in jobs) else None,
            suite.judge if any(one.is_judged for job in jobs for one in job.ungraded()) else None,
        ]
        self._models = {
            spec.name: Model(world, _widened(spec, width), root.path) for spec in needed if spec
        }
        subject, judge = (self._models[spec.name] if spec else None for spec in needed)
        self._width = width or (subject.spec.concurrency if subject else _COMMANDS_AT_ONCE)
        if judge and not (suite.command or width):
            self._width = max(self._width, judge.spec.concurrency)
        self._bench = SuiteContext(
            world, suite, subject, judge, root, self._keep_transcript, self._keep_attempt
        )

    def run(self, progress: Callable[[int, int], None]) -> None:
        """Raises the EffectError that made it give up early, if any."""
        # Daemon threads, since a call that is under way cannot be broken off and must not hold up Ctrl-C.
        workers = [
            threading.Thread(target=self._work, daemon=True)
            for _ in range(min(self._width, self._total))
        ]
        try:
            for worker in workers:
                worker.start()
            running = len(workers)
            while running or self._records or self._transcripts:
                progress(self._finished, self._total)
                # What arrives during one commit goes into the next, so a burst costs few.
                if not self._flush():
                    with contextlib.suppress(queue.Empty):
                        self._stirred.get(timeout=0.2)
                running = self._living(workers)
        except BaseException:
            self._break_off(workers)
            raise
        progress(self._finished, self._total)
        for model in self._models.values():
            model.close()
        if self._failure:
            raise self._failure

    def _living(self, workers: list[threading.Thread]) -> int:
        if not self._jobs and not self._under_way:
            for worker in workers:
                worker.join()
        return sum(worker.is_alive() for worker in workers)

    def _work(self) -> None:
        while attempting := self._take():
            try:
                is_sound = attempting.run()
                self._errors_in_a_row = 0 if is_sound else self._errors_in_a_row + 1
                if self._errors_in_a_row >= _MOST_ERRORS_IN_A_ROW and self._jobs:
                    message = f"gave up after {_MOST_ERRORS_IN_A_ROW} errors in a row"
                    raise EffectError(message, "mend their cause, and run it again")
            except Cancelled:
                return
            except BaseException as error:
                self._failure = self._failure or error
                self._jobs.clear()
            with self._lock:
                self._under_way.discard(attempting)
                self._finished += 1
            self._stirred.put(None)

    def _take(self) -> AttemptRunner | None:
        with self._lock, contextlib.suppress(IndexError):
            attempting = AttemptRunner(self._bench, self._jobs.popleft())
            self._under_way.add(attempting)
            return attempting
        return None

    def _keep_transcript(self, file: str, content: bytes) -> None:
        with self._lock:
            self._transcripts[file] = content
        self._stirred.put(None)

    def _keep_attempt(self, fields: Fields) -> None:
        suite = self._plan.suite
        record = self._desk.draft("attempt", suite.library.commit) | {
            "suite": suite.name,
            "iteration": self._plan.id,
        }
        record |= fields | self._world.mask.throughout(
            {key: fields[key] for key in ("results", "error")}
        )
        with self._lock:
            self._records.append(record)

    def _flush(self) -> bool:
        with self._lock:
            records, transcripts = list(self._records), dict(self._transcripts)
        if not records and not transcripts:
            return False
        what = counted(len(records), "attempt") if records else counted(len(transcripts), "output")
        self._desk.record(f"{self._plan.suite.name}: {what}", records, transcripts=transcripts)
        # They are let go only now. If Ctrl-C lands in between, writing them again changes nothing.
        with self._lock:
            del self._records[: len(records)]
            for file in transcripts:
                del self._transcripts[file]
        return True

    def _break_off(self, workers: list[threading.Thread]) -> None:
        self._jobs.clear()
        self._world.cancelled.set()
        self._flush()
        deadline = time.monotonic() + _GRACE_SECONDS
        for worker in workers:
            if worker.is_alive():
                worker.join(max(deadline - time.monotonic(), 0))
        for attempting in list(self._under_way):
            attempting.salvage()
        self._flush()


def _widened(spec: ModelSpec, width: int | None) -> ModelSpec:
    return spec._replace(config={**spec.config, "concurrency": width}) if width else spec
