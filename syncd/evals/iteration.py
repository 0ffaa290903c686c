"""Evaluates one suite: plans it, opens its iteration, runs what is stale and compares it with the one before."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from filelock import FileLock, Timeout

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Iteration, SuiteResult
from syncd.base.wording import counted
from syncd.core.definitions.source import under
from syncd.core.engine.scores.compare import compare_runs
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Grant
from syncd.evals.plan import Job, Plan, Shard, jobs_of, plan
from syncd.evals.pool import Runner
from syncd.evals.recorder import ResultRecorder
from syncd.evals.source_tree import SourceTree
from syncd.evals.stale_reasons import reasons
from syncd.evals.suite import Suite
from syncd.storage.records.eval_records import case_entry, encode_suite_snapshot

# The suite, the jobs done and the jobs in all. None for both means that it waits for another run.
Progress = Callable[[str, int | None, int | None], None]


class Origin(NamedTuple):
    version: str | None
    parent: str | None
    replaced: str | None = (
        None  # that of the commit before, if the content was first measured on top of another
    )
    has_come_back: bool = False  # as by a revert


class Options(NamedTuple):
    force: bool = False
    dry_run: bool = False
    shard: Shard = (1, 1)
    note: str | None = None
    concurrency: int | None = None
    is_hook: bool = False
    progress: Progress = lambda *_: None


def empty_result(name: str) -> SuiteResult:
    return SuiteResult(
        suite=name,
        stale=[],
        carried_over=0,
        calls=0,
        iteration=None,
        runs=[],
        comparison=None,
        error=None,
    )


def iterate(
    world: Runtime,
    desk: ResultRecorder,
    suite: Suite,
    origin: Origin,
    options: Options,
    result: SuiteResult,
) -> None:
    """Fills the result in as far as it gets. Raises Refusal for what keeps the suite from running."""
    if options.dry_run:
        planned, _ = _prepare(world, desk, suite, options, result)
        if not planned.existing:
            desk.require_unredacted(digest(_snapshot(world, planned._replace(rounds={}))))
        return
    # Two runs at once, such as those of two quick commits, would pay for the same calls.
    file = desk.location.of_clone("evals", f"{suite.name}.{options.shard[0]}.lock")
    os.makedirs(os.path.dirname(file), exist_ok=True)
    lock = FileLock(file)
    files = [
        *suite.files(),
        *(
            under(one["skill"], name)
            for one in suite.directives.values()
            for name in one.get("skill_files", ())
        ),
    ]
    commit = None if suite.library.is_work_tree else suite.library.commit
    with SourceTree(desk.location, commit, commit == desk.head.commit, files) as root:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            options.progress(suite.name, None, None)
            lock.acquire()
        try:
            _run(world, desk, suite, origin, options, result, root)
        except EffectError as error:
            raise Refusal(Code.EVAL_FAILED, world.mask(error.message), error.hint) from None
        finally:
            lock.release()


def _run(
    world: Runtime,
    desk: ResultRecorder,
    suite: Suite,
    origin: Origin,
    options: Options,
    result: SuiteResult,
    root: SourceTree,
) -> None:
    planned, jobs = _prepare(world, desk, suite, options, result)
    runner = Runner(world, desk, planned, jobs, root, options.concurrency) if jobs else None
    _open(world, desk, planned, origin, options)
    try:
        if runner:
            runner.run(lambda done, total: options.progress(suite.name, done, total))
    finally:
        if iteration := desk.logbook().iteration(planned.id):
            _report(
                desk, iteration, None if planned.is_forced else origin.replaced, options, result
            )


def _prepare(
    world: Runtime, desk: ResultRecorder, suite: Suite, options: Options, result: SuiteResult
) -> tuple[Plan, list[Job]]:
    logbook = desk.logbook()
    planned = plan(suite, logbook, options.force, options.shard)
    jobs = jobs_of(planned, logbook, desk.transcripts()) if planned.stale else []
    if jobs:
        others = [one for one in logbook.iterations(suite.name) if one["id"] != planned.id]
        last = desk.snapshot(others[-1]["id"]) if others else None
        result["stale"] = reasons(planned, jobs, last, json.loads(_snapshot(world, planned)))
    result["carried_over"] = len(planned.cases) - len(result["stale"])
    result["calls"] = sum(job.calls(suite) for job in jobs)
    if options.dry_run:
        result["iteration"] = planned.existing
    if suite.is_judged and suite.judge is None and jobs:
        hint = "add `judge: NAME` to .syncd.yaml, naming one of its `models`"
        raise Refusal(
            Code.NO_JUDGE,
            f"the suite {suite.name} has assertions for a judge, and there is none",
            hint,
        )
    if options.is_hook and result["calls"] > (most := suite.document.get("max_calls", 200)):
        message = (
            f"{suite.name} needs {counted(result['calls'], 'call')}, and its max_calls is {most:,}"
        )
        raise Refusal(
            Code.TOO_MANY_CALLS,
            message,
            f"run `syncd eval {suite.name}` yourself, or raise max_calls",
        )
    world.trust.require(*_grants(suite, jobs))
    return planned, jobs


def _grants(suite: Suite, jobs: list[Job]) -> list[Grant]:
    wanted = [suite.subject_grant] if any(job.kept is None for job in jobs) else []
    for job in jobs:
        ungraded = job.ungraded()
        wanted += (
            [suite.judge.grant] if suite.judge and any(one.is_judged for one in ungraded) else []
        )
        if any(one.needs_folder for one in ungraded):
            wanted += (criterion.command for case, _ in job.targets for criterion in case.criteria)
    return [grant for grant in wanted if grant]


def _open(
    world: Runtime, desk: ResultRecorder, planned: Plan, origin: Origin, options: Options
) -> None:
    """Records the iteration if it is new, or if there is now a note or a commit to add to it."""
    existing, note = planned.existing, options.note and world.mask(options.note)
    if existing:
        # A hook's note is only the commit's subject, and must not replace a person's.
        note = (
            None if note == existing["notes"] or (options.is_hook and existing["notes"]) else note
        )
        is_now_committed = _is_commit(origin.version) and not _is_commit(existing["skill_version"])
        if not is_now_committed and (options.is_hook or not note):
            return
    blobs = [] if existing else [_snapshot(world, planned)]
    suite = planned.suite
    record = desk.draft("iteration", suite.library.commit) | {
        "suite": suite.name,
        "iteration": planned.id,
        "content": suite.content,
        "snapshot": digest(blobs[0]) if blobs else desk.logbook().snapshot_name(planned.id),
        "version": origin.version,
    }
    parent = desk.logbook().current(suite.content) if planned.is_forced else None
    if blobs:
        unforced = (
            digest(_snapshot(world, planned._replace(rounds={})))
            if any(planned.rounds.values())
            else None
        )
        desk.require_unredacted(unforced or digest(blobs[0]))
        record |= {"unforced_snapshot": unforced} if unforced else {}
    if not existing and (name := parent["id"] if parent else origin.parent):
        record["parent"] = name
    desk.record(
        f"{suite.name}: iteration {planned.id[:8]}",
        [record | ({"note": note} if note else {})],
        blobs,
    )


def _is_commit(version: str | None) -> bool:
    return version is not None and not version.endswith("-dirty")


def _snapshot(world: Runtime, planned: Plan) -> bytes:
    suite, mask = planned.suite, world.mask.throughout
    cases = [
        case_entry(
            mask(case.document) | {"id": case.id},
            case.definition,
            [
                {
                    "baseline": baseline,
                    "repeat": repeat,
                    "grading": grading,
                    "round": planned.rounds.get(grading, ""),
                }
                for baseline, repeat, _, grading in case.slots
            ],
        )
        for case in suite.cases
    ]
    return encode_suite_snapshot(
        suite.name,
        cases,
        subject=mask(suite.subject_label),
        judge=suite.judge and suite.judge.label,
        deterministic=suite.is_deterministic,
        definitions=mask(suite.definitions()),
        files=suite.files(),
    )


def _report(
    desk: ResultRecorder,
    iteration: Iteration,
    replaced: str | None,
    options: Options,
    result: SuiteResult,
) -> None:
    logbook = desk.logbook()
    result["iteration"], result["runs"] = iteration, logbook.runs(iteration["id"])
    is_news = result["stale"] or replaced or not options.is_hook
    if is_news and iteration["complete"] and (before := logbook.before(iteration, replaced)):
        result["comparison"] = compare_runs(
            before, logbook.runs(before["id"]), iteration, result["runs"]
        )
