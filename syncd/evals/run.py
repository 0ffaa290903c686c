"""Runs suites, by hand and from hooks."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.evals import Evaluated, SuiteResult, SuiteStanding, Trouble
from syncd.evals.events import Listener, ignore_event
from syncd.evals.iteration import Options, SuiteEvaluation, build_empty_result
from syncd.evals.lineage import trace_origin
from syncd.evals.load import find_runnable_suite, load_suite, resolve_suite_name
from syncd.evals.plan import ALL_CASES, Shard, make_plan
from syncd.evals.recorder import ResultRecorder
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.repo.revision import Revision
from syncd.repo.revisions import (
    build_runtime,
    load_revision,
    load_revision_quietly,
    require_configured,
)
from syncd.storage.git import history
from syncd.storage.index.evals.queries import Logbook


def evaluate(
    checkout: Checkout,
    suites: Sequence[str] = (),
    *,
    rev: str | None = None,
    force: bool = False,
    dry_run: bool = False,
    shard: str | None = None,
    note: str | None = None,
    concurrency: int | None = None,
    _listener: Listener = ignore_event,
) -> Evaluated:
    """Run the stale cases of these suites, or of all, and record the results.

    The work tree is evaluated, unless `rev` names a revision. What keeps one suite from running is
    that suite's `error`, and is not raised.
    """
    if concurrency is not None:
        require_positive("concurrency", concurrency)
    revision = load_revision(checkout, rev)
    require_configured(revision, rev)
    names = _select_suites(revision, [suites] if isinstance(suites, str) else suites)
    if not names:
        hint = Hint("write one in evals/, or bring one in with ", Call("import skill"))
        raise Refusal(Code.NO_SUITES, f"{rev or 'the work tree'} has no suite", hint)
    options = Options(
        force=force,
        dry_run=dry_run,
        shard=_parse_shard(shard),
        note=clean_text(note, "note", str),
        concurrency=concurrency,
        listener=_listener,
    )
    return _evaluate_suites(checkout, revision, names, options)


def evaluate_for_hook(
    checkout: Checkout,
    *,
    moment: str,
    commit: str,
    _listener: Listener = ignore_event,
) -> Evaluated:
    """Run the suites whose `run_on` has this moment."""
    revision = load_revision_quietly(checkout, commit)
    names = [
        name
        for name in revision.names("suite")
        if moment in revision.document("suite", name).get("run_on", ())
    ]
    if not names:
        return {"ok": True, "dry_run": False, "suites": []}
    note = history.read_subject(checkout.location, commit) if moment == "commit" else None
    options = Options(note=note, is_hook=True, listener=_listener)
    return _evaluate_suites(checkout, revision, names, options)


def list_stale_suites(checkout: Checkout, worktree: bool) -> list[SuiteStanding]:
    """List the suites of the work tree, or of HEAD, that have cases with no current result."""
    if not checkout.cached_definitions(worktree).names("suite"):
        return []
    revision = load_revision(checkout, None if worktree else "HEAD")
    logbook = Logbook(checkout.records().database)
    suites = [_measure_staleness(revision, name, logbook) for name in revision.names("suite")]
    return [suite for suite in suites if suite]


def _measure_staleness(revision: Revision, name: str, logbook: Logbook) -> SuiteStanding | None:
    cases = len(revision.document("suite", name)["cases"])
    suite = find_runnable_suite(revision, name)
    if suite is None:
        return {"suite": name, "stale": cases, "cases": cases, "why": "it has no subject"}
    plan = make_plan(suite, logbook)
    if not plan.stale:
        return None
    if not logbook.iterations(name):
        why = "it has never run"
    elif plan.existing:
        why = "its iteration is incomplete"
    else:
        why = "it has changed"
    stale = len({target.case.id for target in plan.stale})
    return {"suite": name, "stale": stale, "cases": cases, "why": why}


def _select_suites(revision: Revision, typed_names: Sequence[str]) -> list[str]:
    known = sorted([*revision.names("suite"), *revision.broken("suite")])
    if not typed_names:
        return known
    return list(dict.fromkeys(resolve_suite_name(typed, known) for typed in typed_names))


def _parse_shard(typed: str | None) -> Shard:
    if typed is None:
        return ALL_CASES
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", typed.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        hint = "give I/N, with I from 1 to N, such as 2/4"
        raise UsageError(Code.BAD_NUMBER, f"the shard cannot be `{typed}`", hint)
    return Shard(int(match[1]), int(match[2]))


def _evaluate_suites(
    checkout: Checkout, revision: Revision, names: Sequence[str], options: Options
) -> Evaluated:
    runtime = build_runtime(checkout, revision)
    logbook = Logbook(checkout.records().database)
    load_other_revision = cache(partial(load_revision_quietly, checkout))
    results = {name: build_empty_result(name) for name in names}

    # All are read before any runs, since the files may be edited or the worktree removed meanwhile.
    ready = []
    for name in names:
        try:
            suite = load_suite(revision, name)
            suite.preload()
            ready.append((suite, trace_origin(checkout, suite, logbook, load_other_revision)))
        except Refusal as refusal:
            results[name]["error"] = _describe_refusal(refusal)

    with closing(ResultRecorder(checkout.store, checkout.remote())) as recorder:
        for suite, origin in ready:
            evaluation = SuiteEvaluation(runtime, recorder, suite, origin, options)
            try:
                evaluation.run()
            except Refusal as refusal:
                evaluation.result["error"] = _describe_refusal(refusal)
            results[suite.name] = evaluation.result

    is_ok = all(_is_ok(result) for result in results.values())
    return {"ok": is_ok, "dry_run": options.dry_run, "suites": list(results.values())}


def _describe_refusal(refusal: Refusal) -> Trouble:
    return {"code": refusal.code, "message": refusal.message, "hint": refusal.hint}


def _is_ok(result: SuiteResult) -> bool:
    """Return whether a suite ran with no error, and is not worse. A failed case is no error."""
    if result["error"]:
        return False
    attempted = {planned["case"] for planned in result["stale"]}
    if any(run["status"] == "error" and run["case"] in attempted for run in result["runs"]):
        return False
    comparison = result["comparison"]
    return comparison is None or comparison["verdict"] != "worse"
